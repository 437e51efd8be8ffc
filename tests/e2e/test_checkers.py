"""The project's own checkers can fail."""
import shutil
import sys

from support import BUILD, ROOT, Case, call


class UnitChecks(Case):
    def test_each_check_fails_and_shows_its_values(self):
        for name, words in [("unequal_numbers", "is 4294967296 (0x100000000), not 0"), ("longer_text", '"abc" is not "ab"'),
                            ("null_text", '"(null)" is not ""'), ("missing_part", '"abc" lacks "ac"'),
                            ("false_requirement", "sizeof(char) == 2"), ("failed_call", "the cause")]:
            with self.subTest(name):
                self.assertIn(words, call(BUILD / "failing-checks", "failing_checks.c", name, status=1).stdout)

    def test_a_suite_that_has_no_tests_fails(self):
        call(BUILD / "unit-tests", "tests/absent.c", status=1)


class Benchmarks(Case):
    def test_a_missed_target_fails_the_benchmark(self):
        for value, status in (0.9, 1), (1, 0), (2, 0), (2.1, 1), ("float('nan')", 1):
            script = f"import measure; t = measure.Targets(); t.report('x', {value}, least=1, most=2); t.finish()"
            done = call(sys.executable, "-B", "-c", script, cwd=ROOT / "tests/bench", status=status)
            self.assertEqual("MISSED" in done.stdout, bool(status), value)


class Includes(Case):
    def check(self, root, status):
        return call(ROOT / "scripts/check-includes", root, status=status).stderr

    def test_an_include_that_points_the_wrong_way_is_named(self):
        root = self.new_path("tree")
        for folder in "common", "tracer", "sim", "compiler", "reduce", "runner":
            shutil.copytree(ROOT / folder, root / folder)
        self.check(root, status=0)
        for name, header in [("common/planted.c", '"sim/isa/planted.h"'), ("tracer/planted.h", '"common/elf.h"'),
                             ("sim/ooo/planted.c", '"tracer/tracer.h"'), ("compiler/planted.c", '"sim/ooo/planted.h"'),
                             ("reduce/modules/planted.c", '"runner/cli/planted.h"'), ("compiler/planted.c", "<hdf5.h>"),
                             ("sim/driver/planted.c", "<mpi.h>"), ("sim/isa/planted.c", '"sim/ooo/planted.h"'),
                             ("reduce/whatif/planted.c", '"reduce/modules/planted.h"')]:
            with self.subTest(name, header=header):
                (root / name).write_text(f"#include {header}\n")
                complaint = self.check(root, status=1)
                (root / name).unlink()
                self.assertIn(name, complaint)
                self.assertIn(header[1:-1], complaint)
