"""Tables, SQL, exports and the report of an x86 recording count instructions, and say what is inferred."""
import json
import platform
import unittest
from collections import Counter

import numpy as np
from campaigns import wait_until
from host import host_guest, require_recorder
from mfir import columns
from pages import Page
from runs import assert_chain_follows_edges, module_names, sql_rows, sql_value, top_down
from support import GUESTS, Case, call, microflow, require, table

ROUNDS, COPIED = 500, 4096
# From the text of known_counts.S. Valgrind ends a string instruction with a round that does nothing.
INSTRUCTIONS = {"_start": 6, "update": 3 + 6 * ROUNDS, "leaf": 3 * ROUNDS, "flip": 4 + 8 * ROUNDS, "copy": 5 + COPIED}
INFERRED = "the wrong path is inferred"


def sums(rows, key, count):
    found = Counter()
    for row in rows:
        found[row[key]] += row[count]
    return dict(+found)


class Recorded(Case):
    @classmethod
    def record(cls, *command):
        require("valgrind")
        if platform.machine() != "x86_64":
            raise unittest.SkipTest("recording needs an x86-64 host")
        recording = cls.new_path("program.mfr")
        microflow("record", "-o", recording, "--", *command)
        return recording

    @classmethod
    def trace_known_counts(cls):
        cls.program = cls.new_path("known_counts")
        if platform.machine() == "x86_64":
            call("cc", "-g", "-nostdlib", "-static", GUESTS / "x86/known_counts.S", "-o", cls.program)
        cls.recording = cls.record(cls.program)
        cls.traced, cls.result = cls.sim("--recording", cls.recording, "--trace")

    def label(self, name):
        """Its address in the recording, from the linker's symbols."""
        return next(hex(int(line.split()[0], 16)) for line in call("nm", self.program).stdout.splitlines()
                    if line.split()[-1] == name)


