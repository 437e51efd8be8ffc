"""Fixes: what each mechanism proposes, and how `diagnose --confirm` measures and stores it."""
import json
import os
import shutil
import subprocess

from random_faults import flip_bit
from runs import sql_rows
from support import MICROFLOW, WINDOW, Case, guest, microflow, settings, table
from traces import loop


def options_of(kernel, size, *more):
    return ["--elf", guest("fixes/limits.c"), *WINDOW, *more, "--", kernel, size]


def measured(run):
    """Each stored file, and when it was written."""
    return {path: path.stat().st_mtime_ns for path in run.glob("measured/*")}


def keys_of(change):
    return {word.split("=")[0] for word in change.split()}


class Proposals(Case):
    def best(self, kernel, size, *more):
        """The first fix after measuring the two likeliest, which a fresh simulation must bear out."""
        run, result = self.sim("--trace", *options_of(kernel, size, *more))
        microflow("diagnose", run, "--confirm", "--candidates", 2)
        fix = table("analyze", run, "fixes")[0]
        _, changed = self.sim(*options_of(kernel, size, *more, *settings(*fix["change"].split())))
        self.assertEqual((fix["basis"], fix["simulated_cycles"]), ("simulation", changed["cycles"]))
        self.assertAlmostEqual(fix["gain"], 1 - changed["cycles"] / result["cycles"])
        self.assertEqual(fix["mechanism"], table("analyze", run, "findings")[fix["finding"] - 1]["mechanism"])
        return fix

    def test_the_return_stack_becomes_as_deep_as_the_calls(self):
        self.assertEqual(self.best("returns", 100, "--machine", "small")["change"], "branch.ras=128")

    def test_lines_that_crowd_one_set_get_the_ways_that_they_need(self):
        run, _ = self.sim("--trace", *options_of("conflict", 32))
        microflow("diagnose", run, "--confirm", "--candidates", 2)
        fix = next(fix for fix in table("analyze", run, "fixes") if fix["change"] == "l1d.ways=32")
        self.assertAlmostEqual(fix["gain"], 1 - 5 / 22, delta=0.02)  # an L1D hit for each L2 hit

    def test_too_many_for_any_ways_are_spread_over_the_sets(self):
        self.assertEqual(self.best("conflict", 256, "--machine", "small")["change"], "l1d.size=32.5KiB")

    def test_mshrs_grow_at_each_level_that_would_bind(self):
        fix = self.best("scatter", 0, "--machine", "small", "--set", "l2.mshrs=8")
        self.assertEqual(keys_of(fix["change"]), {"l1d.mshrs", "l2.mshrs"})
        self.assertGreater(fix["gain"], 0.2)

    def test_a_step_that_gains_much_is_followed_by_a_larger_one(self):
        fix = self.best("multiply", 3)
        self.assertEqual(fix["change"], "units.mul=8")
        self.assertGreater(fix["gain"], 0.6)  # a quarter of the time, but for the loop's own instructions

    def test_a_weak_predictor_is_replaced(self):
        fix = self.best("pattern", 4, "--set", "branch.predictor=bimodal")
        self.assertEqual(fix["change"], "branch.predictor=tage-sc-l")

    def test_warming_is_repeated_on_the_changed_machine(self):
        fix = self.best("capacity", 128, "--skip-to", "roi_begin", "--warm", "all")
        self.assertEqual(keys_of(fix["change"]), {"l1d.size"})
        self.assertAlmostEqual(fix["gain"], 1 - 5 / 22, delta=0.03)

    def test_a_trace_is_offered_no_setting_that_it_ignores(self):
        run, _ = self.sim("--champsim", self.new_file("loop.trace", loop(1000)), "--machine", "small", "--trace")
        fixes = table("analyze", run, "fixes")
        self.assertTrue(fixes)
        for fix in fixes:
            self.assertNotIn("core.fp_registers", keys_of(fix["change"]))
            self.assertEqual(fix["gain"] is None, fix["basis"] == "untested")
            self.assertTrue(fix["caution"] or fix["basis"] != "estimate")

    def test_an_in_order_core_has_none_and_says_why(self):
        run, _ = self.sim("--core", "advanced", "--workload", "sort", "--iterations", 2, "--trace")
        self.assertIn("no change to the machine is proposed", microflow("diagnose", run, "--confirm").stderr)
        self.assertEqual(table("analyze", run, "fixes"), [])


