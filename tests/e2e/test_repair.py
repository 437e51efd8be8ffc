"""Stored work that is damaged is never a figure, and a resume mends it by running only that stage again."""
import json
import resource
import shlex
import shutil

from campaigns import KERNELS, TRACED, CampaignCase, rows, run, stamps, statuses, summaries, write_campaign
from random_faults import KINDS, Disturbances, flip_bit, without_flock
from runs import result_of
from support import Case, guest, is_sanitized, microflow, seed_count, table


def flip_after(path, text):
    flip_bit(path, 8 * (path.read_bytes().index(text.encode()) + len(text)))


class Damage(CampaignCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        regions = {"name": "phases", "elf": str(guest("campaign/phases.c")), "args": ["100"], "regions": "auto",
                   "max_regions": 2, "instructions": "4K"}
        cls.campaign = write_campaign(cls.scratch, [KERNELS[2], regions], [{"name": "m", "machine": "small"}],
                                      defaults={"trace": True})
        cls.sound = cls.scratch / "sound"
        run(cls.campaign, cls.sound)

    def damaged(self, name, harm):
        """A copy of the campaign with that file harmed, and when each of its simulations ended."""
        results = shutil.copytree(self.sound, self.new_path())
        before = stamps(results)
        harm(results / name)
        return results, before

    def assert_repaired(self, results, before, repeated):
        run(self.campaign, results, "--jobs", 2)
        self.assertEqual(summaries(results), summaries(self.sound))
        self.assertEqual(sorted(name for name, time in stamps(results).items() if time != before[name]), repeated)
        self.assertFalse((results / "superseded").exists())

    def test_a_damaged_record_is_shown_and_left_out_until_its_stage_has_run_again(self):
        for name, harm, repeated in [
            ("result.json", lambda path: flip_after(path, '\n  "cycles": '), ["calls/m"]),
            ("run.json", lambda path: flip_after(path, '"run_id": "'), ["calls/m"]),
            ("tables/causes.json", lambda path: flip_after(path, '"cycles": '), []),
            ("tables/causes.json", lambda path: path.write_bytes(path.read_bytes()[:100]), []),
            ("tables/report.json", lambda path: path.unlink(), []),
            ("tables", shutil.rmtree, []),
            ("diagnosis.txt", lambda path: flip_after(path, "Measured  "), []),
        ]:
            with self.subTest(name):
                results, before = self.damaged(f"runs/calls/m/{name}", harm)
                self.assertRegex(microflow("status", results, status=1).stdout, "calls on m: io-error: .*repairs it")
                microflow("reduce", results, status=1)
                self.assertEqual(rows(results, "runs")[0]["cycles"], "")
                self.assertEqual({row["benchmark"] for row in rows(results, "causes")}, {"phases"})
                self.assert_repaired(results, before, repeated)

    def test_lost_or_damaged_mfir_and_regions_are_simulated_again(self):
        second = ["phases/m", "phases/m/regions/2"]
        for name, harm, repeated in [
            ("calls/m/mfir", shutil.rmtree, ["calls/m"]),
            ("calls/m/mfir/shard-000000.h5", lambda path: flip_bit(path, 20000), ["calls/m"]),
            ("phases/m/regions/2/mfir/shard-000000.h5", lambda path: flip_bit(path, 20000), second),
            ("phases/m/regions/2", shutil.rmtree, second),
            ("phases/m/regions/2/tables/tma.json", lambda path: flip_after(path, '"slots": '), ["phases/m"]),
        ]:
            with self.subTest(name):
                results, before = self.damaged(f"runs/{name}", harm)
                self.assert_repaired(results, before, repeated)
                microflow("check", results / "runs" / repeated[0])

    def test_sound_files_of_another_run_are_damage_too(self):
        def replace_from(source):
            return lambda path: (shutil.rmtree(path), shutil.copytree(self.sound / "runs" / source, path))

        region = "phases/m/regions"
        for name, harm, repeated in [
            ("calls/m/tables/tma.json", lambda path: shutil.copy(self.sound / "runs/phases/m/tables/tma.json", path),
             []),
            ("calls/m/tables", replace_from("phases/m/tables"), []),
            ("calls/m/mfir", replace_from(f"{region}/1/mfir"), ["calls/m"]),
            (f"{region}/2", replace_from(f"{region}/1"), ["phases/m", f"{region}/2"]),
            ("phases/m/run.json", lambda path: path.unlink(), ["phases/m"]),
        ]:
            with self.subTest(name):
                self.assert_repaired(*self.damaged(f"runs/{name}", harm), repeated)

    def test_a_damaged_campaign_file_is_named_and_written_again(self):
        for harm in (lambda path: flip_after(path, '"baseline": "'), lambda path: flip_after(path, '"schema": "'),
                     lambda path: path.write_bytes(b""), lambda path: path.write_bytes(path.read_bytes()[:20]),
                     lambda path: path.write_bytes(bytes(4096))):
            results, before = self.damaged("campaign.json", harm)
            self.assertIn("campaign.json is damaged", microflow("reduce", results, status=1).stderr)
            self.assert_repaired(results, before, [])


class RandomFaults(Case):
    def test_a_resume_after_a_kill_a_suspension_or_a_flipped_bit_gives_the_same_summary(self):
        disturbances = Disturbances(self.scratch, timeout_seconds=30)
        disturbances.timeout_seconds = 0  # the benchmark has the time to wait for it
        for seed in range(seed_count(6)):
            disturbances.trial(seed, KINDS[seed % len(KINDS)], without_flock() if seed % 2 else {})
        disturbances.expected = {}
        self.assertRaisesRegex(AssertionError, "summary", disturbances.trial, 0, "flip", {})


class TheHostsTrouble(CampaignCase):
    def test_a_run_that_met_the_hosts_memory_limit_says_so_and_is_tried_again(self):
        if is_sanitized():
            self.skipTest("a sanitizer needs all of the address space")
        greedy = {"elf": str(guest("campaign/unruly.c")), "args": ["allocate"], "instructions": 1000}
        campaign = write_campaign(self.directory, [{"name": "b", "skip": "300K", **greedy}], [{"name": "m"}])
        limit = 250 << 20
        run(campaign, self.results, "-j1", status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        self.assertEqual(statuses(self.results), {("b", "m"): "memory-limit"})
        self.assertIn("ulimit -v", rows(self.results, "runs")[0]["reason"])
        run(campaign, self.results, "-j1")

    def test_a_limit_that_cut_the_preparation_short_leaves_no_mark_once_it_is_raised(self):
        (self.directory / "p.simpoints").write_text("1 0\n9 1\n")
        (self.directory / "p.weights").write_text("0.5 0\n0.5 1\n")
        benchmark = {"name": "b", "elf": str(guest("campaign/phases.c")), "args": ["100"], "regions": "p.simpoints",
                     "instructions": "4K", "warm": 0}
        self.launch([{**benchmark, "max_instructions": "20K"}], [{"name": "m"}], status=1)
        self.assertEqual(statuses(self.results), {("b", "m"): "instruction-limit"})
        self.launch([benchmark], [{"name": "m"}])
        whole = self.sim("--elf", benchmark["elf"], "--", "100")[1]
        self.assertEqual(int(rows(self.results, "runs")[0]["retired_instructions"]), whole["retired_instructions"])

    def test_after_a_move_the_replay_line_names_the_inputs_where_they_are(self):
        old, new = self.directory / "old", self.directory / "new"
        campaign = write_campaign(old, [{"name": "b", "elf": "program", "args": ["3"]}], [{"name": "m"}])
        shutil.copy(guest("campaign/unruly.c"), old / "program")
        run(campaign, old / "results", status=1)
        old.rename(new)
        self.assertIn("1 done already", run(new / campaign.name, new / "results", status=1).stderr)
        (shown,) = json.loads(microflow("status", new / "results", "--format", "json", status=1).stdout)
        words = shlex.split(shown["replay"])
        replayed = json.loads(microflow(*words[1:], status=1, cwd=self.directory).stdout)
        self.assertEqual(replayed["run_id"], result_of(new / "results/runs/b/m")["run_id"])


class Cost(CampaignCase):
    def test_the_disk_estimate_covers_what_stays_and_names_the_copies(self):
        (self.directory / "data").write_bytes(bytes(3 << 20))
        benchmarks = [{"name": "files", "elf": str(guest("campaign/unruly.c")), "files": ["data"], "trace": False},
                      {"name": "wrong-path", "elf": str(guest("cases/coin.c")), "start_pc": "roi_begin",
                       "instructions": "100K", "partition_events": "1M"}]
        campaign = write_campaign(self.directory, benchmarks, [{"name": "m"}], defaults=TRACED)
        planned = table("run", campaign, "--dry-run")
        self.assertIn("up to 3 MiB for copies", run(campaign, self.results).stderr)
        for row in planned:
            files = (self.results / "runs" / row["benchmark"]).rglob("*")
            self.assertLess(sum(path.stat().st_size for path in files if path.is_file()), row["disk_mib"] << 20)
