"""The O3PipeView logs of a real gem5 on the planted cases, whose culprits are known. These need GEM5."""
import gem5_runs as gem5
from runs import cycles_by
from support import Case, call, microflow, symbol, table


class PlantedLogs(Case):
    def test_little_is_unknown_and_most_time_is_at_the_culprit(self):
        gem5.binary()
        for name, (_, causes) in gem5.PLANTED.items():
            with self.subTest(name):
                program, logged, run = gem5.marked_case(name), self.new_path(), self.new_path()
                call(*gem5.run_py(program, logged, "trace=false", "fast_forward=work-begin", "instructions=50K",
                                  options=["--debug-flags=O3PipeView", "--debug-file=log"]))
                microflow("import", logged / "gem5/log", "-o", run, "--elf", program)
                self.assertLess(gem5.unknown_share(run), 0.1)
                place = "function" if name == "footprint" else "pc"
                if causes:
                    culprit = "sprawl" if name == "footprint" else symbol(program, "culprit")
                    self.assertEqual(cycles_by(table("analyze", run, "causes"), place).most_common(1)[0][0], culprit)
