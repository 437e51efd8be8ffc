"""What is on the disk: the software layer, damage, and runs that an earlier release stored."""
import json
import random
import shutil
import subprocess

from stored import columns
from support import GUESTS, MICROFLOW, ROOT, WINDOW, Case, call, guest, microflow, table

SWEEP = "long grid::sweep<20>(long volatile*, int)"


class SoftwareLayer(Case):
    def test_functions_loops_lines_and_iterations(self):
        run = self.sim("--elf", guest("ooo/nest.cc"), "--trace", *WINDOW)[0]
        line = next(number for number, text in enumerate((GUESTS / "ooo/nest.cc").read_text().splitlines(), 1)
                    if "the inner line" in text)
        top = table("analyze", run, "causes_by_line")[0]
        self.assertEqual((top["file"].rpartition("/")[2], top["line"], top["function"]), ("nest.cc", line, SWEEP))
        self.assertEqual(table("analyze", run, "causes_by_loop")[0]["depth"], 2)
        self.assertEqual(table("query", run, f"select sum(count) n from calls where callee = '{SWEEP}'"), [{"n": 2}])
        divisions = table("query", run, "select count(*) n, count(distinct iteration) different, max(iteration) last "
                          "from lifecycles where unit = 'div' and commit_cycle is not null")
        self.assertEqual(divisions, [{"n": 2 * 20 * 30, "different": 1200, "last": 1200}])

    def test_a_stripped_program_gives_the_same_causes(self):
        program, stripped = guest("cases/divide.c"), self.new_path("stripped")
        call("riscv64-linux-gnu-strip", program, "-o", stripped)
        named, bare = (table("analyze", self.sim("--elf", elf, "--trace", "--warmup", "20K", "--instructions", "20K")[0],
                             "causes_by_loop")[0] for elf in (program, stripped))
        self.assertEqual(named["function"], "divide")
        self.assertRegex(bare["function"], "^fn_")
        self.assertEqual({**bare, "function": "divide"}, named)


class Damage(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.trace = cls.sim("--elf", guest("ooo/mixer.c"), "--trace", "--partition-events", "20K", "--", 1, 100)[0]
        cls.whole = shutil.copytree(cls.trace, cls.new_path())
        microflow("compile", cls.whole)

    def assert_named(self, source, file, harm, *commands):
        run = shutil.copytree(source, self.new_path())
        path = run / file.relative_to(source)
        harm(path)
        for command in commands:
            done = microflow(command[0], run, *command[1:], status=1)
            self.assertIn(path.name, done.stderr)
            self.assertEqual(done.stdout, "")

    def harms(self):
        pick = random.Random(1)

        def flip(path):
            data = bytearray(path.read_bytes())
            data[pick.choice([at for at in range(len(data)) if path.suffix != ".json" or chr(data[at]).isalnum()])] ^= 1 << pick.randrange(3)
            path.write_bytes(data)
        return [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:path.stat().st_size // 2]), flip, flip]

    def test_a_damaged_file_of_mfir_is_named_and_gives_no_number(self):
        files = sorted((self.whole / "mfir").iterdir())
        self.assertGreater(len(files), 4)
        for file in files[:3] + files[-2:]:
            for harm in self.harms():
                self.assert_named(self.whole, file, harm, ["check"], ["analyze", "tma"], ["diagnose"])

    def test_a_damaged_partition_is_named_and_nothing_is_lost(self):
        for harm in self.harms():
            self.assert_named(self.trace, self.trace / "trace/partition-000001.mtp", harm, ["compile"])
        run = shutil.copytree(self.trace, self.new_path())
        partition = run / "trace/partition-000001.mtp"
        partition.rename(run / "aside")
        microflow("compile", run, status=1)
        (run / "aside").rename(partition)
        self.assertEqual(table("analyze", run, "tma"), table("analyze", self.whole, "tma"))

    def test_simultaneous_compilers_do_no_harm(self):
        run = shutil.copytree(self.trace, self.new_path())
        compilers = [subprocess.Popen([MICROFLOW, "compile", run]) for _ in range(3)]
        self.assertEqual([compiler.wait() for compiler in compilers], [0] * 3)
        microflow("check", run)
        self.assertEqual(table("analyze", run, "causes"), table("analyze", self.whole, "causes"))


class Releases(Case):
    """tests/stored holds one run for each format version, as a trace and as MFIR. They never change."""

    def test_each_stored_run_opens_whole(self):
        runs = sorted((ROOT / "tests/stored").glob("*/*"))
        self.assertGreaterEqual(len(runs), 2)
        for stored in runs:
            with self.subTest(str(stored)):
                run = shutil.copytree(stored, self.new_path())
                result = json.loads((run / "result.json").read_text())
                microflow("check", run)
                self.assertEqual({row["node"]: row["slots"] for row in table("analyze", run, "tma") if row["level"] == 1},
                                 result["tma"])
                self.assertEqual(sum(row["cycles"] for row in table("analyze", run, "causes")), result["cycles"])
                self.assertEqual(table("whatif", run)[0]["predicted_cycles"], result["cycles"])
                self.assertEqual((columns(run, "retired", "edge")[0] != 1).sum(), result["retired_instructions"])
                for module in table("analyze", run):
                    microflow("analyze", run, module["module"])
