"""Campaigns that a release stored stay readable. Each archive of tests/stored is one, with its inputs and summary."""
import json
import tarfile

from campaigns import rows, run, statuses
from runs import module_names, result_of
from support import ROOT, Case, microflow, table


def is_of_the_first_release(results):
    return "checksum" not in json.loads((results / "campaign.json").read_text())


class Releases(Case):
    def unpacked(self):
        archives = sorted((ROOT / "tests/stored").glob("*/campaign*.tar.xz"))
        self.assertTrue(archives)
        for path in archives:
            directory = self.new_directory()
            with tarfile.open(path) as archive:
                archive.extractall(directory)
            yield directory / "study/results"

    def test_the_summary_is_rebuilt_with_every_figure_that_it_had(self):
        for results in self.unpacked():
            stored = {path.stem: rows(results, path.stem) for path in (results / "summary").glob("*.csv")}
            self.assertGreaterEqual(len(stored), 8)
            first = is_of_the_first_release(results)
            said = microflow("reduce", results, status=1).stderr
            self.assertEqual("2 runs were analysed by a version without findings" in said, first)
            rebuilt = {name: rows(results, name) for name in stored}
            if first:  # it stored the diagnosis of one region as that of the whole
                (whole,) = table("analyze", results / "runs/regions/m", "diagnosis")
                stored["diagnosis"].pop()
                self.assertAlmostEqual(float(rebuilt["diagnosis"].pop()["share"]), whole["share"], places=4)
            for name, former in stored.items():
                self.assertEqual([{key: row[key] for key in former[0]} for row in rebuilt[name]], former, name)

    def test_every_command_opens_it(self):
        for results in self.unpacked():
            self.assertIn("cut on m: cycle-limit", microflow("status", results, status=1).stdout)
            microflow("report", results)
            microflow("pack", results, "-o", results.parent / "all.zip")
            cycles = {name: result_of(results / "runs" / name / "m")["cycles"] for name in ("calls", "regions")}
            summed = table("query", results, "select benchmark, sum(cycles) as cycles from causes group by 1")
            self.assertEqual({row["benchmark"]: row["cycles"] for row in summed}, cycles)
            for name, whole in cycles.items():
                traced = results / "runs" / name / "m"
                for command in ("check", "diagnose", "report"):
                    microflow(command, traced)
                for module in module_names(traced):
                    microflow("analyze", traced, module)
                self.assertEqual(table("whatif", traced, "--confirm")[0]["simulated_cycles"], whole)
                microflow("diagnose", traced, "--confirm", "--candidates", 1)
                for fix in table("analyze", traced, "fixes"):
                    self.assertEqual((fix["basis"], fix["baseline_cycles"]), ("simulation", whole))

    def test_a_resume_keeps_the_former_runs_and_gives_their_cycles(self):
        for results in self.unpacked():
            former, before = statuses(results), rows(results, "runs")
            path = results.parent / "study.json"
            study = json.loads(path.read_text())
            for benchmark in study["benchmarks"]:
                if "regions" in benchmark and is_of_the_first_release(results):
                    benchmark.setdefault("warm", 0)  # it did not warm regions
            path.write_text(json.dumps(study))
            run(path, results, status=1)
            self.assertEqual(statuses(results), former)
            self.assertEqual([row["cpi"] for row in rows(results, "runs")], [row["cpi"] for row in before])
            kept = {result_of(path.parent)["run_id"] for pattern in ("superseded/*", "runs/*/*")
                    for path in results.glob(f"{pattern}/result.json")}
            self.assertLessEqual({row["run_id"] for row in before}, kept)