class Storage(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.original = cls.new_directory()
        shutil.copy(guest("fixes/limits.c"), cls.original / "program")
        microflow("sim", "--elf", "program", *WINDOW, "--trace", "-o", "run", "--", "capacity", 128, cwd=cls.original)
        cls.proposed = table("analyze", cls.original / "run", "fixes")
        cls.moved = cls.original.rename(cls.original.with_name("moved"))

    def setUp(self):
        self.folder = shutil.copytree(self.moved, self.new_path("copy"))
        self.run_directory = self.folder / "run"

    def confirm(self, *options, **keys):
        return microflow("diagnose", self.run_directory, "--confirm", *options, **keys)

    def fixes(self):
        return table("analyze", self.run_directory, "fixes")

    def test_every_reader_gets_the_measured_gains_and_nothing_is_repeated(self):
        text = self.confirm().stdout
        fixes, files = self.fixes(), measured(self.run_directory)
        self.assertEqual([fix["gain"] for fix in fixes], sorted((fix["gain"] for fix in fixes), reverse=True))
        self.assertEqual({fix["basis"] for fix in fixes}, {"simulation"})
        self.assertEqual(sql_rows(self.run_directory, "select change, simulated_cycles from fixes"),
                         [(fix["change"], fix["simulated_cycles"]) for fix in fixes])
        self.assertIn(f"{fixes[0]['gain']:.0%} fewer cycles, measured by simulation", text)
        self.assertEqual(microflow("diagnose", self.run_directory).stdout, text)
        useless = "l1d.prefetcher=stride"  # the ring has no stride
        self.assertIn(useless, [fix["change"] for fix in self.proposed])
        self.assertNotIn(useless, [fix["change"] for fix in fixes])
        (self.folder / "program").unlink()
        self.assertEqual((self.confirm().stdout, measured(self.run_directory)), (text, files))

    def test_writers_at_once_leave_what_one_would(self):
        writers = [subprocess.Popen([MICROFLOW, "diagnose", self.run_directory, "--confirm", "--candidates", count],
                                    stdout=subprocess.DEVNULL) for count in "221"]
        self.assertEqual([writer.wait(300) for writer in writers], [0, 0, 0])
        together = self.fixes()
        shutil.rmtree(self.run_directory / "measured")
        self.confirm("--candidates", 2, "--jobs", 1)
        self.assertEqual(self.fixes(), together)

    def test_a_damaged_measurement_is_not_believed_and_is_made_again(self):
        self.confirm("--candidates", 1)
        sound = self.fixes()
        for path in measured(self.run_directory):
            flip_bit(path, 8 * (path.read_bytes().index(b'"cycles": ') + len('"cycles": ') + 1))
        self.assertEqual(self.fixes(), self.proposed)
        self.assertIn("cannot be read", microflow("analyze", self.run_directory, "fixes").stderr)
        self.confirm("--candidates", 1)
        self.assertEqual(self.fixes(), sound)

    def test_the_measurements_of_another_run_do_not_count(self):
        self.confirm("--candidates", 2)
        other, _ = self.sim("--trace", *options_of("capacity", 128, "--set", "l2.latency=20"))
        proposed = table("analyze", other, "fixes")
        shutil.copytree(self.run_directory / "measured", other / "measured")
        stored = {json.loads(path.read_text())["change"] for path in measured(other)}
        self.assertTrue(stored & {fix["change"] for fix in proposed})
        self.assertEqual(table("analyze", other, "fixes"), proposed)

    def test_a_run_that_cannot_be_written_still_gets_its_answer(self):
        (self.run_directory / "measured").write_text("in the way")  # permissions would not stop root
        done = self.confirm("--candidates", 1)
        self.assertIn("measured by simulation", done.stdout)
        self.assertIn("not stored", done.stderr)

    def test_a_failed_simulation_is_said_and_not_stored(self):
        limited = ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh", MICROFLOW]
        done = subprocess.run([*limited, "diagnose", self.run_directory, "--confirm", "--candidates", "1"],
                              capture_output=True, text=True, timeout=300, check=False)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(f"simulation with {self.proposed[0]['change']} failed", " ".join(done.stdout.split()))
        self.assertEqual(self.fixes(), self.proposed)

    def test_a_changed_input_is_refused_and_no_temporary_file_stays(self):
        temporary = self.new_directory()
        self.confirm("--candidates", 1, env={**os.environ, "TMPDIR": str(temporary)})
        (self.folder / "program").write_bytes(guest("cases/coin.c").read_bytes())
        self.assertIn("again", self.confirm(status=2, env={**os.environ, "TMPDIR": str(temporary)}).stderr)
        self.assertEqual(list(temporary.iterdir()), [])
