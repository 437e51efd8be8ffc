"""A campaign's page in headless Chromium: sweeps that are hard to draw, and finding one's way."""
import re

from browser import run_address
from campaigns import KERNELS, rows
from pages import Page

LATENCY = "m+llc.latency={}"


class CloseSweep(Page):
    """Speedups within 3%. Two of the four benchmarks run out of cycles at the slowest point."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        limit = cls.sim("--workload", "crc32", "--iterations", 6, "--machine", "small")[1]["cycles"]
        limited = [{**KERNELS[1], "name": name, "max_cycles": limit + 1} for name in ("tight", "tighter")]
        cls.results = cls.campaign([KERNELS[0], KERNELS[2], *limited],
                                   [{"name": "m", "machine": "small", "set": {"llc.latency": [42, 43, 44, 47]}}],
                                   baseline=LATENCY.format(44), status=1)
        cls.page = cls.results / "summary/report.html"

    def test_the_mean_says_what_it_covers_also_when_saved(self):
        self.open(self.page)
        self.assertIn("geomean (2 of 4)", self.labels("#sweeps text"))
        name, texts = self.save("#sweeps")
        self.assertEqual(name, "study_m-llc-latency_partial_mean-of-2.svg")
        self.assertLessEqual({"geomean (2 of 4)", "Campaign: study"}, set(texts))
        self.assertRegex("\n".join(texts), r"(?s)14 of 16 runs passed.*geomean leaves out.*: tight, tighter\.")

    def test_ticks_are_distinct_and_evenly_spaced(self):
        self.open(self.page)
        for section in "#speedups", "#sweeps":
            ticks = [float(text[:-1]) for text in self.labels(f"{section} line + text[fill]") if text.endswith("×")]
            self.assertLess(max(ticks) - min(ticks), 0.03)
            [step] = {round(b - a, 9) for a, b in zip(ticks, ticks[1:], strict=False)}
            self.assertGreater(step, 0)

    def test_labels_tell_faster_from_slower_and_one_point_from_the_next(self):
        self.open(self.page)
        exact = {f"{row['benchmark']} on {row['machine']}": float(row["speedup"])
                 for row in rows(self.results, "speedup") if row["benchmark"] == "sort"}
        self.assertLess(min(abs(speedup - 1) for speedup in exact.values() if speedup != 1), 0.005)
        for tips in self.tips(f"Speedup over {LATENCY.format(44)}"), self.browser.texts("#sweeps path > title"):
            shown = dict(tip.split(": ") for tip in tips if tip.startswith("sort "))
            self.assertEqual(len(set(shown.values())), len(shown))
            self.assertGreaterEqual(len(shown), 3)
            for name, text in shown.items():
                self.assert_shows(text, exact[name])
                self.assertEqual(float(text[:-1]) == 1, exact[name] == 1)
        self.open(self.page, run_address("sort", LATENCY.format(43)))
        self.assertGreater(float(self.browser.texts("[data-figure^=over] b")[0][:-1]), 1)

    def test_an_address_of_what_is_not_there(self):
        here = run_address("sort", LATENCY.format(44))
        for address, what in [("#sort/absent", "run"), ("#absent", "run"), ("#100%/m", "run"), (f"{here}/more", "run"),
                              (f"{here}/region/1", "region")]:
            self.assertEqual(self.open(self.page, address), ["absent"])
            self.assertIn(f"no such {what}", self.text("#absent"))
        self.click("header a")
        self.browser.await_view("")
        self.assertEqual(self.text("h1"), "study")


class WideSweep(Page):
    """Sixteen machines whose long names differ in the middle too."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        settings = {"branch.bimodal_entries": [8192, 16384], "branch.indirect_sets": [128, 256],
                    "core.fp_registers": [96, 128], "core.int_registers": [40, 160]}
        cls.results = cls.campaign(KERNELS[:1], [{"name": "a-machine-with-a-long-name", "set": settings}])
        cls.page = cls.results / "summary/report.html"
        cls.machines = [row["machine"] for row in rows(cls.results, "runs")]

    def test_every_label_has_all_of_its_settings(self):
        for width in 1400, 600:
            self.open(self.page, width=width)
            self.assertEqual(self.labels("#bottlenecks a text"), self.machines)
            self.assertEqual(self.labels("#speedups a text"), self.machines[1:])
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)
            titles = self.labels("#sweeps svg > text")
            self.assertEqual([len(re.findall(r"\w+\.\w+", title)) for title in set(titles)], [4] * 4)
            self.assertEqual(self.browser.evaluate("""[...document.querySelectorAll("th, td")]
                .filter(cell => cell.textContent.includes("+") && cell.scrollWidth > cell.clientWidth).length"""), 0)
            self.assertEqual(self.browser.evaluate("""[...document.querySelectorAll("svg text")].filter(text => {
                const own = text.getBoundingClientRect(), chart = text.ownerSVGElement.getBoundingClientRect();
                return own.left < chart.left - 2 || own.right > chart.right + 2;
              }).map(text => text.textContent)"""), [])

    def test_a_table_is_as_it_was_left_after_a_visit_to_a_run(self):
        self.open(self.page)
        root = "#tables [data-table=tma]"
        self.browser.find(f"{root} input")[0].send_keys("end")
        self.click(f"{root} th:nth-child(5) button")
        self.click(f"{root} .pager button:last-of-type")
        left = self.text(root)
        self.assertIn("16 to 30 of 32", left)
        for go_back in self.browser.driver.back, lambda: self.click("header a"):
            address = self.browser.find(f"{root} a")[0].get_dom_attribute("href")
            self.click(f"{root} a")
            self.browser.await_view(address)
            go_back()
            self.browser.await_view("")
            self.assertEqual(self.text(root), left)
            self.assertEqual(self.browser.find(f"{root} input")[0].get_property("value"), "end")
            self.assertEqual(self.text(f"{root} th[aria-sort=descending]"), "slots")

    def test_the_focus_stays_after_a_sort_or_a_last_page_by_keyboard(self):
        self.open(self.page)
        root, driver = "#tables [data-table=runs]", self.browser.driver
        self.browser.find(f"{root} th:nth-child(4) button")[0].send_keys("\n")
        self.assertEqual(driver.switch_to.active_element.text, "cycles")
        driver.switch_to.active_element.send_keys("\n")
        self.assertEqual(self.text(f"{root} th[aria-sort=ascending]"), "cycles")
        self.browser.find(f"{root} .pager button")[1].send_keys("\n")
        self.assertEqual(driver.switch_to.active_element.text, "Previous")

    def test_a_saved_chart_says_that_it_is_filtered(self):
        self.open(self.page)
        self.browser.find("#bottlenecks input")[0].send_keys("registers=40")
        self.assertIn('These are rows 1 to 8 of 8 that match "registers=40".', self.save("#bottlenecks")[1])
