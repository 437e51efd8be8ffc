"""Functions, lines, loops and callers from the x86-64 and AArch64 programs that another simulator runs. The assembler's
symbols say where each instruction is, and the log is written from those."""
import re
import shutil
import struct

from host import require_recorder
from logs import gem5, record
from runs import sql_rows
from stand_in import disguise
from support import GUESTS, WINDOW, Case, call, microflow, require, table

# _start calls `spin`, which is a loop. Each instruction has a label and a line of its own.
SOURCES = {
    "x86_64": ["mov $9, %ecx", "call spin", "hlt", "imul %rax, %rax", "dec %ecx", "jnz spin", "ret"],
    "aarch64": ["mov w1, #9", "bl spin", "brk #0", "mul x0, x0, x0", "sub w1, w1, #1", "cbnz w1, spin", "ret"],
}
PATH = [0, 1, *[3, 4, 5] * 9, 6, 2]
FIRST_LINE = 4


def source_of(instructions):
    lines = [f"{({0: '_start: ', 3: 'spin: '}).get(i, '')}at{i}: {text}" for i, text in enumerate(instructions)]
    return "\n".join([".globl _start", ".type _start, %function", ".type spin, %function", *lines,
                      ".size _start, spin - _start", ".size spin, . - spin", ""])


class Programs(Case):
    def build(self, architecture, *flags):
        require("clang", "ld.lld")
        return self.executable("spin.s", source_of(SOURCES[architecture]), "clang",
                               f"--target={architecture}-linux-gnu",
                               "-fuse-ld=lld", "-g", "-nostdlib", *(flags or ["-static"]))

    def log(self, architecture, program, bias=0):
        symbols = [line.split() for line in call("readelf", "-sW", program).stdout.splitlines()]
        places = {words[-1]: int(words[1], 16) for words in symbols if words and words[-1].startswith("at")}
        lines, tick = [], 1000
        for seq, number in enumerate(PATH, 1):
            done = tick + 5000
            text = SOURCES[architecture][number]
            lines += [f"O3PipeView:fetch:{tick}:0x{places[f'at{number}'] + bias:x}:0:{seq}:{text}",
                      *(f"O3PipeView:{stage}:{tick + 1000 * i}" for i,
                        stage in enumerate(["decode", "rename", "dispatch", "issue"], 1)),
                      f"O3PipeView:complete:{done}", f"O3PipeView:retire:{done + 1000}:store:0"]
            tick = done
        return self.new_file("log", "\n".join(lines) + "\n")

    def imported(self, log, program, status=0):
        run = self.new_path()
        return run, microflow("import", log, "-o", run, "--elf", program, status=status).stderr

    def assert_described(self, run):
        self.assertEqual({(row["function"], row["line"] - FIRST_LINE) for row in table("analyze", run, "hot_code")},
                         {("spin" if 3 <= number else "_start", number) for number in PATH})
        self.assertEqual(sql_rows(run, "select instructions from loops"), [(3,)])
        self.assertEqual(sql_rows(run, "select callee, count from calls"), [("spin", 1)])

    def test_each_architecture_gives_functions_lines_loops_and_calls(self):
        for architecture in SOURCES:
            with self.subTest(architecture):
                program = self.build(architecture)
                self.assert_described(self.imported(self.log(architecture, program), program)[0])

    def test_a_position_independent_program_is_found_only_where_it_can_be(self):
        program = self.build("aarch64", "-static-pie")
        self.assert_described(self.imported(self.log("aarch64", program), program)[0])
        self.assertIn("is not the program of this log",
                      self.imported(self.log("aarch64", program, bias=0x7000000), program, status=2)[1])

    def test_a_stub_is_named_after_the_function_that_it_leads_to(self):
        require("clang", "ld.lld")
        for architecture, call_word in ("x86_64", "call"), ("aarch64", "bl"):
            source = f".globl _start, copy\n.type copy, %gnu_indirect_function\ncopy: ret\n_start: {call_word} copy\n"
            program = self.executable("stub.s", source, "clang", f"--target={architecture}-linux-gnu", "-fuse-ld=lld",
                                      "-nostdlib", "-static")
            stub = re.search(r"\.iplt +PROGBITS +(\w+)", call("readelf", "-SW", program).stdout)[1]
            run = self.imported(self.new_file("log", gem5(record(int(stub, 16), "nop", 10))), program)[0]
            self.assertEqual(sql_rows(run, "select name from functions"), [("copy@plt",)])

    def test_another_architecture_is_named(self):
        program = self.build("aarch64")
        log, data = self.log("aarch64", program), bytearray(program.read_bytes())
        struct.pack_into("<H", data, 18, 21)
        self.assertIn("is built for PowerPC", self.imported(log, self.new_file("power", data), status=2)[1])

    def test_a_static_x86_program_gives_the_places_that_its_recording_does(self):
        require_recorder()
        program, recording = self.new_path("sort"), self.new_path("recording")
        call("gcc", "-O2", "-g", "-static", GUESTS / "cases/sort.c", "-o", program)
        window = [*WINDOW[:2], "--instructions", "30K"]
        microflow("record", "-o", recording, *window, "--", program)
        ours = self.sim("--recording", recording, "--trace")[0]
        theirs = disguise(shutil.copytree(ours, self.new_path()), program=False)
        shutil.copy(program, theirs / "trace/program.elf")
        for query in ("select function, file, line, cause, cycles from causes_by_line order by 1, 2, 3, 4",
                      "select function, line, via, cycles from lines order by 1, 2, 3",
                      "select function, depth, self_cycles, total_cycles from callers order by 1, 2, 3",
                      "select mechanism, function, line, via from findings where rank = 1"):
            self.assertEqual(sql_rows(theirs, query), sql_rows(ours, query), query)
            self.assertTrue(sql_rows(theirs, query))
