"""--warm and --skip-to, alone and in campaigns."""
import json

from campaigns import TWO_MACHINES, CampaignCase
from runs import result_of, simulated, sql_rows
from support import BUILD, Case, call, guest, microflow, settings, symbol
from traces import loop, record


def revisit(*options):
    return ["--elf", guest("campaign/revisit.c"), *options]


def figures(result):
    return {key: result[key] for key in ("cycles", "tma", "observations", "window")}


class Warming(Case):
    def test_a_warmed_window_is_within_2_percent_of_the_same_window_in_a_whole_run(self):
        trace = self.new_file("loop.trace", loop(80_000))
        prefetching = settings("l1d.prefetcher=stride", "l2.prefetcher=next-line", "llc.replacement=srrip")
        for options in (revisit(), revisit("--machine", "small", *prefetching), ["--champsim", trace],
                        ["--elf", BUILD / "workloads/playout"]):
            with self.subTest(options=options):
                whole, warmed, cold = (self.sim(*options, "--instructions", "80K", *start)[1] for start in (
                    ["--warmup", "300K"], ["--skip", "300K", "--warm", "all"], ["--skip", "300K"]))
                self.assertAlmostEqual(warmed["cpi"] / whole["cpi"], 1, delta=0.02)
                self.assertGreater(cold["cpi"] / whole["cpi"], 1.1)
                self.assertEqual(warmed["window"]["warmed_instructions"], 300_000)

    def test_only_the_last_instructions_warm(self):
        """Each record loads a line of its own, and then all are loaded again."""
        once = b"".join(record(0x1000, loads=[0x100000 + 64 * n]) for n in range(500))
        trace = self.new_file("twice.trace", 2 * once)
        for warm, misses in (("0", 500), ("1", 499), ("200", 300), ("1K", 0), ("all", 0)):
            result = self.sim("--champsim", trace, "--skip", 500, "--warm", warm)[1]
            self.assertEqual(result["observations"]["l1d_misses"], misses)

    def test_a_bare_program_finds_its_branches_learnt(self):
        options = ["--workload", "branch-pattern", "--pattern", "bursts", "--iterations", 400, "--instructions", 2000]
        whole, warmed, cold = (self.sim(*options, *start)[1]["observations"]["mispredicts"] for start in (
            ["--warmup", "10K"], ["--skip", "10K", "--warm", "all"], ["--skip", "10K"]))
        self.assertAlmostEqual(warmed, whole, delta=1)
        self.assertGreater(cold, whole + 3)

    def test_the_identity_holds_the_count_and_nothing_for_none(self):
        def run_id(*options):
            return self.sim("--program", 1, *options)[1]["run_id"]

        self.assertEqual(run_id("--warm", 0), run_id())
        self.assertEqual(run_id("--warm", "2K"), run_id("--warm", 2000))
        self.assertEqual(len({run_id(), run_id("--warm", "2K"), run_id("--warm", "all")}), 3)

    def test_auto_grows_with_the_caches_within_bounds(self):
        def chosen(llc):
            return self.sim("--program", 1, "--warm", "auto", *settings(f"llc.size={llc}"))[1]["options"]["warm"]

        lines = (32 + 64 + 1024 + 8192) * 1024 // 64
        self.assertEqual([chosen(size) for size in ("1MiB", "8MiB", "64MiB")], [30_000_000, 500 * lines, 200_000_000])

    def test_tracing_changes_nothing_and_knows_the_warmed_lines(self):
        options = revisit("--skip", "200K", "--warm", "100K", "--instructions", "10K")
        run, traced = self.sim(*options, "--trace")
        self.assertEqual(simulated(traced), simulated(self.sim(*options)[1]))
        microflow("check", run)
        # The ring is four times the L1D, and the window is shorter than a lap: only warming can have evicted its lines.
        misses = sql_rows(run, "select miss_class, evictor_pc is not null from requests where cache = 'l1d'")
        self.assertGreater(misses.count(("capacity", 1)), 0.95 * len(misses))

    def test_a_checkpoint_lies_where_warming_begins_and_serves_other_machines(self):
        store = self.new_path("checkpoints")
        for machine, warm in (("golden-cove", "100K"), ("golden-cove", "100K"), ("small", "70K")):
            options = revisit("--machine", machine, "--skip", "250K", "--warm", warm, "--instructions", "10K")
            self.assertEqual(simulated(self.sim(*options, "--checkpoints", store)[1]), simulated(self.sim(*options)[1]))
            [checkpoint] = store.iterdir()
            self.assertTrue(checkpoint.name.endswith("-150000.checkpoint"))
        sound = checkpoint.read_bytes()
        checkpoint.write_bytes(sound[:-9])
        self.assertEqual(simulated(self.sim(*options, "--checkpoints", store)[1]), simulated(self.sim(*options)[1]))
        self.assertEqual(checkpoint.read_bytes(), sound)

    def test_a_source_that_ends_while_it_warms_leaves_no_counters(self):
        trace = self.new_file("short.trace", loop(100))
        for options, words in ((revisit(), r"the program ends after \d+"), (["--champsim", trace], "ends after 500 ")):
            result = self.sim(*options, "--skip", "10M", "--warm", "all", "--trace", status=1)[1]
            self.assertEqual((result["status"], result["cycles"]), ("failed", None))
            self.assertRegex(result["reason"], words)

    def test_what_cannot_be_warmed_is_refused(self):
        self.assert_refused("--warm takes a count, all or auto", "--program", 1, "--warm", "everything")
        self.assert_refused("--warmup trains its predictor", "--program", 1, "--core", "advanced", "--warm", "all")


