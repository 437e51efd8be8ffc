"""The Makefile's targets use the build directory that they are given."""
import json
import shlex

from support import BUILD, ROOT, Case, call, microflow


class Demo(Case):
    def test_it_runs_the_workloads_of_its_own_build(self):
        """In a checkout that has no build/."""
        checkout = self.new_directory()
        (checkout / "other").symlink_to(BUILD)
        recipe = call("make", "--dry-run", "--file", ROOT / "Makefile", "demo", "BUILD=other", cwd=checkout).stdout
        [words] = [shlex.split(line) for line in recipe.splitlines() if "mpirun" in line]
        arguments = words[words.index("other/microflow") + 1:]
        microflow(*arguments, "--dry-run", cwd=checkout)
        campaign = checkout / arguments[1]
        programs = [campaign.parent / each["elf"] for each in json.loads(campaign.read_text())["benchmarks"]]
        self.assertEqual({program.resolve().parent for program in programs}, {BUILD / "workloads"})
