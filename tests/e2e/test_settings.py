"""Every machine setting does something."""
import re

from support import Case, guest, settings, table

# Small enough for a short program to strain everything.
BASE = ["l1i.size=1KiB", "l1i.ways=2", "l1d.size=2KiB", "l1d.ways=4", "l2.size=8KiB", "l2.ways=4", "llc.size=16KiB",
        "llc.ways=4", "dram.write_queue=8", "dram.banks=2"]
NEEDS = {"branch.bimodal_entries": ["branch.predictor=bimodal"], "branch.indirect_ways": ["branch.indirect_sets=8"],
         "ideal.from_pc": ["ideal.l1d=true", "ideal.to_pc=0x100000"], "ideal.to_pc": ["ideal.l1d=true"],
         "dram.trtp_ps": ["dram.tras_ps=1"]}
NAMES = {"predictor": ["bimodal", "tage", "tage-sc"], "ras_repair": ["none", "pointer"],
         "prefetcher": ["next-line", "stride"], "replacement": ["srrip"]}


def other_values(key, value, limits):
    last = key.split(".")[1]
    if key == "l1i.prefetcher":
        return ["next-line"]  # a fetch never strides from its own address
    if last in NAMES:
        return NAMES[last]
    if value == "false":
        return ["true"]
    if last.endswith("_pc"):
        return ["0x80000" if last == "from_pc" else "0x10"]
    if last in ("size", "latency", "link") or last.endswith("_ps") or key.startswith("latency.") or not value:
        return [4 * value or 1]
    return [re.search(r"\d+", limits)[0]]


class Settings(Case):
    def outcome(self, *changes):
        result = self.sim("--elf", guest("ooo/mixer.c"), *settings(*BASE, *changes), "--", 1, 100)[1]
        self.assertEqual((result["status"], result["verified"]), ("passed", True))
        return result["cycles"], result["tma"]

    def test_each_changes_the_result(self):
        rows, base = table("sim", "--list-settings", *settings(*BASE)), self.outcome()
        self.assertGreater(len(rows), 80)
        for row in rows:
            if re.search("vector|short_div", row["key"]):  # only x86 programs use these
                continue
            needs = NEEDS.get(row["key"], [])
            before = self.outcome(*needs) if needs else base
            for value in other_values(row["key"], row["value"], row["range"]):
                with self.subTest(row["key"], value=value):
                    self.assertNotEqual(self.outcome(*needs, f"{row['key']}={value}"), before)
