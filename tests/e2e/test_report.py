"""The report command and the modules that were written for its views, without a browser."""
import json
import shutil
import statistics

from campaigns import KERNELS, TRACED, CampaignCase
from pages import data_of, unpack
from support import Case, guest, microflow, symbol, table


class Modules(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        program = guest("cases/coin.c")
        cls.coin, cls.result = cls.sim("--elf", program, "--start-pc", "toss", "--instructions", "20K", "--trace")
        cls.culprit = symbol(program, "culprit")

    def test_hot_code_shows_the_coin_among_its_neighbours(self):
        lines = table("analyze", self.coin, "hot_code")
        hottest = max(lines, key=lambda line: line["cycles"])
        self.assertEqual((hottest["pc"], hottest["function"], hottest["cause"]), (self.culprit, "toss", "mispredict"))
        self.assertAlmostEqual(hottest["mispredicts"] / hottest["instances"], 0.5, delta=0.05)
        self.assertIn(self.culprit, [line["pc"] for line in lines[1:-1]])
        causes = table("analyze", self.coin, "causes")
        sql = "select printf('0x%x', pc) pc, count(*) n from lifecycles where commit_cycle is not null group by 1"
        counts = {row["pc"]: row["n"] for row in table("query", self.coin, sql)}
        for line in lines:
            self.assertEqual(line["cycles"], sum(row["cycles"] for row in causes if row["pc"] == line["pc"]))
            self.assertEqual(line["instances"], counts[line["pc"]])

    def test_density_agrees_with_the_cores_own_counters(self):
        [row] = table("analyze", self.coin, "mispredict_density")
        mispredicts = self.result["observations"]["mispredicts"]
        self.assertEqual((row["function"], row["instructions"], row["mispredicts"]), ("toss", 20_000, mispredicts))
        self.assertAlmostEqual(row["mpki"], mispredicts / 20)

    def test_chain_stages_are_the_lifecycles_of_the_chain(self):
        stages = table("analyze", self.coin, "chain_stages")
        self.assertEqual([row["seq"] for row in stages],
                         list(dict.fromkeys(hop["seq"] for hop in table("analyze", self.coin, "chain"))))
        columns = [name for name in stages[0] if name.endswith("_cycle")]
        for row in stages[:3]:
            self.assertEqual(table("query", self.coin,
                                   f"select {', '.join(columns)} from lifecycles where seq = {row['seq']}"),
                             [{name: row[name] for name in columns}])

    def test_the_samples_of_a_short_window_give_its_correlation(self):
        samples = table("analyze", self.coin, "iq_samples")
        self.assertEqual(len(samples), self.result["cycles"] // 256)
        figures = {row["figure"]: row["value"] for row in table("analyze", self.coin, "iq_occupancy")}
        entries, waits = ([row[name] for row in samples] for name in ("wrong_path_entries", "iq_wait"))
        self.assertAlmostEqual(figures["iq_wait_r"], statistics.correlation(entries, waits))


class Command(CampaignCase):
    def enlarge_details(self, runs, size):
        """As the first release stored them, without a checksum or an index."""
        for file in self.results.glob(f"{runs}/tables/report.json"):
            file.with_name("index.json").unlink()
            file.write_text(json.dumps({"schema": "microflow-report-detail/1", "packed": "A" * size}))

    def report_within_the_limit(self):
        microflow("report", self.results)
        page = self.results / "summary/report.html"
        self.assertLess(page.stat().st_size, 20e6)
        return data_of(page)

    def test_a_campaign_writes_what_the_command_writes(self):
        self.launch(KERNELS[:2], defaults=TRACED)
        page, copy = self.results / "summary/report.html", self.directory / "copy.html"
        self.assertEqual(microflow("report", self.results, "-o", copy).stdout, f"{copy}\n")
        self.assertEqual(copy.read_bytes(), page.read_bytes())
        self.assertNotIn(self.scratch.name, page.read_text())
        shutil.rmtree(self.results / "summary")
        self.assertEqual(microflow("report", self.results).stdout, f"{page}\n")
        self.assertEqual(copy.read_bytes(), page.read_bytes())

    def test_a_run_has_the_same_report_with_and_without_its_mfir(self):
        self.launch(KERNELS[:1], defaults=TRACED)
        run = self.results / "runs/sort/big"
        microflow("report", run)
        fresh = data_of(run / "report.html")
        self.assertEqual(unpack(fresh["runs"][0]["detail"])["tma_over_time"]["total"],
                         len(table("analyze", run, "tma_over_time")))
        shutil.rmtree(run / "mfir")
        microflow("report", run)
        self.assertEqual(data_of(run / "report.html")["runs"], fresh["runs"])

    def test_details_beyond_the_limit_are_left_out_and_the_baseline_keeps_its_own(self):
        self.launch(KERNELS[:2], defaults=TRACED, baseline="little")
        self.enlarge_details("runs/*/*", 7_000_000)
        data = self.report_within_the_limit()
        self.assertEqual((["detail" in run for run in data["runs"]], data["details_left_out"]),
                         ([False, True, False, True], 2))

    def test_other_regions_give_way_before_any_runs_own_detail(self):
        points = self.directory / "p.simpoints"
        points.write_text("1 0\n2 1\n")
        points.with_suffix(".weights").write_text("0.1 0\n0.9 1\n")
        self.launch([{"name": "b", "elf": str(guest("cases/coin.c")), "instructions": "5K", "regions": str(points)}],
                    defaults=TRACED)
        self.enlarge_details("runs/*/*/regions/*", 5_000_000)
        data = self.report_within_the_limit()
        self.assertEqual([["detail" in region for region in run["region_list"]] for run in data["runs"]],
                         [[True, True], [False, True]])
        self.assertEqual((data["details_left_out"], data["regions_left_out"]), (0, 1))

    def test_what_cannot_be_reported_is_named(self):
        untraced, _ = self.sim("--workload", "crc32", "--iterations", 1)
        self.assertIn("not a run with regions", microflow("report", untraced, "--region", 1, status=2).stderr)
        (untraced / "result.json").write_text("{")
        self.assertIn("result.json", microflow("report", untraced, status=1).stderr)
        self.assertIn("absent", microflow("report", self.directory / "absent", status=2).stderr)
        traced, _ = self.sim("--workload", "crc32", "--iterations", 1, "--trace")
        done = microflow("report", traced, "-o", self.directory / "absent/page.html", status=None)
        self.assertRegex(done.stderr, "absent/page.html.*No such file")
        self.assertTrue(done.returncode and not done.stdout)
