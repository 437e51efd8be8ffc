"""The report in headless Chromium."""
import shutil
from collections import defaultdict

import logs
from browser import run_address
from campaigns import KERNELS, rows, run, write_campaign
from pages import BLOCKS, READ_TABLE, Page
from support import call, guest, microflow, table

MARKUP, FORMULA = "<script>", "=1+1"
SYMBOLS = {MARKUP: "</script><script>alert(1)</script><!--", FORMULA: FORMULA}
SWEEP = [16, 32, 128]
MACHINES = [{"name": "base", "machine": "small"}, {"name": "<img src=x>", "machine": "small", "set": {"core.rob": SWEEP}}]


class Campaign(Page):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        benchmarks = []
        for name, level in (MARKUP, "-O2"), (FORMULA, "-Os"):
            program, renames = cls.new_path("coin"), cls.new_file("renames", f"toss {SYMBOLS[name]}\n")
            call("riscv64-linux-gnu-objcopy", f"--redefine-syms={renames}", guest("cases/coin.c", level), program)
            benchmarks.append({"name": name, "elf": str(program), "start_pc": "roi_begin", "instructions": "10K"})
        cls.results = cls.new_path("résults")
        run(write_campaign(cls.results.parent, benchmarks, MACHINES, defaults={"trace": True}, confirm=1), cls.results,
            "--jobs", 2)
        cls.page = cls.new_path("moved.html")
        shutil.copy(cls.results / "summary/report.html", cls.page)

    def csv(self, name):
        """Without the apostrophes that keep text from being a formula."""
        return [{key: value.removeprefix("'") for key, value in row.items()} for row in rows(self.results, name)]

    def assert_table(self, selector, expected):
        shown = self.browser.evaluate(READ_TABLE, selector)
        self.assertEqual(len(shown), len(expected))
        self.assertTrue(shown)
        for row, exact in zip(shown, expected):
            for name, value in exact.items():
                self.assert_shows(row.get(name, ""), value)

    def test_the_campaign_has_every_view_and_is_not_partial(self):
        self.assertEqual(self.open(self.page),
                         ["runs", "mechanisms", "bottlenecks", "speedups", "sweeps", "gains", "tables"])
        self.assertEqual(self.browser.find(".banner"), [])
        self.assertEqual(self.browser.texts(".grid td b"), [f"{float(row['ipc']):.2f}" for row in self.csv("runs")])

    def test_tables_equal_the_csv_files(self):
        self.open(self.page)
        self.assertFalse({"core.rob", "branch_mpki"} & set(self.browser.texts("th")))
        for box in self.browser.find("#tables label input"):
            self.browser.evaluate("arguments[0].click()", box)
        self.assert_table("#tables [data-table=runs]", self.csv("runs"))
        for name in "tma", "symptoms", "causes", "diagnosis", "speedup", "whatif", "findings", "fixes", "mechanisms":
            with self.subTest(name):
                self.assert_table(f"#tables [data-table={name}]",
                                  [{key: row[key] for key in row if key != "core.rob"} for row in self.csv(name)])

    def test_stacked_bars_are_as_wide_as_the_shares_in_the_csv_files(self):
        self.open(self.page)
        for title, name, part in ("Top-down analysis", "tma", "node"), ("Critical path by cause", "causes", "cause"):
            shares = defaultdict(float)
            for row in self.csv(name):
                if row.get("level", "1") == "1" and float(row["share"]):
                    shares[f"{row['benchmark']} on {row['machine']}: {row[part]}"] += float(row["share"])
            blocks = self.browser.evaluate(BLOCKS, title)
            self.assertEqual({tip.rsplit(" ", 1)[0] for tip, _ in blocks}, set(shares))
            whole = sum(width for _, width in blocks) / len(self.csv("runs"))
            for tip, width in blocks:
                key, shown = tip.rsplit(" ", 1)
                self.assert_shows(shown, shares[key])
                self.assertAlmostEqual(width / whole, shares[key], places=4)

    def test_speedups_sweeps_and_gains_are_those_of_the_csv_files(self):
        self.open(self.page)
        speedups = [row for row in self.csv("speedup") if row["machine"] != "base" and row["benchmark"] != "harmonic-mean"]
        expected = {f"{row['benchmark']} on {row['machine']}": row["speedup"] for row in speedups}
        for tips in self.tips("Speedup over base"), self.browser.texts("#sweeps path > title"):
            shown = dict(tip.replace(" (2 of 2)", "").split(": ") for tip in tips)
            self.assertEqual(set(shown), set(expected))
            for name, text in shown.items():
                self.assert_shows(text, expected[name])
        self.assertLessEqual({str(value) for value in SWEEP}, set(self.browser.texts("#sweeps text")))
        for tip, row in zip(self.browser.texts("#gains path > title"), self.csv("whatif"), strict=True):
            name, figures = tip.split(": ")
            self.assertEqual(name, f"{row['benchmark']} on {row['machine']}, {row['change']}")
            for kind, text in zip(("predicted", "simulated"), figures.split(", ")):
                self.assert_shows(text.split()[1], row[f"{kind}_speedup"])

    def test_a_click_opens_a_run_whose_figures_are_its_own(self):
        self.open(self.page)
        self.browser.find(".grid td a")[4].click()
        self.browser.await_view(run_address(FORMULA, "base"))
        self.assertEqual(self.open(self.page, run_address(FORMULA, "base")),
                         ["findings", "fixes", "diagnosis", "topdown", "lines", "calls", "objects", "time", "code",
                          "chain", "speculation", "symptoms"])
        directory = self.results / "runs" / FORMULA / "base"
        self.assertEqual(self.text("h1"), f"{FORMULA} on base")
        self.assert_shows(self.text("[data-figure=cycles] b"), self.csv("runs")[4]["cycles"])
        self.assertEqual(self.text("dt, dd").split(), (directory / "diagnosis.txt").read_text().replace("`", "").split())
        own = [row for row in self.csv("tma") if (row["benchmark"], row["machine"]) == (FORMULA, "base")]
        self.assert_table("#topdown [data-table=tma]", [{name: row[name] for name in ("level", "node", "slots", "share")}
                                                        for row in own])
        self.assertEqual(len(self.browser.find("#time g[shape-rendering]")),
                         len(table("analyze", directory, "tma_over_time")))
        self.assertCountEqual(self.browser.texts("#code .address"),
                              [row["pc"] for row in table("analyze", directory, "hot_code")])
        [binding] = [hop for hop in table("analyze", directory, "chain") if hop["binding"]]
        self.assertIn(f"cycles {binding['from_cycle']:,} to {binding['to_cycle']:,}",
                      self.text("#chain g:has(> title + rect[fill='#d55e00']) > title"))
        self.assertLessEqual({"Software", "Pipeline", "Resources"}, set(self.browser.texts("#chain text")))
        bursts = [row for row in table("analyze", directory, "bursts") if row["length"] != "2+"]
        self.assertEqual([tip.split(": ")[1] for tip in self.tips("Mispredictions by length of burst")],
                         [f"{row['mispredicts']:,}" for row in bursts])
        self.assertEqual(len(self.browser.find("#speculation svg[aria-label$='IQ wait'] path")),
                         len(table("analyze", directory, "iq_samples")))

    def test_names_stay_text(self):
        for name, symbol in SYMBOLS.items():
            self.open(self.page, run_address(name, "base"))
            for place in "#code h3", "#chain svg", "#symptoms td":
                self.assertIn(symbol, self.text(place))
            short = next(row["function"] for row in self.csv("findings") if row["benchmark"] == name)
            self.assertEqual(short[:4], symbol[:4])
            for place in "#findings code", "#diagnosis dd", "#calls svg":
                self.assertIn(short, self.text(place))
            self.assertEqual(self.browser.find("body script, img"), [])
        self.open(self.page)
        self.assertEqual(self.browser.texts(".grid tbody th"), [MARKUP, FORMULA])
        self.assertEqual(self.browser.find("body script, img"), [])
        self.assertEqual({(row["benchmark"], row["function"]) for row in rows(self.results, "diagnosis")},
                         {(MARKUP, SYMBOLS[MARKUP]), ("'" + FORMULA, "'" + FORMULA)})

    def test_tables_sort_and_filter(self):
        self.open(self.page)
        root = "#tables [data-table=symptoms]"
        totals = sorted(int(row["total"]) for row in self.csv("symptoms"))
        for expected in totals[::-1], totals:
            [heading] = [button for button in self.browser.find(f"{root} th button")
                         if button.get_property("textContent") == "total"]
            self.browser.evaluate("arguments[0].click()", heading)
            self.assertEqual([row["total"] for row in self.browser.evaluate(READ_TABLE, root)],
                             [f"{total:,}" for total in expected])
        self.browser.find(f"{root} input")[0].send_keys("ROB=128 =1+1")
        self.assertEqual([(row["benchmark"], row["machine"]) for row in self.browser.evaluate(READ_TABLE, root)],
                         [(FORMULA, "<img src=x>+core.rob=128")] * 10)

    def test_a_chart_saves_as_an_svg_file(self):
        self.open(self.page)
        name, texts = self.save("#bottlenecks")
        self.assertEqual(name, "study_top-down-analysis.svg")
        self.assertLessEqual({"Top-down analysis", "bad-speculation", MARKUP, FORMULA}, set(texts))

    def test_the_checks_notice_an_error_and_a_request(self):
        page = self.new_file("faulty.html", '<body data-view=""><img src="absent.png"><script>missing()</script>')
        self.browser.open(page)
        self.assertIn("missing is not defined", "".join(self.browser.complaints()))
        self.assertIn((page.parent / "absent.png").as_uri(), self.browser.requests())


