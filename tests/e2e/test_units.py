"""Sizes, times and frequencies are read as people write them, wherever they are given."""
import json
import re

from campaigns import run, write_campaign
from support import Case, microflow, settings, table

KERNEL = ["--workload", "stream", "--iterations", 2]
ONE = {"benchmarks": [{"name": "a", "workload": "crc32", "iterations": 1}], "machines": [{"name": "m"}]}


class Units(Case):
    def test_a_cache_of_64k_is_the_cache_of_65536_bytes(self):
        results = [self.sim(*KERNEL, "--machine", "small", *settings(f"l1d.size={size}"))[1]
                   for size in ("65536", "64K", "64KB", "64KiB")]
        self.assertEqual({result["machine"]["l1d.size"] for result in results}, {65536})
        self.assertEqual(len({result["run_id"] for result in results}), 1)

    def test_a_budget_takes_times_and_sizes_and_a_sweep_takes_units(self):
        budget = {"max_cycles": "1M", "timeout_seconds": "10m", "allocation_limit_mib": "2G", "max_output_mib": "100M"}
        machines = [{"name": "m", "set": {"l2.size": ["256K", "1M"], "core.frequency_mhz": "3GHz"}}]
        results = self.new_path()
        run(write_campaign(self.new_path(), ONE["benchmarks"], machines, budget=budget), results, "-j1")
        for name, size in ("256K", 256 << 10), ("1M", 1 << 20):
            directory = results / "runs" / "a" / f"m+l2.size={name}"
            machine = json.loads((directory / "result.json").read_text())["machine"]
            self.assertEqual((machine["l2.size"], machine["core.frequency_mhz"]), (size, 3000))
            self.assertEqual(json.loads((directory / "run.json").read_text())["budget"],
                             {"max_cycles": 10**6, "timeout_seconds": 600, "allocation_limit_mib": 2048,
                              "max_output_mib": 100})

    def test_whatif_reads_settings_as_sim_does(self):
        traced, _ = self.sim(*KERNEL, "--trace")
        bare, named = (table("whatif", traced, "--set", f"dram.controller_ps={time}")[0] for time in ("5000", "5ns"))
        self.assertEqual(named["predicted_cycles"], bare["predicted_cycles"])

    def test_an_ambiguous_value_is_refused_with_its_place_and_a_remedy(self):
        for key, value, words in (("timeout_seconds", "10M", "ambiguous"), ("timeout_seconds", "1:30", "H:MM:SS"),
                                  ("max_output_mib", "64K", "not a whole number of MiB")):
            budget = {"max_cycles": 9, "timeout_seconds": 9, key: value}
            campaign = write_campaign(self.new_path(), **ONE, budget=budget)
            message = run(campaign, self.new_path(), status=2).stderr
            self.assertRegex(message, rf"study\.json:\d+: .*{key}.*'{value}'.*{words}")
        self.assert_refused("64 is not from 128 to 1073741824 MiB", *KERNEL, "--allocation-limit-mib", "64")

    def test_help_and_the_list_of_settings_give_the_units(self):
        text = " ".join(microflow("sim", "--help").stdout.split())
        self.assertRegex(text, r"--max-output-mib SIZE [^-]*512 \(MiB\), 512M or 2G")
        ranges = {row["key"]: row["range"] for row in table("sim", "--list-settings")}
        for key, unit in ("l2.size", "bytes"), ("dram.tcl_ps", "ps"), ("core.frequency_mhz", "MHz"):
            self.assertTrue(ranges[key].endswith(f" {unit}"), ranges[key])

    def test_the_schema_allows_each_key_its_own_suffixes(self):
        keys = json.loads(microflow("schema").stdout)["$defs"]["options"]["properties"]
        for key, good, bad in (("timeout_seconds", ["90", "10m", "1h30m", "1-2:00:00"], ["2GiB", "soon"]),
                               ("max_output_mib", ["512", "512M", "2 gib"], ["10min", "1:30:00"]),
                               ("skip", ["2_000", "2M", "2e6", "0xff", "64KiB"], ["2MB", "3h"])):
            self.assertEqual([text for text in good + bad if re.search(keys[key]["pattern"], text)], good)
