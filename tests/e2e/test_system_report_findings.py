"""The report's findings, fixes, source lines, calls and data, in headless Chromium."""
import json
import os
import shutil
import tarfile

import traces
from browser import run_address
from campaigns import rows
from pages import Page, data_of, unpack
from support import ROOT, call, microflow, table

MARKUP = "/* </script><img src=x> & é */"
SOURCE = f"""#include <string.h>
static struct {{ long wanted, rest[15]; }} records[4096];
static char text[200];
__attribute__((noipa)) void roi_begin(void) {{}}
static inline long wanted_of(int i)
{{
    return *(volatile long *)&records[i].wanted; {MARKUP}
}}
__attribute__((noipa)) long gather(void)
{{
    long sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += wanted_of(i);
    return sum;
}}
__attribute__((noipa)) long measure(const char *volatile string)
{{
    long sum = 0;
    for (int i = 0; i < 40; i++)
        sum += strlen(string);
    return sum;
}}
int main(void)
{{
    memset(text, 'x', sizeof text - 1);
    records[4095].wanted = (long)text;
    roi_begin();
    return gather() + measure(text) != 40 * 199;
}}
"""
BUSY = 'int main(void) { for (;;) __asm__ volatile(".rept 40; xor t0, t1, t2; .endr" ::: "t0"); }'
LOAD_LINE, CALL_LINE = 7, 20
COMPILER = "riscv64-linux-gnu-gcc", "-O2", "-g", "-static"
FRAMES = """[...document.querySelectorAll("#calls [role=button]")]
              .map(frame => [frame.firstChild.textContent, frame.querySelector("rect").width.baseVal.value])"""


