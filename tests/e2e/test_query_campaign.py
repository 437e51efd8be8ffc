"""SQL over a campaign opens only the runs that it needs, and a run with regions is one run."""
import shutil

from campaigns import CampaignCase
from runs import module_names, result_of, sql_rows, sql_value
from support import guest, microflow, table


class RunFilters(CampaignCase):
    def setUp(self):
        super().setUp()
        window = {"elf": str(guest("cases/divide.c")), "start_pc": "roi_begin", "instructions": 500, "trace": True}
        self.launch([{"name": name, **window} for name in ("a1", "a2", "b")],
                    [{"name": "m", "machine": "small"}, {"name": "n", "machine": "small"}])

    def assert_needs_repair(self, sql):
        done = microflow("query", self.results, sql, status=1)
        self.assertRegex(done.stderr, "the run b/n .* resuming the campaign .* repairs it")
        self.assertEqual(done.stdout, "")

    def test_a_run_that_is_filtered_out_is_not_opened(self):
        """Whatever opens the run b/n fails."""
        filters = ["benchmark = 'a2'", "machine in ('m', 'x')", "benchmark like 'A_'", "benchmark glob 'a*'",
                   "benchmark != 'b'", "benchmark = 'b' and machine = 'm'", "benchmark = 'a1' or machine = 'm'"]
        tables = ["causes", "sites", "runs", "lifecycles", "events",
                  "symptoms join causes using (benchmark, machine, pc)"]
        counts = ", ".join(f"(select count(*) from {name} where {{0}})" for name in tables)
        expected = [sql_rows(self.results, "select " + counts.format(f"({test}) + 0")) for test in filters]
        [shard] = self.results.glob("runs/b/n/mfir/shard-*")
        for file in shard, shard.with_name("software.hdf5"):
            file.write_bytes(b"?" * file.stat().st_size)
        for test, rows in zip(filters, expected, strict=True):
            self.assertEqual(sql_rows(self.results, "select " + counts.format(test)), rows, test)
            self.assertNotIn(0, rows[0])
        self.assertGreater(sql_value(self.results, "select count(*) from symptoms join retired "
                                                   "using (benchmark, machine, pc) where machine = 'm'"), 0)
        self.assertEqual(len(table("query", self.results, "select * from events where machine = 'm' limit 2")), 2)
        for name in tables:
            self.assert_needs_repair(f"select count(*) from {name}")
        self.assertIn("no benchmark that the query read is 'A1'; did you mean 'a1'?",
                      microflow("query", self.results, "select * from tma where benchmark = 'A1'").stderr)

    def test_lost_mfir_is_an_error_that_names_the_run(self):
        mfir = self.results / "runs/b/n/mfir"
        for lose in next(mfir.glob("shard-*")).unlink, (mfir / "manifest.json").unlink, lambda: shutil.rmtree(mfir):
            lose()
            for name in "causes", "retired":
                self.assert_needs_repair(f"select count(*) from {name}")


