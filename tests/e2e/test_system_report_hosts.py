"""The report of a host's run, alone and in a campaign."""
from pages import Page
from stand_in import CANNOT_SHOW, disguise, write_binary
from support import guest, microflow, settings

LACKS = f"This simulator does not show {'; '.join(CANNOT_SHOW)}."


class Hosts(Page):
    def report(self, case, **keys):
        page = self.new_path("report.html")
        run = self.trace_case(case, 20000, *settings("ideal.l1i=true", "ideal.branch=true"))[0]
        microflow("report", disguise(run, **keys), "-o", page)
        self.open(page)

    def test_what_a_host_cannot_show_is_there_with_findings_and_without(self):
        for case, has_findings in ("chase", True), ("ideal", False):
            self.report(case)
            self.assertEqual("Remedy" in self.text("#findings"), has_findings)
            self.assertIn(LACKS, " ".join(self.text("main").split()))
            self.assertIn("cannot be replayed", self.text("#fixes"))

    def test_a_stop_at_the_limit_is_a_caution(self):
        self.report("chase", stopped="cycle-limit")
        self.assertIn("stopped at its limit of cycles", self.text("[data-caution]"))

    def test_a_campaign_has_the_host_beside_our_core(self):
        gem5 = {"name": "g", "host": "gem5", "binary": write_binary(self.new_path("gem5.opt"), "gem5")}
        results = self.campaign([{"name": "b", "elf": str(guest("cases/coin.c")), "instructions": 9000}],
                                [{"name": "ours", "trace": True}, gem5])
        self.open(results / "summary/report.html")
        self.open(results / "summary/report.html", "#b/g")
        self.assertEqual(self.figures()["instructions"], "9,000")
        self.assertIn(LACKS, " ".join(self.text("main").split()))
