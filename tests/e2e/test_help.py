"""Help, the version, bash completion and the man page."""
import re
import shlex

from runs import module_names
from support import ROOT, Case, call, microflow, require

# Splits a line as readline does, at spaces and around '=', and prints what the registered function offers.
COMPLETE = r"""
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); current=${COMP_WORDS[-1]}
registered=($(complete -p microflow))
"${registered[-2]}" microflow "${current#=}" "${COMP_WORDS[-2]}"
for word in "${COMPREPLY[@]}"; do echo "$word"; done
"""


def options_in(text):
    return re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M)


def examples_in(text):
    return [line.strip() for line in text.split("\nExample:\n")[1].splitlines()]


class Described(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        listed = microflow("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        cls.helps = {name: microflow(name, "--help").stdout for name in re.findall(r"^  (\w+)", listed, re.M)}


class Help(Described):
    def test_every_command_is_listed(self):
        self.assertEqual(set(self.helps), {file.stem[len("command_"):] for file in ROOT.glob("runner/cli/command_*.c")})

    def test_the_version_is_the_projects(self):
        version = re.search(r"project\(microflow VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(microflow("--version").stdout, f"microflow {version}\n")

    def test_help_is_plain_text_that_fits_however_it_is_asked_for(self):
        for name, text in self.helps.items():
            self.assertEqual({microflow("help", name).stdout, microflow(name, "-h").stdout}, {text})
            self.assertNotIn("\033", text)
            self.assertLessEqual(max(map(len, text.split("\nExample:")[0].splitlines())), 100, name)

    def test_every_command_has_an_example_that_it_parses(self):
        """Two stray operands are noticed only after every option and its value have been accepted."""
        for name, text in self.helps.items():
            self.assertTrue(examples_in(text), name)
            for example in examples_in(text):
                words = shlex.split(re.search(rf"microflow {name}\b((?:\"[^\"]*\"|[^|>)])*)", example)[1])
                words = words[:words.index("--")] if "--" in words else words
                self.assertRegex(microflow(name, *words, "stray", "stray", status=2).stderr,
                                 "unexpected 'stray'|before the program: .* -- stray ", example)
        self.assertNotIn("stray", microflow("analyze", "run", "--format", "xml", "stray", "stray", status=2).stderr)

    def test_bad_usage_goes_to_standard_error(self):
        for words, expected in ([], "Usage:"), (["repotr"], "'report'"), (["report"], "RUN|RESULTS is missing"):
            done = microflow(*words, status=2)
            self.assertIn(expected, done.stderr)
            self.assertEqual(done.stdout, "")


class Completion(Described):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.script = cls.new_file("completion", microflow("completion").stdout)
        (cls.scratch / "my run").mkdir()
        (cls.scratch / "my study.json").touch()

    def offers(self, line):
        words = line.replace("=", " = ").split() + [""] * line.endswith(" ")
        done = call("bash", "--norc", "-c", COMPLETE, "bash", self.script, "microflow", *words, cwd=self.scratch)
        self.assertEqual(done.stderr, "")
        return sorted(done.stdout.splitlines())

    def test_commands_and_their_options_are_those_of_the_help(self):
        self.assertEqual(self.offers(" "), sorted([*self.helps, "--help", "--version"]))
        for name, text in self.helps.items():
            self.assertEqual(self.offers(f"{name} --"), sorted(["--help", *options_in(text)]))

    def test_each_place_offers_its_own_kind_of_word(self):
        for line, expected in {
            "rep": ["report"], "help dia": ["diagnose"], "sim --core s": ["single"], "status x --format=c": ["csv"],
            "sim --machine gol": ["golden-cove"], "sim --set l1d.ms": ["l1d.mshrs="],
            "whatif x --set core.ro": ["core.rob="],
            "sim --set core.rob=": [], "sim --skip ": [], "sim --trace --champ": ["--champsim"], "query x ": [],
            "diagnose my": ["my run"], "run my": ["my run", "my study.json"], "report x -o my": ["my run", "my study.json"],
            "analyze --top 3 --format=csv x sym": ["symptoms"], "sim -- --co": [], "nonsense $(false)]": [],
        }.items():
            self.assertEqual(self.offers(line), expected, line)
        self.assertEqual(self.offers("status x --format="), ["csv", "json", "latex", "markdown", "table"])

    def test_every_module_is_offered(self):
        run, _ = self.sim("--workload", "crc32", "--iterations", 1, "--trace")
        self.assertEqual(self.offers("analyze x "), sorted(module_names(run)))


class Manual(Described):
    def test_it_formats_without_a_warning_and_holds_every_option_and_example(self):
        require("groff")
        done = call("groff", "-man", "-ww", "-Tutf8", "-rLL=200n", "-P-cbou", input=microflow("manual").stdout)
        self.assertEqual(done.stderr, "")
        parts = dict(re.findall(r"^   (\w+)\n(.*?)(?=^ {0,3}\S)", done.stdout, re.M | re.S))
        self.assertEqual(list(parts), list(self.helps))
        for name, text in self.helps.items():
            for expected in options_in(text) + examples_in(text):
                self.assertIn(expected, parts[name])
