"""Checkpoints and SimPoint regions."""
from campaigns import TWO_MACHINES, CampaignCase, rows, stamps, statuses
from runs import result_of, simulated
from support import call, guest


class Checkpoints(CampaignCase):
    def write_inputs(self):
        inputs = self.directory / "in"
        inputs.mkdir(exist_ok=True)
        (inputs / "kept.txt").write_text("0123456789")
        (inputs / "removed.txt").write_text("gone")
        return inputs

    def test_a_restored_program_goes_on_as_if_it_had_never_stopped(self):
        program, inputs = guest("campaign/files.c"), self.write_inputs()
        with open(inputs / "kept.txt") as stdin:
            reference = call("qemu-riscv64", program, cwd=inputs, stdin=stdin)
        for made in ("moved", "shared"):
            (inputs / made).unlink()
        (inputs / "folder").rmdir()
        (self.directory / "expected").write_text(reference.stdout)
        options = ["--elf", program, "--files", self.write_inputs(), "--stdin", inputs / "kept.txt", "--skip", "2M",
                   "--expect-stdout", self.directory / "expected", "--max-output-mib", 2]

        def simulate(*more):
            run, result = self.sim(*options, *more)
            self.assertEqual((run / "stderr.txt").read_text(), reference.stderr)
            return simulated(result)

        plain, store = simulate(), self.directory / "checkpoints"
        self.assertEqual(simulate("--checkpoints", store), plain)
        [checkpoint] = store.iterdir()
        sound, written = checkpoint.read_bytes(), checkpoint.stat().st_mtime_ns
        self.assertEqual(simulate("--checkpoints", store), plain)
        self.assertEqual(checkpoint.stat().st_mtime_ns, written, "it was not restored, but made again")
        middle = len(sound) // 2
        for damaged in (b"", sound[:-2], sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1:]):
            checkpoint.write_bytes(damaged)
            self.assertEqual(simulate("--checkpoints", store), plain)
            self.assertEqual(checkpoint.read_bytes(), sound)

    def test_all_machines_share_one_checkpoint(self):
        window = {"skip": "100M", "instructions": "10K"}
        self.launch([{"name": "b", "elf": str(guest("campaign/unruly.c")), "args": ["spin"], **window}])
        [checkpoint] = self.results.glob("checkpoints/*/*.checkpoint")
        self.assertLessEqual(checkpoint.stat().st_mtime_ns, (checkpoint.parent / "result.json").stat().st_mtime_ns)
        self.assertEqual(result_of(self.results / "runs/b/little")["window"]["instructions_before"], 100_000_000)


class Regions(CampaignCase):
    def benchmark(self, **keys):
        return [{"name": "b", "elf": str(guest("campaign/phases.c")), "warmup": "10K", "instructions": "10K", **keys}]

    def write_points(self, points, weights):
        (self.directory / "p.simpoints").write_text(points)
        (self.directory / "p.weights").write_text(weights)
        return self.benchmark(regions="p.simpoints")

    def test_regions_are_combined_by_weighting_cpi(self):
        benchmarks = self.write_points("70 1\n10 0\n", "0.25 0\n0.75 1\n")
        self.launch(benchmarks, TWO_MACHINES[1:], defaults={"trace": True})
        first, second = (self.sim("--elf", benchmarks[0]["elf"], "--machine", "small", "--skip", skip, "--warmup", "10K",
                                  "--warm", "all", "--instructions", "10K")[1] for skip in ("90K", "690K"))
        [row] = rows(self.results, "runs")
        self.assertAlmostEqual(float(row["ipc"]), 1 / (0.25 * first["cpi"] + 0.75 * second["cpi"]))
        self.assertEqual((row["status"], row["regions"]), ("region", "2"))
        scale = int(row["cycles"]) / (first["cycles"] + 3 * second["cycles"])
        slots = {node["node"]: int(node["slots"]) for node in rows(self.results, "tma")}
        for node in first["tma"]:
            self.assertAlmostEqual(slots[node], scale * (first["tma"][node] + 3 * second["tma"][node]), delta=1)
        self.assertEqual(sum(int(cause["cycles"]) for cause in rows(self.results, "causes")), int(row["cycles"]))
        self.assertIn("This is the whole run", (self.results / "runs/b/little/diagnosis.txt").read_text())

        before = stamps(self.results)
        (self.results / "runs/b/little/result.json").unlink()
        (self.results / "runs/b/little/regions/2/result.json").unlink()
        self.launch(benchmarks, TWO_MACHINES[1:], defaults={"trace": True})
        self.assertEqual(stamps(self.results)["b/little/regions/1"], before["b/little/regions/1"])
        self.assertEqual(rows(self.results, "runs"), [row])

    def test_a_region_beyond_the_program_fails_the_run(self):
        self.launch(self.write_points("1 0\n100000 1\n", "0.9 0\n0.1 1\n"), TWO_MACHINES[:1], status=1)
        [row] = rows(self.results, "runs")
        self.assertEqual((row["status"], row["ipc"]), ("failed", ""))
        self.assertIn("regions/2: the program ends", row["reason"])

    def test_automatic_regions_stand_for_the_whole_program(self):
        benchmarks = self.benchmark(regions="auto", max_regions=8, warmup="40K")
        self.launch(benchmarks)
        _, whole = self.sim("--elf", benchmarks[0]["elf"], "--machine", "small")
        estimate = result_of(self.results / "runs/b/little")
        self.assertEqual(len(estimate["regions"]), 8)
        self.assertAlmostEqual(estimate["retired_instructions"], whole["retired_instructions"], delta=10_000)
        self.assertAlmostEqual(estimate["cpi"] / whole["cpi"], 1, delta=0.15)
        self.assertEqual(len(list((self.results / "checkpoints").iterdir())), 1)

    def test_a_program_that_fails_its_profile_fails_on_every_machine(self):
        benchmarks = self.benchmark(regions="auto", elf=str(guest("campaign/unruly.c")), args=["3"])
        self.launch(benchmarks, status=1)
        self.assertEqual(set(statuses(self.results).values()), {"failed"})
        self.assertIn("profiling: the program exited with status 3", rows(self.results, "runs")[1]["reason"])

    def test_faulty_simpoint_files_are_named_with_their_line(self):
        for words, points, weights in [(r"p\.simpoints:2: expected an interval", "1 0\n2.5 1\n", "0.5 0\n0.5 1\n"),
                                       (r"p\.weights:1: expected a weight", "1 0\n", "-1 0\n"),
                                       (r"p\.weights:2: cluster 1 is not in", "1 0\n", "0.5 0\n0.5 1\n"),
                                       ("every weight is 0", "1 0\n", "0 0\n"), ("has no regions", "\n", "\n")]:
            self.assert_preflight_refuses(words, self.write_points(points, weights))
