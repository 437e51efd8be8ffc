"""`microflow record` on RISC-V programs. The oracle's own run of each is what a recording is held against."""
import signal

from host import recorded_counts
from mfir import columns
from support import Case, microflow, symbol

COMPILER = ["riscv64-linux-gnu-gcc", "-O1", "-g", "-static"]
SUMS = r"""
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) long sum(const long *words, long count)
{ long s = 0; while (count) s += words[--count]; return s; }
int main(int count, char **words) {
    if (count > 1 && *words[1] == '!') return *(volatile int *)8;
    long first = 0, total = 0, *kept = calloc(5000, 8);
    if (count > 1 && fscanf(fopen(words[1], "r"), "%ld", &first) != 1) return 9;
    for (long i = 1; i <= 200; i++) {
        long *block = realloc(malloc(8), 8 * i);
        for (long k = 0; k < i; k++) block[k] = first;
        total += sum(block, i) + sum(kept, 500);
        free(block);
    }
    printf("%ld\n", total);
    return first != 0;
}
"""


class RiscvRecordings(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sums = cls.executable("sums.c", SUMS, *COMPILER)

    def record(self, *words, **options):
        file = self.new_path("recording")
        return file, microflow("record", "-o", file, *words, cwd=options.pop("cwd", file.parent), **options)

    def rows(self, relation, names, *options):
        run, _ = self.sim(*options, "--trace")
        microflow("compile", run)
        return list(zip(*(column.tolist() for column in columns(run, relation, names)), strict=True))

    def test_a_recording_retires_what_the_program_does(self):
        window = ["--skip-to", "sum", "--instructions", 20000]
        file, done = self.record(*window, "--", self.sums)
        self.assertEqual(self.rows("retired", "pc control", "--recording", file, *window),
                         self.rows("retired", "pc control", "--elf", self.sums, *window))
        self.assertEqual(recorded_counts(done.stderr)[1], self.sim("--elf", self.sums)[1]["retired_instructions"])

    def test_the_heap_is_the_one_that_the_oracle_follows(self):
        window = ["--skip", 100000, "--instructions", 30000]
        file, _ = self.record("--", self.sums)
        executed, replayed = (sorted(self.rows("allocations", "address bytes allocator", *source, *window))
                              for source in (["--elf", self.sums], ["--recording", file]))
        self.assertGreater(len(executed), 10)
        # Only a recording knows the block of a call that is still under way when the window ends.
        self.assertLessEqual(set(executed), set(replayed))
        self.assertLessEqual(len(replayed), len(executed) + 1)

    def test_a_cut_recording_simulates_as_the_whole_one_does(self):
        whole, _ = self.record("--", self.sums)
        for window in (["--skip", 200000, "--warm", 50000, "--warmup", 1000, "--instructions", 5000],
                       ["--skip", 300000, "--skip-to", "sum", "--warm", 20000, "--instructions", 5000],
                       ["--skip", 100000, "--start-pc", "sum", "--stop-pc", symbol(self.sums, "realloc")]):
            with self.subTest(window):
                cut, _ = self.record(*window, "--", self.sums)
                results = [self.sim("--recording", file, *window)[1] for file in (whole, cut)]
                self.assertLess(cut.stat().st_size, whole.stat().st_size)
                for key in "cycles", "retired_instructions", "tma":
                    self.assertEqual(results[1][key], results[0][key])

    def test_the_program_has_its_directory_its_output_and_its_exit_status(self):
        directory = self.new_file("first.txt", "3").parent
        _, done = self.record("--", self.sums, "first.txt", cwd=directory, status=1)
        self.assertEqual(done.stdout, f"{3 * 200 * 201 // 2}\n")

    def test_a_crash_keeps_what_ran(self):
        file, done = self.record("--", self.sums, "!", status=128 + signal.SIGSEGV)
        self.assertIn("load from unmapped address 0x8", done.stderr)
        self.assertEqual(self.sim("--recording", file, "--instructions", 100)[1]["retired_instructions"], 100)
        self.assertEqual(self.sim("--recording", file)[1]["reason"],
                         f"the recording ended; its program was ended by signal {signal.SIGSEGV:d}")

    def test_the_vector_settings_are_said_to_have_no_effect(self):
        file, _ = self.record("--instructions", 1000, "--", self.sums)
        run, change = self.new_path(), ["--set", "units.vector=1"]
        self.assertIn("units.vector has no effect", microflow("sim", "--recording", file, *change).stderr)
        microflow("sim", "--recording", file, "--trace", "-o", run)
        self.assertIn("units.vector has no effect", microflow("whatif", run, *change).stderr)

    def test_a_window_beyond_the_end_leaves_no_file(self):
        file, done = self.record("--skip", "1G", "--", self.sums, status=2)
        self.assertIn("within --skip", done.stderr)
        self.assertEqual(list(file.parent.iterdir()), [])
