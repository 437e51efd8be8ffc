"""A damaged trace or MFIR is named, and never gives a number."""
import os
import random
import shutil
import subprocess

from support import MICROFLOW, Case, guest, microflow, table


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
            places = [at for at in range(len(data)) if chr(data[at]).isalnum()] if path.suffix == ".json" else range(len(data))
            data[pick.choice(places)] ^= 1 << pick.randrange(3)
            path.write_bytes(data)

        def halve(path):
            os.truncate(path, path.stat().st_size // 2)

        return [os.unlink, halve, flip, flip]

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

    def test_a_damaged_description_or_program_is_named(self):
        for harm in self.harms():
            self.assert_named(self.trace, self.trace / "trace/program.elf", harm, ["diagnose"])
        for harm in self.harms()[1:]:
            self.assert_named(self.trace, self.trace / "trace/description.json", harm, ["diagnose"])

    def test_a_damaged_receipt_is_named(self):
        half = shutil.copytree(self.trace, self.new_path())
        partition = half / "trace/partition-000001.mtp"
        partition.rename(half / "aside")
        microflow("compile", half, status=1)
        (half / "aside").rename(partition)
        for harm in self.harms():
            self.assert_named(half, half / "trace/partition-000000.compiled/receipt.json", harm, ["diagnose"])

    def test_simultaneous_compilers_do_no_harm(self):
        run = shutil.copytree(self.trace, self.new_path())
        compilers = [subprocess.Popen([MICROFLOW, "compile", run]) for _ in range(3)]
        self.assertEqual([compiler.wait() for compiler in compilers], [0] * 3)
        microflow("check", run)
        self.assertEqual(table("analyze", run, "causes"), table("analyze", self.whole, "causes"))