class KnownCounts(Recorded):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.trace_known_counts()

    def test_each_function_has_the_instructions_of_its_text(self):
        self.assertEqual(self.result["retired_instructions"], sum(INSTRUCTIONS.values()))
        for module, count in ("lines", "instructions"), ("callers", "self_instructions"), ("symptoms", "instances"):
            self.assertEqual(sums(table("analyze", self.traced, module), "function", count), INSTRUCTIONS, module)
        self.assertEqual(dict(sql_rows(self.traced, "select function, sum(instruction_count) from lifecycles "
                                                    "where commit_cycle is not null group by 1")), INSTRUCTIONS)
        flip = next(row for row in table("analyze", self.traced, "mispredict_density") if row["function"] == "flip")
        self.assertAlmostEqual(flip["mpki"], 1000 * flip["mispredicts"] / INSTRUCTIONS["flip"], places=3)
        self.assertEqual(flip["module"], "known_counts")

    def test_an_instruction_of_several_micro_ops_runs_once_in_each_iteration(self):
        header = self.label("update_header")
        hot = {row["pc"]: row for row in table("analyze", self.traced, "hot_code")}
        self.assertEqual((hot[header]["instances"], hot[header]["next_pc"]), (ROUNDS, self.label("update_long")))
        self.assertGreaterEqual(hot[header]["micro_ops"], 3 * ROUNDS)
        self.assertRegex(hot[header]["disassembly"], "^add.*rdi")
        self.assertEqual(sql_rows(self.traced, f"select iteration, count(*) from lifecycles where pc = {header} and "
                                               "commit_cycle is not null group by 1"),
                         [(i + 1, hot[header]["micro_ops"] // ROUNDS) for i in range(ROUNDS)])

    def test_a_call_counts_once(self):
        self.assertEqual(sql_value(self.traced, f"select count from calls where pc = {self.label('update_call')}"),
                         ROUNDS)
        self.assertEqual(sums(table("analyze", self.traced, "callers"), "function", "calls")["leaf"], ROUNDS)

    def test_whatever_shows_the_wrong_path_says_that_it_is_inferred(self):
        for module in ("tma", "tma_by_pc", "tma_by_function", "tma_over_time", "tma_instructions", "wrong_path",
                       "bursts", "wrong_path_memory", "ras_cascade", "iq_occupancy", "iq_samples", "mispredict_cost",
                       "holders", "evictions", "objects", "object_misses", "diagnosis"):
            self.assertEqual(microflow("analyze", self.traced, module).stderr.count(INFERRED), 1, module)
        for relation in "lifecycles", "squashed", "requests", "events", "retired":
            said = microflow("query", self.traced, f"select pc from {relation} limit 1").stderr
            self.assertEqual(INFERRED in said, relation != "retired", relation)
        self.assertEqual(sql_rows(self.traced, "select instruction_set, micro_ops, wrong_path_inferred from runs"),
                         [("x86-64", 1, 1)])

    def exported(self, form, *options):
        file = self.new_path("window")
        microflow("export", self.traced, "--to", form, "-o", file, *options)
        return file

    def test_an_export_has_whole_instructions_and_marks_the_inferred_ones(self):
        seq = sql_value(self.traced, f"select min(seq) from retired where pc = {self.label('flip_branch')} "
                                     "and mispredict = 'conditional'")
        for count in 1, 2, 333:
            events = json.loads(self.exported("perfetto", "--seq", seq, "--instructions", count).read_text())
            rows = [event for event in events["traceEvents"] if event["pid"] == 2 and "seq" in event.get("args", {})]
            self.assertEqual(sum("micro_op" not in row["args"] for row in rows), count)
            self.assertNotIn("micro_op", rows[0]["args"])
        wrong = [row["args"].get("squash_cause", "memory-order") != "memory-order" for row in rows]
        self.assertEqual([row["name"].endswith("inferred wrong path") for row in rows], wrong)
        self.assertTrue(any(wrong))

    def test_kanata_and_back_keeps_the_instructions(self):
        back = self.new_path()
        microflow("import", self.exported("kanata", "--instructions", "250K"), "-o", back)
        for sql in ("select pc, count(*), sum(instruction_count) from lifecycles group by 1",
                    "select distinct pc, disassembly from retired join sites using (pc) order by 1",
                    "select micro_ops, wrong_path_inferred from runs"):
            self.assertEqual(sql_rows(back, sql), sql_rows(self.traced, sql))


class Identities(Recorded):
    """A window in the middle of a dynamically linked program."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        require("gzip")
        text = cls.new_file("text", " ".join(str(i * i) for i in range(3000)))
        cls.options = ["--recording", cls.record("gzip", "-k", text), "--skip", "1M", "--warmup", 5003,
                       "--instructions", 20001, "--trace"]
        cls.traced, cls.result = cls.sim(*cls.options)

    def rows(self, module):
        return table("analyze", self.traced, module)

    def test_every_table_has_the_results_instructions(self):
        retired = self.result["retired_instructions"]
        microflow("check", self.traced)
        edge, micro_op, rounds = columns(self.traced, "retired", "edge micro_op rounds")
        self.assertEqual(np.maximum(rounds, 1)[(edge != 1) & (micro_op < 0)].sum(), retired)
        self.assertGreater((micro_op > 0).sum(), retired / 20)
        for module, count in ("lines", "instructions"), ("callers", "self_instructions"), ("symptoms", "instances"):
            self.assertEqual(sum(row[count] for row in self.rows(module)), retired, module)
        classes = {row["node"]: row["instructions"] for row in self.rows("tma_instructions") if row["level"] == 1}
        edge, micro_op = columns(self.traced, "squashed", "edge micro_op")
        self.assertEqual(classes.pop("bad-speculation"), ((edge != 1) & (micro_op < 0)).sum())
        self.assertEqual(sum(classes.values()), retired)
        timed = sum(row["ipc"] * (row["to_cycle"] - row["from_cycle"]) for row in self.rows("tma_over_time"))
        self.assertAlmostEqual(timed, retired, delta=self.result["machine"]["core.rob"])

    def test_slots_and_cycles_add_up(self):
        self.assertEqual(top_down(self.traced), self.result["tma"])
        self.assertEqual(sum(row["slots"] for row in self.rows("tma_by_function")), sum(self.result["tma"].values()))
        for module in "causes", "causes_by_function", "lines":
            self.assertEqual(sum(row["cycles"] for row in self.rows(module)), self.result["cycles"])
        self.assertEqual(table("whatif", self.traced)[0]["predicted_cycles"], self.result["cycles"])
        assert_chain_follows_edges(self.traced)

    def test_functions_have_their_modules(self):
        modules = {module for module, in sql_rows(self.traced, "select distinct module from functions")}
        self.assertIn("gzip", modules)
        for name in "causes_by_function", "tma_by_function", "callers", "lines":
            self.assertTrue({"gzip"} <= {row["module"] for row in self.rows(name)} <= modules | {None}, name)

    def test_no_table_depends_on_the_partitions(self):
        cut, _ = self.sim(*self.options, "--partition-events", 5011)
        for module in module_names(self.traced):
            self.assertEqual(table("analyze", cut, module), self.rows(module), module)

    def test_two_machines_did_the_same_work(self):
        other, result = self.sim(*self.options, "--set", "core.rob=32")
        done = microflow("diff", self.traced, other, "--format", "json")
        self.assertNotIn("different work", done.stderr)
        self.assertEqual(sum(row["change"] for row in json.loads(done.stdout)),
                         result["cycles"] - self.result["cycles"])


class Report(Recorded, Page):
    def test_the_report_of_explain_opens_at_the_run_and_leads_to_the_campaign(self):
        require_recorder()
        results = self.new_path("results")
        microflow("explain", "-o", results, "--", host_guest("counted.S"))
        self.browser.driver.get((results / "summary/report.html").as_uri())
        for view in "#counted/golden-cove", "":
            wait_until(lambda view=view: self.browser.evaluate("document.body.dataset.view") == view, "it is shown", 60)
            self.assertEqual("Remedy" in self.text("main"), bool(view))
            self.browser.evaluate("document.querySelector('header a')?.click()")

    def test_the_page_has_instructions_with_their_micro_ops_and_says_what_is_inferred(self):
        self.trace_known_counts()
        page = self.new_path("report.html")
        microflow("report", self.traced, "-o", page)
        self.open(page)
        self.assert_shows(self.figures()["instructions"], sum(INSTRUCTIONS.values()))
        self.assertEqual(self.text("[data-caution]").lower().count(INFERRED), 1)
        self.assertIn("update in known_counts", self.text("#code h3"))
        listing = self.browser.evaluate("[...document.querySelectorAll('#code tbody tr')].map(row => "
                                        "[row.cells[0].textContent, row.classList.contains('jump')])")
        self.assertFalse(dict(listing)[self.label("update_call")], "a long instruction is no gap in the listing")
        self.assertIn("micro-ops", self.browser.texts("#code th"))

        microflow("report", self.sim("--recording", self.recording)[0], "-o", page)
        self.open(page)
        self.assert_shows(self.figures()["micro-ops"], sql_value(self.traced, "select count(*) from retired"))
        self.assertIn(INFERRED, self.text("[data-caution]").lower())
