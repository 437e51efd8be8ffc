"""The command that `status` prints repeats a run's arguments exactly."""
import csv
import io
import json
import re

from campaigns import run, write_campaign
from support import BUILD, Case, call, microflow

ARGUMENTS = ["a\tb", "two\nlines\n", "\r", "\033[2J", "it's $HOME \\t", "", "m\u00e1s\u009b\u2028"]
ECHO = """#include <stdio.h>
int main(int argc, char **argv) { for (int i = 1; i < argc; i++) printf("%s%c", argv[i], 0); return 1; }
"""


class ReplayLine(Case):
    def test_every_format_gives_a_printable_line_that_repeats_the_arguments(self):
        echo = self.executable("echo.c", ECHO, "riscv64-linux-gnu-gcc", "-O1", "-static")
        results = self.new_path()
        benchmark = {"name": "a", "elf": str(echo), "args": ARGUMENTS}
        campaign = write_campaign(self.new_path(), [benchmark], [{"name": "m"}])
        run(campaign, results, "-j1", status=1)
        shown = {name: microflow("status", results, "--format", name, status=1).stdout
                 for name in ("table", "csv", "json", "markdown", "latex")}
        for text in shown.values():
            self.assertTrue(text.replace("\n", "").isprintable(), text)

        line = re.search(r"^  replay: (.*)", shown["table"], re.M)[1]
        self.assertEqual(next(csv.DictReader(io.StringIO(shown["csv"])))["replay"], line)
        self.assertEqual(json.loads(shown["json"])[0]["replay"], line)
        self.assertIn(line, re.sub(r"\\(.)", r"\1", shown["markdown"]))
        self.assertIn(line, re.sub(r"\\texttt\{\\char(\d+)\}|\\(.)|\{(.)\}",
                                   lambda found: found[2] or found[3] or chr(int(found[1])), shown["latex"]))

        place = self.new_directory()
        call("bash", "-c", f'PATH="$0:$PATH"; {line}', BUILD, cwd=place, status=1)
        self.assertEqual((place / "replay" / "stdout.txt").read_bytes().decode().split("\0")[:-1], ARGUMENTS)
