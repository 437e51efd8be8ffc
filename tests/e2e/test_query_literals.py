"""SQL: a quoted address or a wrong word never matches nothing in silence, and temporary files have a limit."""
import os

from runs import sql_value
from support import Case, microflow, table


class OneRun(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_, _ = cls.trace_case("gather", 2000, "--machine", "small")
        cls.pc = sql_value(cls.run_, "select pc from symptoms where rank = 1")

    def query(self, sql, *options, **keywords):
        return microflow("query", self.run_, sql, "--format", "csv", *options, **keywords)

    def test_an_address_in_quotes_is_that_address(self):
        count = "select count(*) from "
        for sql in [count + "lifecycles where pc = @", count + "lifecycles l where @ = l.pc",
                    count + 'lifecycles where "pc" in (1, @, 2)', count + "lifecycles where pc not in (@)",
                    count + "lifecycles where pc <> @ /* it's */", count + "lifecycles where pc is not @",
                    count + "retired where pc between @ and @", count + "retired where pc < @",
                    count + "symptoms where pc = @", count + "(select pc as p from retired) where p = @",
                    count + "sites s left join lifecycles l on l.pc = s.pc and s.pc = @ where l.seq",
                    count + "(select 1 from retired group by seq having max(pc) = @)",
                    "select sum(pc = @) as n from retired", "select sum(case pc when @ then 1 end) as n from retired"]:
            with self.subTest(sql):
                quoted = self.query(sql.replace("@", f"'{self.pc}'"))
                self.assertEqual(quoted.stdout, self.query(sql.replace("@", str(int(self.pc, 16)))).stdout)
                self.assertGreater(int(quoted.stdout.split()[1]), 0)
                self.assertEqual(quoted.stderr, "")
        self.assertEqual(list(table("query", self.run_, "select sum(pc = '0x1') from sites")[0]), ["sum(pc = '0x1')"])

    def test_text_that_cannot_be_taken_for_an_address_is_refused(self):
        for sql, words in [("with t(a) as (values (@)) select seq from t join retired on pc = a", "without the quotes"),
                           ("select seq from retired where pc + 4 = @", "without the quotes"),
                           ("select seq from retired where pc = 'main'", "pc is an address"),
                           ("select seq from retired where pc like '0x1%'", "never matches"),
                           ("select seq from retired where pc = '0x' || '10'", "compared with the text '0x10'")]:
            done = self.query(sql.replace("@", f"'{self.pc}'"), status=2)
            self.assertIn(words, done.stderr, sql)
            self.assertEqual(done.stdout, "")
        self.assertIn("is text", self.query(f"select seq from retired where abs(pc) = '{self.pc}'").stderr)

    def test_an_address_that_is_meant_as_text_stays_text(self):
        for sql in ["select count(*) from sites where printf('0x%x', pc) = @",
                    "select count(*) from (select printf('0x%x', pc) as pc from sites) where pc = @",
                    "select count(*) from sites where pc = " + f"'{int(self.pc, 16)}'",
                    "select length(@) = " + str(len(self.pc))]:
            done = self.query(sql.replace("@", f"'{self.pc}'"))
            self.assertEqual((done.stdout.split("\n")[1], done.stderr), ("1", ""), sql)

    def test_a_word_that_the_column_does_not_hold_is_named(self):
        for sql, words in [("requests where cache = 'LLC'", "'LLC'; did you mean 'llc'?"),
                           ("requests where cache in ('l2', 'l3')", "no cache that the query read is 'l3'"),
                           ("requests where cache != 'Dram'", "did you mean 'dram'?"),
                           ("events where type = 'comit'", "did you mean 'commit'?"),
                           ("tenancies where kind = 'L1D.mshr'", "did you mean 'l1d.mshr'?"),
                           ("flows f join requests r on r.flow = f.id where f.kind = 'load' and r.kind != ''",
                            "is 'load'"),
                           ("lifecycles where function = 'no''such'", "is 'no'such'"),
                           ("tma where node = 'Backend'", "did you mean 'backend'?"),
                           ("columns where relation = 'Edges'", "did you mean 'edges'?"),
                           ("requests join (select 'LLC' as c) on cache = c", "did you mean 'llc'?"),
                           ("lifecycles where wrong_path = 'true'", "wrong_path is a number")]:
            self.assertIn(words, self.query(f"select count(*) from {sql}").stderr, sql)

    def test_a_sound_word_gives_no_warning(self):
        function = sql_value(self.run_, "select function from symptoms where rank = 1")
        for sql in ["select count(*) from lifecycles where unit = 'fp-sqrt' or unit = 'LOAD' collate nocase",
                    "select 'LLC', count(*) from requests where cache = 'llc'",
                    "select case cache when 'l2' then 'L2' else 'other' end from requests",
                    "select count(*) from requests where upper(cache) = 'LLC' or cache like 'L%' or cache < 'k'",
                    f"select count(*) from lifecycles where function = '{function}' -- cache = 'LLC'",
                    "select count(*) from edges where kind = 'order' and via = 'rob-head'"]:
            self.assertEqual(self.query(sql).stderr, "", sql)

    def test_a_statement_keeps_its_own_region_and_weight(self):
        self.assertEqual(self.query("select seq % 2 as region, 5 as weight from retired where weight = 5 "
                                    "group by region").stdout.split(), ["region,weight", "0,5", "1,5"])

    def test_temporary_files_have_a_limit_and_leave_nothing(self):
        """Each row takes 10,000 bytes, and 32 MiB stay in memory."""
        rows = "with recursive n(i) as (select 1 union all select i + 1 from n limit {}) "
        sort = rows + "select max(length(b)) from (select zeroblob(10000) as b from n order by -i limit -1 offset 1)"
        distinct = rows + "select count(distinct printf('%10000d', i)) from n"
        temporary = self.new_directory()
        environment = {**os.environ, "TMPDIR": str(temporary), "SQLITE_TMPDIR": str(temporary)}
        for sql in sort.format(-1), distinct.format(-1), rows.format(-1) + "select zeroblob(10000) from n order by -i":
            done = self.query(sql, "--max-temp-mib", 8, status=2, env=environment)
            self.assertIn("more than 8 MiB of temporary files", done.stderr)
            self.assertIn("--max-temp-mib", done.stderr)
        self.query(sort.format(5000), "--max-temp-mib", 8, status=2, env=environment)
        self.assertEqual(self.query(sort.format(5000), env=environment).stdout.split()[1], "10000")
        self.assertEqual(list(temporary.iterdir()), [])
