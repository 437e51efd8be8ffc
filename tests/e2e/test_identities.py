"""What must hold exactly for any program on any machine, on seeded random ones. A longer search: MICROFLOW_SEEDS=200."""
import json
import random

import numpy as np
from mfir import columns
from runs import cycles_by, module_names
from support import WINDOW, Case, guest, microflow, seed_count, settings, table

SEEDS = seed_count(8)
CHOICES = {
    "core.width": [1, 2, 3, 8], "core.rob": [1, 7, 40, 2000], "core.iq": [1, 6, 30], "core.lq": [1, 9],
    "core.sq": [1, 5], "core.int_registers": [33, 50], "core.fp_registers": [34], "core.store_sets": [0, 4],
    "fetch.queue": [1, 9], "fetch.ftq": [0, 1], "fetch.throttle": [1, 3], "fetch.redirect": [1, 9],
    "branch.predictor": ["bimodal"], "branch.btb": [4, 64], "branch.ras": [2], "branch.ras_repair": ["none"],
    "units.alu": [1, 2], "units.mul": [1], "units.fp_mul": [1], "units.load": [1], "units.store": [1],
    "latency.alu": [2], "latency.forward": [1, 9], "l1i.size": ["1KiB"], "l1i.latency": [1], "l1i.mshrs": [1],
    "l1i.prefetcher": ["next-line"], "l1d.size": ["2KiB"], "l1d.latency": [1, 9], "l1d.mshrs": [1, 3],
    "l1d.prefetcher": ["stride", "next-line"], "l2.size": ["8KiB"], "l2.mshrs": [2], "l2.prefetcher": ["stride"],
    "llc.size": ["16KiB"], "dram.read_queue": [2], "dram.write_queue": [4], "ideal.branch": ["true"],
    "ideal.l1i": ["true"], "ideal.l1d": ["true"],
}


def random_options(seed):
    pick = random.Random(seed)
    machine = [f"{key}={pick.choice(values)}" for key, values in CHOICES.items() if pick.random() < 0.2]
    window = pick.choice([[], WINDOW, ["--warmup", pick.randrange(1, 20000), "--instructions", pick.randrange(1, 20000)]])
    return ["--elf", guest("ooo/mixer.c"), *settings(*machine), *window], ["--", seed, 200]


class Identities(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.runs = []
        for seed in range(SEEDS):
            options, arguments = random_options(seed)
            cls.runs.append((seed, *cls.sim(*options, "--trace", *arguments)))

    def each(self, check):
        for seed, run, result in self.runs:
            with self.subTest(seed=seed, options=" ".join(map(str, random_options(seed)[0]))):
                check(seed, run, result)

    def test_tracing_changes_nothing_and_the_invariants_hold(self):
        def check(seed, run, result):
            options, arguments = random_options(seed)
            plain = self.sim(*options, *arguments)[1]
            for key in ("cycles", "tma", "observations", "processed_events"):
                self.assertEqual(plain[key], result[key])
            microflow("check", run)
        self.each(check)

    def test_slots_add_up_at_every_level(self):
        def check(_, run, result):
            slots = {row["node"]: row["slots"] for row in table("analyze", run, "tma")}
            self.assertEqual({node: count for node, count in slots.items() if "/" not in node}, result["tma"])
            self.assertEqual(sum(result["tma"].values()), result["machine"]["core.width"] * result["cycles"])
            for parent in {node.rpartition("/")[0] for node in slots if "/" in node}:
                self.assertEqual(sum(slots[node] for node in slots if node.rpartition("/")[0] == parent), slots[parent])
            for module in ("tma_by_pc", "tma_by_function"):
                rows = table("analyze", run, module)
                for bucket, count in result["tma"].items():
                    self.assertEqual(sum(row[bucket.replace("-", "_")] for row in rows), count)
        self.each(check)

    def test_symptoms_are_the_sums_of_the_stored_phases(self):
        def check(_, run, result):
            rows = table("analyze", run, "symptoms")
            edge, *stages = columns(run, "retired", "edge dispatch_cycle issue_cycle writeback_cycle commit_cycle")
            queued, executing, draining = np.diff(np.array(stages)[:, edge != 1], axis=0).sum(axis=1)
            count = result["retired_instructions"]
            found = {key: sum(row[key] for row in rows) for key in ("instances", "iq_wait", "memory", "execute", "rob_drain")}
            self.assertEqual((found["instances"], found["iq_wait"], found["memory"] + found["execute"], found["rob_drain"]),
                             (count, queued - count, executing, draining - 2 * count))
            self.assertTrue(all(row["total"] == row["iq_wait"] + row["memory"] + row["rob_drain"] for row in rows))
        self.each(check)

    def test_causes_and_cycle_stacks_sum_to_the_cycles(self):
        def check(_, run, result):
            for module in ("causes", "causes_by_line", "causes_by_loop", "causes_by_function"):
                causes = cycles_by(table("analyze", run, module), "cause")
                self.assertEqual(sum(causes.values()), result["cycles"])
                self.assertNotIn("unknown", causes)
            stacks = cycles_by(table("analyze", run, "pics"), "anchor")
            self.assertEqual((stacks["commit"], stacks["dispatch"]), (result["cycles"],) * 2)
        self.each(check)

    def test_a_difference_sums_to_the_change_in_cycles(self):
        def check(seed, run, result):
            _, other, other_result = self.runs[seed - 1]
            self.assertEqual(sum(row["change"] for row in table("diff", other, run)), result["cycles"] - other_result["cycles"])
        self.each(check)

    def test_replay_with_no_change_gives_the_cycles(self):
        def check(_, run, result):
            done = microflow("whatif", run, "--format", "json")
            self.assertEqual(done.stderr, "")  # it warns if the baseline differs
            self.assertEqual(json.loads(done.stdout)[0]["predicted_cycles"], result["cycles"])
        self.each(check)

    def test_no_table_depends_on_the_partitions(self):
        def check(seed, run, _):
            if seed % 4:
                return
            options, arguments = random_options(seed)
            cut = self.sim(*options, "--trace", "--partition-events", 1009 + 997 * seed, *arguments)[0]
            for module in module_names(run):
                self.assertEqual(table("analyze", cut, module), table("analyze", run, module), module)
            self.assertGreater(len(list(cut.glob("mfir/*.h5"))), len(list(run.glob("mfir/*.h5"))))
        self.each(check)