class Regions(CampaignCase):
    def setUp(self):
        super().setUp()
        (self.directory / "p.simpoints").write_text("70 1\n10 0\n")
        (self.directory / "p.weights").write_text("0.25 0\n0.75 1\n")
        window = {"elf": str(guest("campaign/phases.c")), "warmup": "2K", "instructions": "10K", "trace": True}
        self.launch([{"name": "parts", "regions": "p.simpoints", **window}, {"name": "plain", **window}],
                    [{"name": "m", "machine": "small"}])
        self.whole, self.plain = self.results / "runs/parts/m", self.results / "runs/plain/m"
        self.parts = [self.whole / "regions" / number for number in "12"]

    def warnings(self, sql, run=None):
        lines = microflow("query", run or self.whole, sql).stderr.splitlines()
        return "\n".join(line for line in lines if "warning" in line)

    def test_a_module_is_the_weighted_whole_or_one_region(self):
        for name in module_names(self.whole):
            rows, printed = table("query", self.whole, f"select * from {name}"), table("analyze", self.whole, name)
            self.assertEqual([{key: row[key] for key in printed[0]} for row in rows], printed, name)
        self.assertIn("note: the whole run", microflow("query", self.whole, "select * from causes").stderr)
        sql = "select benchmark, sum(c.cycles), r.cycles from causes c join runs r using (benchmark) group by 1"
        self.assertEqual(sql_rows(self.results, sql),
                         [(run.parent.name, *[result_of(run)["cycles"]] * 2) for run in (self.whole, self.plain)])
        for sql in "select * from causes", "select * from retired limit 9", "select * from sites":
            self.assertEqual(table("query", self.whole, sql, "--region", 2), table("query", self.parts[1], sql))
        for run, region, words in (self.whole, 3, "1 to 2"), (self.plain, 1, "not a run"), (self.results, 1, "one run"):
            done = microflow("query", run, "select * from tma", "--region", region, status=2)
            self.assertIn(words, done.stderr)

    def test_a_relation_has_every_region_with_its_weight(self):
        (_, first), (_, second) = weights = sql_rows(self.whole, "select region, weight from regions")
        self.assertAlmostEqual(second / first, 3)
        loads = "select count(*) from lifecycles where unit = 'load'"
        self.assertEqual(sql_rows(self.whole, loads.replace("count", "region, weight, count") + " group by 1"),
                         [(*weight, sql_value(part, loads)) for weight, part in zip(weights, self.parts, strict=True)])
        result = result_of(self.whole)
        self.assertAlmostEqual(sql_value(self.whole, "select sum(weight * cycles) from regions"), result["cycles"],
                               delta=1)
        self.assertAlmostEqual(sql_value(self.whole, "select sum(weight) from lifecycles where commit_cycle"),
                               result["retired_instructions"], delta=1)
        self.assertEqual(list(table("query", self.whole, "select * from stalls limit 1")[0])[-2:], ["region", "weight"])
        self.assertNotIn("region", table("query", self.plain, "select * from stalls limit 1")[0])
        self.assertEqual(sql_rows(self.plain, "select distinct region, weight from stalls"), [(1, 1)])

    def test_the_code_of_all_regions_is_listed_once(self):
        self.assertEqual([pc for pc, in sql_rows(self.whole, "select +pc from sites")],
                         sorted({pc for part in self.parts for pc, in sql_rows(part, "select +pc from sites")}))
        sql = ("select count(*), sum(s.pc = l.pc) from retired l join edges e on e.dst = l.seq and "
               "e.region = l.region and e.kind = 'attribution' join sites s on s.id = e.src")
        self.assertEqual(sql_rows(self.whole, sql), [(sql_value(self.whole, "select count(*) from retired"),) * 2])

    def test_regions_are_not_mixed_in_silence(self):
        join = "select count(*) from requests join lifecycles using ({}seq)"
        self.assertEqual(sql_value(self.whole, join.format("region, ")),
                         sum(sql_value(part, join.format("")) for part in self.parts))
        self.assertIn("join on the column region too", microflow("query", self.whole, join.format(""), status=2).stderr)
        for run in self.whole, self.results:
            self.assertIn("use the column weight", self.warnings("select avg(memory) from lifecycles", run))
        self.assertIn("retired.seq counts within one region", self.warnings("select max(seq) from retired"))
        self.assertIn("seq counts within one", self.warnings("select * from requests join retired using (seq) limit 1"))
        for sql in ["select * from requests join retired using (region, seq) limit 1",
                    "select sum(weight * memory) from lifecycles", "select max(memory) from lifecycles",
                    "select count(distinct seq) from retired where region = 2", "select sum(cycles) from causes"]:
            self.assertEqual(self.warnings(sql), "", sql)
        self.assertEqual(self.warnings("select count(seq) from retired where benchmark = 'plain'", self.results), "")

    def test_happens_before_stays_within_a_region(self):
        sql = """select happens_before({}a.id, b.id) from chain c
                 join events a using ({}region, seq) join events b using ({}region, seq)
                 where hop = 0 and a.type = 'fetch' and b.type = 'commit'"""
        keys = "benchmark, machine, "
        self.assertEqual(sql_rows(self.whole, sql.format("region, ", "", "")), [(1,)])
        self.assertEqual(sql_rows(self.results, sql.format(keys + "region, ", keys, keys)), [(1,), (1,)])
        self.assertIn("(region, A, B)", microflow("query", self.whole, sql.format("", "", ""), status=2).stderr)
