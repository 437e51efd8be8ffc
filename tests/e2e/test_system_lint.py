"""scripts/lint fails on each kind of fault in a new file, and leaves old files alone, in a clone with no history."""
import shutil
import unittest

from support import ROOT, Case, call

ASSETS = "reduce/report/assets"
UNTYPED = "def twice(x):\n    return 2 * x\n"


class Lint(Case):
    def setUp(self):
        if not (ROOT / "build-lint/versions").exists():
            raise unittest.SkipTest("not installed: the linters; run scripts/install-linters")
        self.tree = self.new_directory("a tree")
        call("git", "init", "--quiet", self.tree)
        for name in "pyproject.toml", "eslint.config.js", ".gitignore":
            shutil.copy(ROOT / name, self.tree)
        self.write(f"{ASSETS}/old.js", "const SIZE = 1;\nlet page = absent;\nfunction draw() {}\n")
        old = call("git", "hash-object", self.write("old.py", "import re\n")).stdout.strip()
        self.write("scripts/lint-exempt.txt", f"# A comment.\n{old} old.py\n0 {ASSETS}/old.js\n")

    def write(self, name, text):
        path = self.tree / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def lint(self, status):
        done = call(ROOT / "scripts/lint", self.tree, status=status)
        return done.stdout + done.stderr

    def test_sound_new_files_pass(self):
        self.write("tests/new.py", UNTYPED + f"# {'x ' * 58}xx\n")
        self.write("tool.py", "def twice(x: int) -> int:\n    return 2 * x\n")
        self.write(f"{ASSETS}/new.js", "function usedElsewhere() {\n  page = draw(SIZE, document.body);\n}\n")
        self.assertIn("2 by ruff, 1 by mypy, 2 by ESLint", self.lint(status=0))

    def test_each_linter_can_fail(self):
        for name, text, words in [("tests/new.py", "import os\n", "F401"),
                                  ("tests/long", f"#!/usr/bin/env python3\n# {'x ' * 59}x\n", "E501"),
                                  ("scripts/a tool", "#!/usr/bin/python3\n" + UNTYPED, "no-untyped-def"),
                                  (f"{ASSETS}/new.js", "draw(SIZES);\n", "'SIZES' is not defined"),
                                  (f"{ASSETS}/new.js", "function draw() {}\n", "no-redeclare"),
                                  ("tests/new.js", "draw();\n", "'draw' is not defined")]:
            with self.subTest(name, text=text):
                path = self.write(name, text)
                complaint = self.lint(status=1)
                path.unlink()
                self.assertIn(words, complaint)
                self.assertIn(name, complaint)

    def test_an_old_file_stays_old_when_it_is_renamed(self):
        renamed = (self.tree / "old.py").rename(self.tree / "renamed.py")
        self.assertIn("0 by ruff", self.lint(status=0))
        renamed.write_text("import sys\n")
        self.assertIn("old.py is gone. If it was renamed, put its new path", self.lint(status=1))