class OtherKinds(Page):
    def test_a_partial_campaign_says_so_at_the_top_of_every_view(self):
        results = self.campaign([KERNELS[0], {**KERNELS[1], "max_cycles": 50}], status=1)
        shutil.rmtree(results / "runs/sort/little")
        self.assertIn("partial", microflow("report", results).stderr)
        page = results / "summary/report.html"
        for address, sections in {run_address("sort", "big"): ["topdown", "detail"],
                                  run_address("crc32", "big"): ["failure"],
                                  "": ["runs", "bottlenecks", "speedups", "tables"]}.items():
            self.assertEqual(self.open(page, address), sections)
            self.assertRegex(self.text("body > :first-child"),
                             r"^Partial campaign: 1 of 4 runs passed.*1 pending, 2 cycle-limit")
        self.assertEqual({tip.split(":")[0] for tip in self.tips("Top-down analysis")}, {"sort on big"})

    def test_a_campaign_in_which_nothing_passed(self):
        results = self.campaign([{**KERNELS[0], "max_cycles": 50}], [{"name": "m", "set": {"core.rob": [64, 128]}}],
                                status=1)
        self.open(results / "summary/report.html")
        self.assertIn("0 of 2 runs passed", self.text(".banner"))

    def test_runs_of_every_source(self):
        imported, log = self.new_path(), self.new_file("log", logs.o3pipeview(logs.pipeline(1, 300)))
        microflow("import", log, "-o", imported)
        runs = [imported, self.sim("--core", "advanced", "--workload", "sort", "--iterations", 2, "--trace")[0],
                self.sim("--core", "single", "--program", 1, "--trace")[0],
                self.sim("--elf", guest("cases/chase.c"), "--instructions", 1, "--domains", "core", "--trace")[0]]
        for directory in runs:
            microflow("report", directory)
            self.assertIn("code", self.open(directory / "report.html"))
            self.assertTrue(self.browser.find("#topdown svg"))

    def test_a_run_that_did_not_pass_says_so_first(self):
        directory, _ = self.sim("--workload", "sort", "--max-cycles", 500, "--trace", status=1)
        microflow("report", directory)
        self.assertEqual(self.open(directory / "report.html")[0], "failure")
        self.assertIn("cycle-limit", self.text("#failure h2"))