class SkipTo(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.after = cls.sim(*revisit("--warmup", "150K", "--start-pc", "lap", "--instructions", 1))[1]
        cls.arrival = cls.after["window"]["instructions_before"]

    def test_it_is_a_skip_to_where_a_detailed_run_first_retires_the_symbol(self):
        for more in ([], ["--warm", "80K"], ["--warm", "all", "--warmup", "1K", "--start-pc", "mix"]):
            run, found = self.sim(*revisit("--skip", "150K", "--skip-to", "lap", *more))
            self.assertEqual(figures(found), figures(self.sim(*revisit("--skip", self.arrival, *more))[1]))
            self.assertEqual((run / "stdout.txt").read_text(), call("qemu-riscv64", revisit()[1]).stdout)

    def test_an_address_is_the_same_run_and_one_that_is_next_is_reached_at_once(self):
        named, numbered = (self.sim(*revisit("--skip", self.arrival, "--skip-to", place, "--instructions", 1))[1]
                           for place in ("lap", symbol(revisit()[1], "lap")))
        self.assertEqual(named["run_id"], numbered["run_id"])
        self.assertEqual(named["window"]["instructions_before"], self.arrival)

    def test_it_works_on_a_trace_and_on_an_in_order_core(self):
        trace = self.new_file("loop.trace", loop(100))
        result = self.sim("--champsim", trace, "--skip", 13, "--skip-to", "0x2000", "--warm", 4)[1]
        self.assertEqual((result["window"]["instructions_before"], result["retired_instructions"]), (17, 483))
        kernel = ["--workload", "sort", "--core", "advanced", "--iterations", 1]
        skipped, detailed = (self.sim(*kernel, option, "body_end")[1] for option in ("--skip-to", "--start-pc"))
        self.assertEqual(skipped["window"]["instructions_before"], detailed["window"]["instructions_before"])

    def test_checkpoints_remember_where_it_led(self):
        store = self.new_path("checkpoints")
        options = revisit("--skip", "150K", "--skip-to", "lap", "--warm", "20K", "--instructions", "5K")
        plain = simulated(self.sim(*options)[1])

        def stamps():
            self.assertEqual(simulated(self.sim(*options, "--checkpoints", store)[1]), plain)
            return {path.suffix: (path, path.stat().st_mtime_ns) for path in store.iterdir()}

        made = stamps()
        self.assertTrue(made[".checkpoint"][0].name.endswith(f"-{self.arrival - 20_000}.checkpoint"))
        self.assertEqual(stamps(), made)
        note = made[".json"][0]
        sound = note.read_text()
        note.write_text(sound.replace(f": {self.arrival}", f": {self.arrival + 1}"))
        self.assertNotEqual(note.read_text(), sound)
        stamps()
        self.assertEqual(note.read_text(), sound)

    def test_a_place_that_is_not_reached_is_named(self):
        result = self.sim(*revisit("--skip-to", "never_called"), status=1)[1]
        self.assertEqual((result["status"], result["cycles"]), ("failed", None))
        self.assertIn("--skip-to: never_called was not reached; the program ends after", result["reason"])
        result = self.sim(*revisit("--skip", "150K", "--skip-to", "main"), status=1)[1]
        self.assertIn("main was not reached after --skip", result["reason"])
        result = self.sim(*revisit("--skip-to", "never_called", "--max-instructions", "100K"), status=1)[1]
        self.assertEqual(result["status"], "instruction-limit")
        self.assert_refused("--skip-to: the program has no symbol 'lapp'", *revisit("--skip-to", "lapp"))


class Campaigns(CampaignCase):
    def benchmark(self, **keys):
        return {"name": "b", "elf": str(guest("campaign/revisit.c")), **keys}

    def test_regions_are_warmed_unless_the_campaign_says_otherwise(self):
        regions = self.benchmark(regions="auto", instructions="20K", max_regions=8)
        self.launch([regions, {**regions, "name": "cold", "warm": 0}], TWO_MACHINES[:1])
        whole = self.sim(*revisit())[1]
        warmed, cold = (result_of(self.results / "runs" / name / "big") for name in ("b", "cold"))
        self.assertAlmostEqual(warmed["cpi"] / whole["cpi"], 1, delta=0.15)
        self.assertGreater(cold["cpi"] / whole["cpi"], 2)
        self.assertNotEqual(warmed["run_id"], cold["run_id"])

    def test_machines_that_warm_for_different_lengths_share_a_regions_checkpoint(self):
        (self.directory / "p.simpoints").write_text("20100 0\n")
        (self.directory / "p.weights").write_text("1 0\n")
        spin = self.benchmark(elf=str(guest("campaign/unruly.c")), args=["spin"], regions="p.simpoints",
                              instructions="10K", max_instructions="202M")
        self.launch([spin], [{"name": "brief", "warm": "10K"}, {"name": "long", "warm": "1M", "trace": True}])
        [checkpoint] = self.results.glob("checkpoints/*/*.checkpoint")
        self.assertTrue(checkpoint.name.endswith("-1000000.checkpoint"))
        self.assertLessEqual(checkpoint.stat().st_mtime_ns, (checkpoint.parent / "result.json").stat().st_mtime_ns)
        windows = [result_of(self.results / "runs/b" / name / "regions/1")["window"] for name in ("brief", "long")]
        self.assertEqual([(window["instructions_before"], window["warmed_instructions"]) for window in windows],
                         [(201_000_000, 10_000), (201_000_000, 1_000_000)])

    def test_a_campaign_skips_to_a_symbol_and_a_confirmation_warms_as_its_run_did(self):
        window = {"skip": "150K", "skip_to": "lap", "warm": "100K", "instructions": "5K"}
        self.launch([self.benchmark(trace=True, **window)], TWO_MACHINES[:1])
        run = self.results / "runs/b/big"
        options = revisit(*(word for key, value in window.items() for word in ("--" + key.replace("_", "-"), value)))
        self.assertEqual(figures(result_of(run)), figures(self.sim(*options)[1]))
        changed = self.sim(*options, *settings("l2.latency=30"))[1]
        confirmed = microflow("whatif", run, "--scenario", "l2.latency=30", "--confirm", "--format", "json").stdout
        self.assertIn(changed["cycles"], json.loads(confirmed)[-1].values())

    def test_regions_choose_their_own_windows(self):
        self.assert_preflight_refuses("skip_to cannot go with regions",
                                      [self.benchmark(regions="auto", instructions="20K", skip_to="lap")])
