"""SQL: the views agree with the simulator, the modules and each other, and push-down changes no answer."""
import json
import random
import re
import shutil
from collections import defaultdict

from campaigns import CampaignCase
from runs import assert_chain_follows_edges, module_names, sql_rows, sql_value
from support import ROOT, Case, guest, microflow, settings, table


def recipes(for_campaigns):
    """Of the cookbook in docs/sql.md."""
    found = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.S)
    return [sql for sql in found if ("benchmark" in sql) == for_campaigns]


class Views(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.coin, cls.result = cls.trace_case("coin", 4000, "--machine", "small")
        cls.gather, _ = cls.trace_case("gather", 2000, "--machine", "small", *settings("l1d.mshrs=3"))
        cls.sort, _ = cls.trace_case("sort", 6000, "--machine", "small")
        cls.in_order, _ = cls.sim("--core", "advanced", "--program", 7, "--trace")

    def test_lifecycles_are_the_simulators_own_counts(self):
        counted = sql_rows(self.coin, "select count(*), sum(unit = 'load'), sum(mispredict not in ('none')) from lifecycles "
                                      "where commit_cycle is not null")
        seen = self.result["observations"]
        self.assertEqual(counted, [(self.result["retired_instructions"], seen["loads"], seen["mispredicts"])])
        self.assertEqual(sql_value(self.coin, "select cycles from runs"), self.result["cycles"])
        self.assertEqual(sum(sql_value(self.coin, f"select count(*) from {name}") for name in ("lifecycles", "edge_lifecycles")),
                         sql_value(self.coin, "select count(*) from flows where kind = 'instruction'"))

    def test_sql_can_redo_the_symptoms_and_top_down_modules(self):
        self.assertEqual(sql_rows(self.coin, "select pc, count(*), sum(iq_wait), sum(memory), sum(rob_drain) from lifecycles "
                                             "where commit_cycle is not null group by pc order by pc"),
                         sql_rows(self.coin, "select pc, instances, iq_wait, memory, rob_drain from symptoms order by pc"))
        self.assertEqual(sql_value(self.coin, "select sum(slots) from stalls where reason like 'frontend/%'"),
                         self.result["tma"]["frontend"])

    def test_every_table_can_be_read_and_every_module_is_as_analyze_prints_it(self):
        modules = module_names(self.sort)
        listed = defaultdict(list)
        for relation, name in sql_rows(self.sort, "select relation, name from columns where meaning != 'another name for id'"):
            listed[relation].append(name)
        promised = "events flows edges lifecycles edge_lifecycles stalls resources tenancies functions calls blocks loops sites"
        self.assertLessEqual({*modules, *promised.split()}, set(listed))
        for relation, names in listed.items():
            with self.subTest(relation):
                if relation in modules:
                    self.assertEqual(table("query", self.sort, f"select * from {relation}"),
                                     table("analyze", self.sort, relation))
                else:
                    text = microflow("query", self.sort, f"select * from {relation} limit 9", "--format", "csv").stdout
                    self.assertEqual(text.splitlines()[0].split(","), names)

    def test_each_hop_of_a_chain_is_an_edge(self):
        generator, hops = random.Random(3), 0
        for run in self.coin, self.gather, self.sort, self.in_order:
            seqs = sql_rows(run, "select worst_seq from symptoms limit 8")
            seqs += generator.choices(sql_rows(run, "select seq from lifecycles where issue_cycle is not null"), k=25)
            wanted = {(hop["src"], hop["dst"]) for seq, in seqs for hop in table("analyze", run, "chain", "--seq", seq)}
            values = ", ".join(map(str, wanted))
            self.assertEqual(sql_rows(run, f"with hop(src, dst) as (values {values}) select * from hop where not exists "
                                           "(select 1 from edges e where e.src = hop.src and e.dst = hop.dst)"), [])
            assert_chain_follows_edges(run)
            hops += len(wanted)
        self.assertGreater(hops, 150)

    def test_edges_have_every_kind_and_join_their_flows_events_forward_in_time(self):
        self.assertEqual({kind for kind, in sql_rows(self.sort, "select distinct kind from edges")},
                         set("flow spawn register memory resource order squash evict attribution".split()))
        for run in self.sort, self.in_order:
            self.assertEqual(sql_rows(run, """
                select via, count(*) from edges e left join events a on a.id = src_event left join events b on b.id = dst_event
                where a.cycle > b.cycle or b.cycle is not e.cycle or (src_event is null) != (a.id is null)
                   or (src != a.flow and src is not a.resource)
                   or (dst != b.flow and dst is not b.resource and via != 'victim') or inferred group by 1"""), [])

    def test_a_pushed_constraint_selects_what_an_unpushed_one_does(self):
        """A unary plus hides a column from SQLite's planner."""
        generator = random.Random(5)
        columns = {"events": "id cycle type flow resource seq level", "flows": "id kind parent start_cycle end_cycle",
                   "edges": "src dst kind via cycle dst_event", "lifecycles": "seq pc unit issue_cycle producer1",
                   "tenancies": "resource flow kind end_cycle", "resources": "id owner kind"}
        run, _ = self.trace_case("sort", 1500, "--machine", "small", "--partition-events", 900)
        for relation, names in columns.items():
            names = names.split()
            samples = sql_rows(run, f"select {', '.join('+' + name for name in names)} from {relation}")
            tests = []
            for _ in range(40):
                sample = generator.choice(samples)
                terms = [(names[i], generator.choice(["=", "=", "=", "<", "<=", ">", ">="]),
                          "null" if sample[i] is None else repr(sample[i]))
                         for i in generator.sample(range(len(names)), generator.randint(1, 2))]
                joint = generator.choice([" and ", " and ", " or "])
                tests.append([joint.join(f"{plus}{name} {op} {value}" for name, op, value in terms) for plus in ("", "+")])
            with self.subTest(relation):
                pushed = sql_value(run, "select json_array(" + ", ".join(f"(select count(*) from {relation} where {test})"
                                                                         for test, _ in tests) + ")")
                plain = sql_value(run, "select json_array(" + ", ".join(f"count(*) filter (where {test})" for _, test in tests)
                                  + f") from {relation}")
                self.assertEqual(list(zip(tests, json.loads(pushed))), list(zip(tests, json.loads(plain))))
                self.assertGreater(sum(map(bool, json.loads(plain))), 20)

    def test_values_of_other_types_compare_as_sqlite_says(self):
        seq = sql_value(self.coin, "select min(seq) from lifecycles")
        for test, count in [(f"seq = '{seq}'", 1), (f"seq = {seq}.0", 1), (f"seq < {seq}.5", 1), ("seq = null", 0),
                            ("seq = 'x'", 0), ("seq > 9223372036854775807", 0), ("seq < -9223372036854775808", 0),
                            (f"seq in ({seq}, {seq + 1}, {seq})", 2), ("unit = 3", 0)]:
            self.assertEqual(sql_value(self.coin, f"select count(*) from lifecycles where {test}"), count, test)
        self.assertEqual(sql_value(self.coin, "select count(*) from lifecycles where unit = 'LOAD' collate nocase"),
                         sql_value(self.coin, "select count(*) from lifecycles where unit = 'load'"))

    def test_an_indexed_join_matches_counting(self):
        self.assertEqual(sql_value(self.gather, "select count(*) from tenancies a join tenancies b using (flow)"),
                         sql_value(self.gather, "select sum(n * n) from (select count(flow) n from tenancies group by +flow)"))

    def test_no_more_mshrs_are_held_than_the_machine_has(self):
        self.assertEqual(sql_value(self.gather, """
            select max((select count(*) from resources b where b.kind = 'l1d.mshr' and b.start_cycle <= a.start_cycle
                        and b.end_cycle > a.start_cycle)) from resources a where a.kind = 'l1d.mshr'"""), 3)

    def test_happens_before_is_reachability_along_edges(self):
        start = sql_value(self.sort, "select start_cycle + cycles / 2 from runs")
        window = f"cycle between {start} and {start + 150}"
        successors = defaultdict(set)
        for source, target in sql_rows(self.sort, f"select src_event, dst_event from edges where {window}"):
            successors[source].add(target)
        events = [event for event, in sql_rows(self.sort, f"select id from events where {window}")]
        generator, expected = random.Random(7), []
        for first in generator.choices(events, k=30):
            reached, frontier = set(), {first}
            while frontier:
                frontier = {target for event in frontier for target in successors[event]} - reached
                reached |= frontier
            expected += [(first, second, int(second in reached)) for second in generator.choices(events, k=10) + [first]]
        pairs = ", ".join(str(row[:2]) for row in expected)
        self.assertEqual(sql_rows(self.sort, f"with p(a, b) as (values {pairs}) select a, b, happens_before(a, b) from p"),
                         expected)
        self.assertTrue(20 < sum(row[2] for row in expected) < 300)

    def test_partitions_are_invisible(self):
        cut, _ = self.trace_case("sort", 6000, "--machine", "small", "--partition-events", 1500)
        for relation in "events", "flows", "edges", "lifecycles", "resources":
            whole, parts = (microflow("query", run, f"select * from {relation}", "--format", "csv").stdout
                            for run in (self.sort, cut))
            self.assertTrue(whole == parts and whole.count("\n") > 100, relation)

    def test_a_long_result_is_one_table(self):
        for count in 32768, 32769:
            sql = f"with recursive n(i) as (select 1 union all select i + 1 from n limit {count}) select i from n"
            self.assertEqual(sql_rows(self.sort, sql), [(i + 1,) for i in range(count)])
            self.assertEqual(microflow("query", self.sort, sql, "--format", "csv").stdout.split(),
                             ["i", *(str(i + 1) for i in range(count))])
            for form, other_lines in ("table", 1), ("markdown", 2), ("latex", 6):
                lines = microflow("query", self.sort, sql, "--format", form).stdout.splitlines()
                self.assertEqual(len(lines), count + other_lines, form)
                self.assertEqual([line.strip(" |\\") for line in lines].count("i"), 1, form)

    def test_a_long_result_keeps_its_columns_aligned(self):
        sql = "with recursive n(i) as (select 32770 union all select i - 1 from n limit 32770) select i, 1 from n"
        self.assertEqual({len(line) for line in microflow("query", self.sort, sql).stdout.splitlines()}, {8})

    def test_the_cookbook_runs(self):
        cookbook = recipes(for_campaigns=False)
        self.assertGreater(len(cookbook), 5)
        for sql in cookbook:
            self.assertTrue(table("query", self.gather, sql) + table("query", self.coin, sql), sql)
        outlived = next(sql for sql in cookbook if "outlived" in sql)
        self.assertEqual(sum(row["tenants"] for row in table("query", self.gather, outlived)),
                         sql_value(self.gather, "select sum(holders) from holders where hop = "
                                                "(select min(hop) from chain where resource = 'l1d.mshr')"))

    def test_bad_queries_are_named_and_change_nothing(self):
        target = self.new_path("other.db")
        for sql, words in [("select * from lifecycle", "did you mean 'lifecycles'"), ("selec 1", "syntax error"),
                           ("select pcc from lifecycles", "no such column: pcc, at character 8"),
                           ('select "pcc" from lifecycles', "no such column"), ("", "empty"),
                           ("select 1; select 2", "one statement"), ("delete from tma", "read-only"),
                           ("update lifecycles set pc = 1", "read-only"), ("create table t (a)", "read-only"),
                           (f"attach '{target}' as other", "read-only"), (f"vacuum into '{target}'", "read-only"),
                           ("select * from elsewhere.tma", "no table"),
                           ("select happens_before(1, 'x')", "is not the id of an event")]:
            done = microflow("query", self.sort, sql, status=2)
            self.assertIn(words, done.stderr, sql)
            self.assertEqual(done.stdout, "")
        self.assertFalse(target.exists())

    def test_a_file_of_sql_may_come_from_any_editor(self):
        file = self.new_file("question.sql", b"\xef\xbb\xbf-- why\r\nselect 1 as a, 2 as a;\r\n-- end\r\n")
        self.assertEqual(table("query", self.sort, "--file", file), [{"a": 1, "a:1": 2}])

    def test_a_damaged_shard_is_an_error_and_no_number(self):
        microflow("compile", self.sort)
        run = shutil.copytree(self.sort, self.new_path())
        shard = next(run.glob("mfir/shard-*.h5"))
        data = bytearray(shard.read_bytes())
        data[len(data) // 2] ^= 1
        shard.write_bytes(data)
        done = microflow("query", run, "select count(*) from lifecycles", status=1)
        self.assertIn(shard.name, done.stderr)
        self.assertEqual(done.stdout, "")


class Campaigns(CampaignCase):
    def test_a_campaign_is_the_union_of_its_good_runs(self):
        results, window = self.results, {"start_pc": "roi_begin", "instructions": 2000}
        self.launch([{"name": "sort", "elf": str(guest("cases/sort.c")), **window},
                     {"name": "divide", "elf": str(guest("cases/divide.c")), **window},
                     {"name": "lost", "elf": str(guest("cases/divide.c")), "max_cycles": 100}],
                    [{"name": "m", "machine": "small", "set": {"core.width": [1, 2, 3]}}],
                    defaults={"trace": True}, status=1)
        runs = [(benchmark, f"m+core.width={width}") for benchmark in ("divide", "sort") for width in (1, 2, 3)]
        sql = "select {}count(*), sum(f.end_cycle - e.cycle) from events e join flows f using ({}flow) where type = 'issue'"
        self.assertEqual(sql_rows(results, sql.format(*["benchmark, machine, "] * 2) + " group by 1, 2"),
                         [(*run, *sql_rows(results.joinpath("runs", *run), sql.format("", ""))[0]) for run in runs])
        self.assertEqual(sql_rows(results, "select machine, width from runs where benchmark = 'sort'"),
                         [(f"m+core.width={width}", width) for width in (1, 2, 3)])
        self.assertEqual(sql_rows(results, """
            select happens_before(benchmark, machine, a.id, b.id), happens_before(benchmark, machine, b.id, a.id)
            from chain c join events a using (benchmark, machine, seq) join events b using (benchmark, machine, seq)
            where hop = 0 and a.type = 'fetch' and b.type = 'commit'"""), [(1, 0)] * 6)
        self.assertIn("lost/m+core.width=1 is left out", microflow("query", results, "select 1").stderr)
        self.assertEqual({len(sql_rows(results, sql)) for sql in recipes(for_campaigns=True)}, {len(runs)})
