"""The words of a remedy or a fix fit the program, and say each thing once."""
from support import WINDOW, Case, guest, microflow, table


class Remedies(Case):
    def run_of(self, kernel):
        return self.sim("--elf", guest("misses/remedies.c"), "--trace", *WINDOW, "--", kernel)[0]

    def test_rows_are_padded_but_separate_blocks_are_shifted(self):
        rows, blocks = (table("analyze", self.run_of(kernel), "findings")[0] for kernel in ("rows", "blocks"))
        self.assertEqual({rows["mechanism"], blocks["mechanism"]}, {"cache-conflict"})
        self.assertIn(f"to {4096 + 64:,}", rows["remedy"])
        self.assertIn("different offset", blocks["remedy"])
        self.assertNotIn("Pad", blocks["remedy"])

    def test_a_chase_is_one_finding_and_its_fixes_say_what_they_are(self):
        """The ring takes 512 KiB, and a step is a miss and a hit."""
        run = self.run_of("ring")
        [chase] = table("analyze", run, "findings")
        self.assertIn("the same chain takes another", chase["evidence"])
        meanings = {fix["change"]: fix["meaning"] for fix in table("analyze", run, "fixes")}
        self.assertEqual(meanings["l1d.latency=3"], "a faster L1D")
        self.assertIn("no plausible one holds all the data", meanings["l1d.size=256KiB"])

    def test_a_change_is_shown_at_its_best_size_only(self):
        run, _ = self.sim("--elf", guest("fixes/limits.c"), "--trace", *WINDOW, "--", "multiply", 3)
        text = microflow("diagnose", run, "--confirm", "--candidates", 1).stdout
        self.assertEqual([fix["change"] for fix in table("analyze", run, "fixes")], ["units.mul=8", "units.mul=4"])
        self.assertIn("units.mul=8", text)
        self.assertNotIn("units.mul=4", text)

    def test_needless_work_gets_the_changes_that_its_stalls_suggest(self):
        run = self.run_of("shift")
        self.assertEqual(table("analyze", run, "findings")[0]["mechanism"], "work")
        fixes = {fix["meaning"]: fix["finding"] for fix in table("analyze", run, "fixes")}
        self.assertEqual((fixes["a wider core"], fixes["a quicker restart after a misprediction"]), (1, 1))
