"""The software layer: a program's functions, loops, lines and iterations."""
from support import GUESTS, WINDOW, Case, call, guest, table

SWEEP = "long grid::sweep<20>(long volatile*, int)"


class SoftwareLayer(Case):
    def test_functions_loops_lines_and_iterations(self):
        run = self.sim("--elf", guest("ooo/nest.cc"), "--trace", *WINDOW)[0]
        line = next(number for number, text in enumerate((GUESTS / "ooo/nest.cc").read_text().splitlines(), 1)
                    if "the inner line" in text)
        top = table("analyze", run, "causes_by_line")[0]
        self.assertEqual((top["file"].rpartition("/")[2], top["line"], top["function"]), ("nest.cc", line, SWEEP))
        self.assertEqual(table("analyze", run, "causes_by_loop")[0]["depth"], 2)
        self.assertEqual(table("query", run, f"select sum(count) n from calls where callee = '{SWEEP}'"), [{"n": 2}])
        divisions = table("query", run, "select count(*) n, count(distinct iteration) different, max(iteration) last "
                          "from lifecycles where unit = 'div' and commit_cycle is not null")
        self.assertEqual(divisions, [{"n": 2 * 20 * 30, "different": 1200, "last": 1200}])

    def test_a_stripped_program_gives_the_same_causes(self):
        program, stripped = guest("cases/divide.c"), self.new_path("stripped")
        call("riscv64-linux-gnu-strip", program, "-o", stripped)
        named, bare = (table("analyze", self.sim("--elf", elf, "--trace", "--warmup", "20K", "--instructions", "20K")[0],
                             "causes_by_loop")[0] for elf in (program, stripped))
        self.assertEqual(named["function"], "divide")
        self.assertRegex(bare["function"], "^fn_")
        self.assertEqual({**bare, "function": "divide"}, named)
