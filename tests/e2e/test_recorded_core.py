"""Recordings on the out-of-order core: the inferred wrong path, and what a trace of micro-ops must agree with."""
from host import host_guest, require_recorder
from mfir import columns
from support import Case, guest, microflow, settings


def rows_of(run, relation, names):
    return list(zip(*columns(run, relation, names), strict=True))


class WrongPath(Case):
    def test_it_starts_the_misses_that_the_real_one_does(self):
        program, recording = guest("ooo/runahead.c"), self.new_path("recording")
        microflow("record", "-o", recording, "--", program)
        window = ["--skip-to", "roi_begin", "--instructions", "60K"]
        executed, inferred, left_out = (self.sim(*workload, *window)[1] for workload in (
            ["--elf", program], ["--recording", recording], ["--recording", recording, "--no-wrong-path"]))
        self.assertAlmostEqual(inferred["cycles"] / executed["cycles"], 1, delta=0.05)
        self.assertGreater(left_out["cycles"] / executed["cycles"], 1.5)
        self.assertEqual([inferred["wrong_path_inferred"], left_out["wrong_path_inferred"]], [True, False])


class MicroOps(Case):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()
        cls.recording = cls.new_path("recording")
        microflow("record", "-o", cls.recording, "--", host_guest("allocates.c"))

    def test_a_trace_changes_nothing_and_has_the_results_counts_and_only_true_producers(self):
        for options in (["--skip", 20001, "--warm", 9000, "--warmup", 1001, "--instructions", 30003],
                        ["--skip-to", "main", "--no-wrong-path"],
                        ["--start-pc", "main", *settings("core.width=1", "core.rob=4", "core.sq=1", "core.lq=1")]):
            with self.subTest(options):
                run, traced = self.sim("--recording", self.recording, *options, "--trace")
                _, plain = self.sim("--recording", self.recording, *options)
                for key in ("run_id", "cycles", "tma", "observations"):
                    self.assertEqual(traced[key], plain[key])
                microflow("check", run)
                measured = [row[1:] for row in rows_of(run, "retired", "edge micro_op rounds") if row[0] != 1]
                self.assertEqual(len(measured), traced["retired_micro_ops"])
                self.assertEqual(sum(max(rounds, 1) for place, rounds in measured if place < 0),
                                 traced["retired_instructions"])
                self.assert_producers_retired(run)

    def test_the_vector_settings_apply(self):
        run, change = self.new_path(), settings("units.vector=1")
        done = microflow("sim", "--recording", self.recording, "--instructions", 100, "--trace", "-o", run, *change)
        self.assertNotIn("no effect", done.stderr + microflow("whatif", run, "--set", "units.vector=2").stderr)

    def assert_producers_retired(self, run):
        rows = rows_of(run, "retired", "seq producer1 producer2 producer3")
        retired = {row[0] for row in rows}
        self.assertEqual([row for row in rows for producer in row[1:]
                          if producer >= rows[0][0] and (producer >= row[0] or producer not in retired)], [])
