"""Logs whose contents are known become the same lifecycles, and exports can be read back."""
import bz2
import gzip
import json
import lzma
from collections import defaultdict

import logs
from support import Case, guest, microflow, table

PIPELINE = logs.pipeline(1, 1500)
CYCLES = ", ".join(f"{stage}_cycle" for stage in logs.STAGES)


def rows(run, sql):
    return [tuple(row.values()) for row in table("query", run, sql)]


class Logs(Case):
    def imported(self, content, *options, status=0):
        """The run, and the summary or else the error."""
        file, run = self.new_path("log"), self.new_path()
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        done = microflow("import", file, "-o", run, *options, status=status)
        self.assertEqual(run.exists(), status == 0)
        return run, done.stderr if status else json.loads(done.stdout)


class Import(Logs):
    def assert_pipeline(self, run):
        self.assertEqual(rows(run, f"select seq, +pc, {CYCLES} from lifecycles order by seq"),
                         [tuple(row[key] for key in ("seq", "pc", *logs.STAGES)) for row in PIPELINE])

    def test_both_formats_give_every_cycle_and_dependence(self):
        for text, inferred in (logs.o3pipeview(PIPELINE), 1), (logs.kanata(PIPELINE), 0), (logs.kanata(PIPELINE, arrows=False), 1):
            run, summary = self.imported(text)
            self.assert_pipeline(run)
            self.assertEqual(summary["squashed"], sum(not row["commit"] for row in PIPELINE))
            self.assertEqual(rows(run, "select src, dst, inferred from edges where kind = 'register' order by dst"),
                             [(row["producer"], row["seq"], inferred) for row in PIPELINE if row["producer"]])
            self.assertEqual(rows(run, "select src, dst, inferred from edges where via = 'squash_source' order by dst"),
                             [(row["source"], row["seq"], 1) for row in PIPELINE if row["source"]])
            self.assertEqual(rows(run, "select seq, squash_cycle from lifecycles where wrong_path order by seq"),
                             [(row["seq"], row["squash"]) for row in PIPELINE if row["source"]])
            self.assertGreater(rows(run, "select slots from tma where node = 'bad-speculation/recovery'")[0][0], 100)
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
            for module in (row["module"] for row in table("analyze", run)):
                done = microflow("analyze", run, module, "--format", "json")
                self.assertTrue(json.loads(done.stdout) or "note:" in done.stderr, module)
            cycles = max(row["commit"] or 0 for row in PIPELINE) - PIPELINE[0]["fetch"] + 1
            self.assertEqual(rows(run, "select (select sum(slots) from tma where level = 1), sum(cycles) from causes"),
                             [(4 * cycles, cycles)])
            self.assertEqual(rows(run, "select sum(memory) from symptoms"),
                             [(sum(row["writeback"] - row["issue"] for row in PIPELINE if row["text"].startswith("ld")),)])
            self.assertEqual(rows(run, "select hop from chain where (src, dst) not in (select src, dst from edges)"), [])
            self.assertIn("inferred", microflow("analyze", run, "causes").stderr)

    def test_the_period_is_inferred_or_given(self):
        self.assertEqual(self.imported(logs.o3pipeview(PIPELINE, 286))[1]["period_ticks"], 286)
        run, _ = self.imported(logs.o3pipeview(PIPELINE, 500), "--period", 250)
        self.assertEqual(rows(run, "select min(fetch_cycle) from lifecycles"), [(2 * PIPELINE[0]["fetch"],)])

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
        self.assertEqual(rows(run, "select pc, fetch_cycle, commit_cycle from lifecycles"), [("0x1000", 0, 7)])
        self.assertEqual(rows(self.imported(text, "--thread", 1)[0], "select seq from lifecycles"), [(1,)])

    def test_a_log_longer_than_the_buffers_loses_nothing(self):
        count = 300_000
        record = ("O3PipeView:fetch:{0}0:0x100:0:{0}:nop\nO3PipeView:decode:0\nO3PipeView:rename:0\nO3PipeView:dispatch:0\n"
                  "O3PipeView:issue:0\nO3PipeView:complete:0\nO3PipeView:retire:{0}0:store:0\n")
        for text in ("".join(record.format((i ^ 255) + 1) for i in range(count // 256 * 256)),
                     "Kanata\t0004\n" + "".join(f"I\t{i + 1}\t0\t0\nC\t1\nR\t{i + 1}\t0\t0\n" for i in range(count // 256 * 256))):
            self.assertEqual(rows(self.imported(text)[0], "select count(*), max(seq) from lifecycles"), [(count // 256 * 256,) * 2])

    def test_bad_logs_are_named_with_their_line(self):
        gem5, kanata = logs.o3pipeview(PIPELINE), logs.kanata(PIPELINE)
        for content, words in [
                ("", "empty"), ("hello\n", "neither a Kanata log nor"), (b"\0" * 640 + b"\n", "ChampSim"),
                ("Kanata\t0003\n", "log:1: only version 0004"), ("Kanata\t0004\nR\t5\t0\t0\n", "log:2: instruction 5 has not begun"),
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


class Export(Logs):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = guest("cases/sort.c")
        cls.ooo, _ = cls.sim("--elf", cls.program, "--start-pc", "roi_begin", "--instructions", 3000, "--trace")

    def exported(self, run, form, *options):
        file = self.new_path("window")
        microflow("export", run, "--to", form, "-o", file, *options)
        return file.read_text()

    def test_kanata_and_back_preserves_every_lifecycle(self):
        in_order, _ = self.sim("--core", "advanced", "--program", 7, "--trace")
        gem5, _ = self.imported(logs.o3pipeview(PIPELINE))
        for run, options in (self.ooo, ["--elf", self.program]), (in_order, []), (gem5, []):
            back, _ = self.imported(self.exported(run, "kanata", "--instructions", "250K"), *options)
            for relation in "lifecycles", "edge_lifecycles":
                before, after = (table("query", each, f"select * from {relation} order by seq") for each in (run, back))
                if run is in_order:
                    before, after = ([row | dict(function=None, iteration=None) for row in each] for each in (before, after))
                self.assertEqual(len(before), len(after))
                for pair in zip(before, after):
                    self.assertEqual(*pair)
            self.assertGreater(rows(back, "select count(*) from lifecycles")[0][0], 50)

    def test_another_program_is_refused(self):
        log = self.exported(self.ooo, "kanata")
        self.assertIn("not the program of this log", self.imported(log, "--elf", guest("cases/format.c"), status=2)[1])

    def test_the_stages_and_arrows_that_konata_draws_are_right_without_our_tooltips(self):
        lines = [line.split("\t") for line in self.exported(self.ooo, "kanata", "--instructions", 900).splitlines()]
        begun = [line for line in lines if line[0] == "I"]
        self.assertEqual([int(line[1]) for line in begun], list(range(900)))
        first = int(begun[0][2])
        back, _ = self.imported("".join("\t".join(line) + "\n" for line in lines if line[0] != "L" or line[2] == "0"))
        within = f"between {first} and {first + 899}"
        self.assertEqual(rows(back, f"select seq + {first}, pc, {CYCLES} from retired"),
                         rows(self.ooo, f"select seq, pc, {CYCLES} from retired where seq {within}"))
        arrows = {(int(line[2]) + first, int(line[1]) + first) for line in lines if line[0] == "W"}
        wanted = set(rows(self.ooo, f"select src, dst from edges join retired on seq = dst where via like 'producer_' "
                                    f"and src {within} and dst {within}"))
        self.assertTrue(len(wanted) > 50 and wanted <= arrows)

    def test_the_window_holds_the_chain_or_the_chosen_instruction(self):
        def seqs(*options):
            return [int(line.split("\t")[2]) for line in self.exported(self.ooo, "kanata", *options).splitlines() if line[0] == "I"]
        self.assertLessEqual({hop["seq"] for hop in table("analyze", self.ooo, "chain")}, set(seqs()))
        (seq, cycle), = rows(self.ooo, "select min(seq), commit_cycle from lifecycles where commit_cycle >= "
                                       "(select start_cycle + cycles / 2 from runs)")
        self.assertEqual(seqs("--seq", seq, "--instructions", 1), [seq])
        self.assertEqual(seqs("--cycle", cycle, "--instructions", 1), [seq])
        self.assertIn("no instruction", microflow("export", self.ooo, "--to", "kanata", "--seq", "1G", "-o", self.new_path(), status=2).stderr)

    def test_perfetto_slices_nest_and_arrows_land_in_them(self):
        events = json.loads(self.exported(self.ooo, "perfetto", "--instructions", 900))["traceEvents"]
        tracks = defaultdict(list)
        for event in events:
            if event["ph"] == "X":
                tracks[event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
        for slices in tracks.values():
            open_until = []
            for start, end in slices:
                open_until = [until for until in open_until if until > start] + [end]
                self.assertEqual(min(open_until), end)
        arrows = [event for event in events if event["ph"] in "sf"]
        self.assertGreater(len(arrows), 100)
        for event in arrows:
            self.assertTrue(any(start <= event["ts"] < end for start, end in tracks[event["tid"]]))
        shown = sorted((event["args"]["seq"], event["ts"], event["ts"] + event["dur"] - 1) for event in events
                       if event["ph"] == "X" and "fetch_cycle" in event.get("args", ()))
        self.assertEqual(shown, rows(self.ooo, f"select id, start_cycle, end_cycle from flows where id between {shown[0][0]} "
                                               f"and {shown[0][0] + 899} order by id"))
        self.assertEqual([event["args"] for event in events if "hop" in event.get("args", ())], table("analyze", self.ooo, "chain"))
