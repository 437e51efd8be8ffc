"""Logs whose contents are known become the same lifecycles."""
import bz2
import gzip
import json
import lzma

import logs
from runs import assert_chain_follows_edges, module_names, sql_rows, sql_value
from support import microflow

PIPELINE = logs.pipeline(1, 1500)


class Import(logs.LogCase):
    def assert_pipeline(self, run):
        self.assertEqual(sql_rows(run, f"select seq, +pc, {logs.CYCLE_COLUMNS} from lifecycles order by seq"),
                         [tuple(row[key] for key in ("seq", "pc", *logs.STAGES)) for row in PIPELINE])

    def test_the_run_keeps_the_notes_the_count_and_what_was_inferred(self):
        for text, has_arrows in (logs.o3pipeview(PIPELINE), False), (logs.kanata(PIPELINE), True):
            run, summary = self.imported(text)
            stored = json.loads((run / "mfir/manifest.json").read_text())["description"]
            self.assertEqual((stored["notes"], stored["inferred"]), (summary["notes"], True))
            self.assertEqual(stored["retired_instructions"], sum(bool(row["commit"]) for row in PIPELINE))
            self.assertIn("mispredictions", " ".join(stored["inferred_facts"]))
            self.assertEqual("register producers" in " ".join(stored["inferred_facts"]), not has_arrows)

    def test_both_formats_give_every_cycle_and_dependence(self):
        for text, inferred in [(logs.o3pipeview(PIPELINE), 1), (logs.kanata(PIPELINE), 0),
                               (logs.kanata(PIPELINE, arrows=False), 1)]:
            run, summary = self.imported(text)
            self.assert_pipeline(run)
            self.assertEqual(summary["squashed"], sum(not row["commit"] for row in PIPELINE))
            self.assertEqual(sql_rows(run, "select src, dst, inferred from edges where kind = 'register' order by dst"),
                             [(row["producer"], row["seq"], inferred) for row in PIPELINE if row["producer"]])
            self.assertEqual(sql_rows(run, "select src, dst, inferred from edges where via = 'squash_source' order by dst"),
                             [(row["source"], row["seq"], 1) for row in PIPELINE if row["source"]])
            self.assertEqual(sql_rows(run, "select seq, squash_cycle from lifecycles where wrong_path order by seq"),
                             [(row["seq"], row["squash"]) for row in PIPELINE if row["source"]])
            self.assertGreater(sql_value(run, "select slots from tma where node = 'bad-speculation/recovery'"), 100)
            microflow("check", run)

    def test_logs_as_people_save_them(self):
        for text in logs.o3pipeview(PIPELINE), logs.kanata(PIPELINE):
            data = text.encode()
            for content in (gzip.compress(data), lzma.compress(data, preset=0), bz2.compress(data), data[:-1],
                            b"\xef\xbb\xbf" + data.replace(b"\n", b" \r\n")):
                self.assert_pipeline(self.imported(content)[0])

    def test_every_analysis_works_or_says_what_the_log_lacks(self):
        for text in logs.o3pipeview(PIPELINE), logs.kanata(PIPELINE):
            run, _ = self.imported(text, "--width", 4)
            for module in module_names(run):
                done = microflow("analyze", run, module, "--format", "json")
                self.assertTrue(json.loads(done.stdout) or "note:" in done.stderr, module)
            cycles = max(row["commit"] or 0 for row in PIPELINE) - PIPELINE[0]["fetch"] + 1
            self.assertEqual(sql_rows(run, "select (select sum(slots) from tma where level = 1), sum(cycles) from causes"),
                             [(4 * cycles, cycles)])
            self.assertEqual(sql_rows(run, "select sum(memory) from symptoms"),
                             [(sum(row["writeback"] - row["issue"] for row in PIPELINE if row["text"].startswith("ld")),)])
            assert_chain_follows_edges(run)
            self.assertIn("inferred", microflow("analyze", run, "causes").stderr)

    def test_the_period_is_inferred_or_given(self):
        self.assertEqual(self.imported(logs.o3pipeview(PIPELINE, 286))[1]["period_ticks"], 286)
        run, _ = self.imported(logs.o3pipeview(PIPELINE, 500), "--period", 250)
        self.assertEqual(sql_rows(run, "select min(fetch_cycle) from lifecycles"), [(2 * PIPELINE[0]["fetch"],)])

    def test_stage_names_can_be_mapped(self):
        text = logs.kanata(PIPELINE, ("F", "Dc", "Rn", "Alloc", "Go", "Wb"))
        self.assertIn("no stage stands for dispatch", " ".join(self.imported(text)[1]["notes"]))
        self.assert_pipeline(self.imported(text, "--stage", "Alloc=dispatch", "--stage", "Go=issue")[0])
        self.assertIn("it has F=fetch", self.imported(text, "--stage", "Og=issue", status=2)[1])

    def test_negative_cycles_other_threads_and_open_instructions(self):
        text = ("Kanata\t0004\nC=\t-5\nI\t0\t0\t0\nI\t1\t0\t1\nI\t2\t1\t0\nS\t0\t0\tF\nC\t7\nR\t0\t0\t0\nR\t1\t0\t0\n"
                "L\t0\t0\t1000: add a0, a0, a1\n")
        run, summary = self.imported(text)
        self.assertEqual((summary["retired"], summary["incomplete"]), (1, 1))
        self.assertEqual(sql_rows(run, "select pc, fetch_cycle, commit_cycle from lifecycles"), [("0x1000", 0, 7)])
        self.assertEqual(sql_rows(self.imported(text, "--thread", 1)[0], "select seq from lifecycles"), [(1,)])

    def test_a_log_longer_than_the_buffers_loses_nothing(self):
        count = 1171 * 256  # gem5's records come reversed, 256 at a time
        record = ("O3PipeView:fetch:{0}0:0x100:0:{0}:nop\nO3PipeView:decode:0\nO3PipeView:rename:0\nO3PipeView:dispatch:0\n"
                  "O3PipeView:issue:0\nO3PipeView:complete:0\nO3PipeView:retire:{0}0:store:0\n")
        for text in ("".join(record.format((i ^ 255) + 1) for i in range(count)),
                     "Kanata\t0004\n" + "".join(f"I\t{i + 1}\t0\t0\nC\t1\nR\t{i + 1}\t0\t0\n" for i in range(count))):
            self.assertEqual(sql_rows(self.imported(text)[0], "select count(*), max(seq) from lifecycles"), [(count,) * 2])

    def test_bad_logs_are_named_with_their_line(self):
        gem5, kanata = logs.o3pipeview(PIPELINE), logs.kanata(PIPELINE)
        for content, words in [
                ("", "empty"), ("hello\n", "neither a Kanata log nor"), (b"\0" * 640 + b"\n", "ChampSim"),
                ("Kanata\t0003\n", "log:1: only version 0004"),
                ("Kanata\t0004\nR\t5\t0\t0\n", "log:2: instruction 5 has not begun"),
                ("Kanata\t0004\nI\t0\t0\t0\nC\t-1\n", "log:3: time goes back"), ("Kanata\t0004\n", "no instruction retires"),
                (gem5.replace("O3PipeView:rename:", "O3PipeView:rename:x", 1), "log:4: expected a tick"),
                (gem5 + gem5, "repeated or out of order"), (gzip.compress(kanata.encode())[:-2000], "--allow-incomplete")]:
            self.assertIn(words, self.imported(content, status=2)[1])
        self.assertIn("in one cycle", self.imported(gem5, "--width", 1, status=2)[1])

    def test_a_cut_off_log_is_kept_on_request_and_says_so(self):
        run, summary = self.imported(gzip.compress(logs.kanata(PIPELINE).encode())[:-5000], "--allow-incomplete")
        self.assertTrue(500 < summary["retired"] < sum(bool(row["commit"]) for row in PIPELINE))
        self.assertIn("prefix", microflow("analyze", run, "tma").stderr)

    def test_an_existing_run_is_not_overwritten(self):
        run, _ = self.imported(logs.kanata(PIPELINE))
        self.assertIn("not empty", microflow("import", __file__, "-o", run, status=2).stderr)
        self.assert_pipeline(run)