class Findings(Page):
    """`gather` reads 8 bytes of each of 1,000 lines, through an inlined function."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = cls.executable("records.c", SOURCE, *COMPILER)
        busy = cls.executable("busy.c", BUSY, *COMPILER)
        benchmarks = [{"name": "records", "elf": str(cls.program), "start_pc": "roi_begin"},
                      {"name": "busy", "elf": str(busy), "start_pc": "main", "warmup": "5K", "instructions": "10K"}]
        cls.results = cls.campaign(benchmarks, [{"name": "m", "machine": "small"}], defaults={"trace": True}, confirm=1)
        cls.page, cls.directory = cls.results / "summary/report.html", cls.results / "runs/records/m"

    def open_run(self, width=1280):
        return self.open(self.page, run_address("records", "m"), width)

    def test_a_run_leads_with_its_first_finding_and_its_measured_fix(self):
        self.assertEqual(self.open_run(600)[:2], ["findings", "fixes"])
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 600)
        first, card = rows(self.results, "findings")[0], self.browser.texts("#findings article")[0]
        for text in (f"({first['mechanism']})", f"In {first['function']} (records.c:{first['line']}), on records.",
                     f"{float(first['gain']):.0%} of the cycles", first["evidence"], first["remedy"]):
            self.assertIn(text.replace("`", ""), card)
        fix = rows(self.results, "fixes")[0]
        self.assertIn(f"{fix['change']}: {float(fix['gain']):.1%} fewer cycles, measured by simulation",
                      self.browser.texts("#fixes article")[0])

    def test_a_fix_that_was_not_simulated_is_a_prediction_with_its_caution(self):
        run, _ = self.sim("--elf", self.program, "--start-pc", "roi_begin", "--machine", "small", "--trace")
        microflow("report", run)
        self.open(run / "report.html")
        fixes = table("analyze", run, "fixes")
        self.assertTrue(fixes)
        for fix, card in zip(fixes, self.browser.texts("#fixes article"), strict=True):
            self.assertIn(fix["change"], card)
            self.assertNotIn("measured", card)
            self.assertEqual("Caution" in card, fix["caution"] is not None)
        self.assertIn("--confirm", self.text("#fixes"))

    def test_nothing_stands_out_in_a_healthy_run(self):
        self.open(self.page, run_address("busy", "m"))
        self.assertIn("Nothing stands out", self.text("#findings"))
        self.assertEqual(self.browser.find("#findings article"), [])

    def test_lines_have_their_own_text_and_cycles(self):
        self.open_run()
        shown, costs = self.table("#lines"), table("analyze", self.directory, "lines")
        self.assertLessEqual({*range(LOAD_LINE - 2, LOAD_LINE + 3), CALL_LINE}, {int(row["line"]) for row in shown})
        for row in shown:
            self.assertEqual(row["source"], SOURCE.splitlines()[int(row["line"]) - 1])
            cycles = sum(cost["cycles"] for cost in costs
                         if cost["line"] == int(row["line"]) and cost["file"].endswith("records.c"))
            self.assertEqual(row["cycles"], f"{cycles:,}" if cycles else "")
            self.assertEqual("strlen" in row["spent in"], int(row["line"]) == CALL_LINE)
        self.assertEqual(self.browser.find("body script, img"), [])

    def test_the_table_of_data_has_misses_and_line_use(self):
        self.open_run()
        first = self.table("[data-table=objects]")[0]
        self.assertEqual((first["object"], first["loads"], first["line_use"]), ("records", "1,000", "12.5%"))
        [own] = [row for row in table("analyze", self.directory, "objects") if row["object"] == "records"]
        for name in "l1d_misses", "cold", "cold_start", "capacity", "conflict":
            self.assert_shows(first[name], own[name])

    def frames(self):
        return {tip.split(":")[0]: (tip, width) for tip, width in self.browser.evaluate(FRAMES)}

    def test_frames_are_as_wide_as_their_cycles(self):
        self.open_run()
        frames = self.frames()
        calls = {row["function"]: row for row in table("analyze", self.directory, "callers")}
        for name in "main", "gather", "wanted_of [inlined]", "measure":
            row, (tip, width) = calls[name.split()[0]], frames[name]
            self.assertAlmostEqual(width / frames["all of the window"][1], row["share"], places=4)
            self.assertRegex(tip, f"total {row['total_cycles']:,} cycles .* self {row['self_cycles']:,} ")

    def test_the_flame_graph_zooms_by_click_and_by_keyboard_and_is_saved_as_it_is(self):
        self.open_run()
        before, driver = self.frames(), self.browser.driver
        [measure] = [frame for frame in self.browser.find("#calls [role=button]")
                     if frame.get_property("textContent").startswith("measure:")]
        measure.click()
        zoomed = self.frames()
        self.assertEqual(zoomed["measure"][1], before["all of the window"][1])
        self.assertNotIn("gather", zoomed)
        name, texts = self.save("#calls")
        self.assertEqual(name, "records-on-m_cycles-by-calling-context.svg")
        self.assertRegex("\n".join(texts), "(?s)strlen.*Zoomed to measure")
        escape, left, down = "\ue00c", "\ue012", "\ue015"
        for key in escape + down * 8:
            driver.switch_to.active_element.send_keys(key)
        self.assertEqual(self.frames(), before)
        self.assertRegex(self.text("#calls [role=status]"), r"^wanted_of \[inlined\]")
        driver.switch_to.active_element.send_keys(left + "\n")
        self.assertNotIn("measure", self.frames())

    def test_the_campaign_shows_who_has_which_mechanism_and_opens_the_run(self):
        self.open(self.page)
        best = {row["mechanism"]: f"{float(row['gain']):.0%}" for row in reversed(rows(self.results, "findings"))}
        shown = zip(self.browser.texts(".gains thead th"), self.browser.texts(".gains td a"), strict=True)
        self.assertEqual(dict(shown), best)
        self.assertIn("1 traced run has no finding", self.text("#mechanisms"))
        self.click(".gains td a")
        self.browser.await_view(run_address("records", "m"))

    def test_a_campaign_keeps_the_lines_that_it_read(self):
        source, copy = self.program.with_suffix(".c"), self.new_path("copy.html")
        source.rename(source.with_suffix(".away"))
        self.addCleanup(source.with_suffix(".away").rename, source)
        microflow("report", self.results, "-o", copy)
        self.assertEqual(copy.read_bytes(), self.page.read_bytes())

    def test_a_campaign_without_room_for_its_details_packs_its_tables_and_keeps_its_findings(self):
        copy = shutil.copytree(self.results, self.new_path("results"), ignore=shutil.ignore_patterns("mfir"))
        (copy / "runs/records/m/tables/index.json").unlink()
        (copy / "runs/records/m/tables/report.json").write_text(
            json.dumps({"schema": "microflow-report-detail/1", "packed": "A" * 20_000_000}))
        page = copy / "summary/report.html"
        microflow("report", copy)
        self.assertEqual(unpack(data_of(page)["tables"]), data_of(self.page)["tables"])
        self.open(page, run_address("records", "m"))
        self.assertIn("on records", self.text("#findings"))
        self.assertIn("left out", self.text("#detail"))


class WhatIsLacking(Page):
    def test_a_source_that_has_changed_or_gone_is_not_shown(self):
        program = self.executable("records.c", SOURCE, *COMPILER)
        source = program.with_suffix(".c")
        written = source.stat().st_mtime
        run, _ = self.sim("--elf", program, "--start-pc", "gather", "--instructions", 1000, "--trace")
        later = (run / "result.json").stat().st_mtime + 10

        def rewrite(text, seconds=written):
            source.write_text(text)
            os.utime(source, (seconds, seconds))

        def edit_and_rebuild():
            rewrite("int first;\n" + SOURCE, later)
            os.utime(program, (later + 1, later + 1))

        for change, problem in [(lambda: rewrite(SOURCE.replace("\n", "\r\n")), None),
                                (lambda: rewrite("int first;\n" + SOURCE, later), "is newer than the program"),
                                (edit_and_rebuild, "is newer than the program"),
                                (lambda: rewrite("int only;\n"), "has changed"),
                                (lambda: rewrite("\n" * 30 + SOURCE), "has changed"),
                                (lambda: rewrite(SOURCE + "\0"), "is not text"),
                                (lambda: os.truncate(source, 17 << 20), "16 MiB"),
                                (source.unlink, "was not found"),
                                (lambda: os.mkfifo(source), "not a regular file")]:
            change()
            microflow("report", run)
            words = unpack(data_of(run / "report.html")["runs"][0]["detail"])["source"]["words"]
            if problem:
                self.assertRegex("\n".join(words[1:]), f"^.*{problem}.*$")
            else:
                self.assertIn(SOURCE.splitlines()[LOAD_LINE - 1], words)
        self.open(run / "report.html")
        self.assertIn(f"{source} is not a regular file", self.text("#lines .note"))
        self.assertIn((str(LOAD_LINE), "wanted_of"), [(row["line"], row["function"]) for row in self.table("#lines")])

    def test_a_deep_tree_of_calls_is_cut_and_says_so(self):
        chain = "".join(f"__attribute__((noipa)) int f{i}(void) {{ return 3 * f{i - 1}(); }}\n" for i in range(1, 230))
        program = self.executable("deep.c", f"int f0(void) {{ return 0; }}\n{chain}int main(void) {{ return f229(); }}",
                                  *COMPILER)
        call("riscv64-linux-gnu-strip", "-g", program)
        run, _ = self.sim("--elf", program, "--start-pc", "main", "--instructions", 1500, "--trace")
        microflow("report", run)
        self.open(run / "report.html")
        self.assertIn(f"costliest 200 of {len(table('analyze', run, 'callers'))} frames", self.text("#calls"))
        self.assertIn("built with -g", self.text("#lines"))

    def test_a_trace_without_a_program(self):
        run, _ = self.sim("--champsim", self.new_file("trace", traces.loop(400)), "--machine", "champsim", "--trace")
        microflow("report", run)
        self.open(run / "report.html")
        self.assertEqual(self.browser.find("#lines table"), [])
        self.assertIn("built with -g", self.text("#lines"))

    def test_a_campaign_of_the_first_release(self):
        directory = self.new_directory()
        with tarfile.open(min((ROOT / "tests/stored").glob("*/campaign*.tar.xz"))) as archive:
            archive.extractall(directory)
        results = directory / "study/results"
        shutil.rmtree(results / "summary")
        microflow("report", results)
        self.open(results / "summary/report.html")
        self.assertIn("2 runs were analysed by a version without findings", self.text("#mechanisms"))
        for name in "calls", "regions":
            self.assertIn("code", self.open(results / "summary/report.html", run_address(name, "m")))
            self.assertIn("An earlier release", self.text("#findings"))
