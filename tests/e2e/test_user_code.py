"""Calling contexts, the user's lines, short names and separate debug files."""
import shutil

from campaigns import result_of, run as run_campaign, write_campaign
from support import GUESTS, WINDOW, Case, call, guest, microflow, symbol, table

FLOW, NAMES = "context/flow.c", "context/names.cc"


def line_of(source, mark):
    lines = (GUESTS / source).read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if f"/* {mark} */" in text or f"// {mark}" in text)


def paths(run, top="main"):
    """The rows of `callers` by their chains of names, from `top` on."""
    chains, found = {None: []}, {}
    for row in table("analyze", run, "callers"):
        chain = chains[row["node"]] = [*chains[row["parent"]], row["function"]]
        if top in chain:
            found[" ".join(chain[chain.index(top):])] = row
    return found


def places(run):
    return {(row["function"], row["line"], row["via"]) for row in table("analyze", run, "lines")}


class Contexts(Case):
    def assert_adds_up(self, run, result):
        rows = table("analyze", run, "callers")
        for what in ("cycles", "instructions"):
            below = dict.fromkeys([None, *(row["node"] for row in rows)], 0)
            for row in rows:
                below[row["parent"]] += row[f"total_{what}"]
            for row in rows:
                self.assertEqual(row[f"total_{what}"], row[f"self_{what}"] + below[row["node"]])
        self.assertEqual(sum(row["self_cycles"] for row in rows), result["cycles"])
        self.assertEqual(sum(row["cycles"] for row in table("analyze", run, "lines")), result["cycles"])


class ProgramInC(Contexts):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.traced, cls.result = cls.sim("--elf", guest(FLOW), "--trace", *WINDOW)
        cls.tree = paths(cls.traced, "everything")

    def test_the_tree_adds_up(self):
        self.assert_adds_up(self.traced, self.result)
        self.assertEqual(self.tree["everything"]["total_instructions"], self.result["retired_instructions"])

    def test_a_function_has_a_node_for_each_caller(self):
        self.assertEqual([self.tree[f"everything {name}_caller leaf"]["calls"] for name in ("first", "second")], [3, 5])

    def test_callers_from_before_the_window_have_names(self):
        self.assertIn("main everything first_caller", paths(self.traced))

    def test_a_library_is_charged_to_the_calling_line(self):
        self.assertLessEqual({("measure", line_of(FLOW, "a tail call"), "strlen"),
                              ("helper", line_of(FLOW, "an inlined helper"), "strlen"),
                              ("smallest", line_of(FLOW, "sorts"), "qsort"),
                              ("compare", line_of(FLOW, "a callback"), None)}, places(self.traced))
        marks = [(self.tree[path]["inlined"], self.tree[path]["library"])
                 for path in ("everything uses_helper helper", "everything uses_helper helper strlen")]
        self.assertEqual(marks, [(1, 0), (0, 1)])

    def test_a_recursion_deeper_than_the_stack_is_folded(self):
        calls = {path: row["calls"] for path, row in self.tree.items() if "ping" in path}
        self.assertEqual(calls, {"everything ping": 501, "everything ping pong": 500, "everything ping pong pung": 500})

    def test_longjmp_leaves_the_calls_between(self):
        self.assertEqual(self.tree["everything catcher middle thrower"]["calls"], 4)
        self.assertEqual([path for path in self.tree if "after_jump" in path], ["everything catcher after_jump"])

    def test_partitions_do_not_show(self):
        cut = self.sim("--elf", guest(FLOW), "--trace", *WINDOW, "--partition-events", "20K")[0]
        self.assertEqual(table("analyze", cut, "callers"), table("analyze", self.traced, "callers"))

    def test_without_debug_information_the_functions_are_the_same(self):
        run = self.sim("--elf", guest(FLOW, "-g0"), "--trace", *WINDOW)[0]
        self.assertLessEqual({("measure", None, "strlen"), ("uses_helper", None, "strlen"), ("smallest", None, "qsort"),
                              ("compare", None, None)}, places(run))
        self.assertIn("build it with -g", microflow("analyze", run, "lines").stderr)

    def test_a_stripped_program_has_a_tree_of_addresses(self):
        program, stripped = guest(FLOW), self.new_path("stripped")
        call("riscv64-linux-gnu-strip", program, "-o", stripped)
        run, result = self.sim("--elf", stripped, "--trace", "--start-pc", symbol(program, "roi_begin"),
                               "--instructions", "1000")
        caller, leaf = ("fn_" + symbol(program, name)[2:] for name in ("second_caller", "leaf"))
        self.assertEqual(paths(run, caller)[f"{caller} {leaf}"]["calls"], 5)
        self.assert_adds_up(run, result)

    def test_regions_add_up_to_the_whole(self):
        directory = self.new_directory()
        (directory / "p.simpoints").write_text("1 1\n3 3\n")
        (directory / "p.weights").write_text("0.37 1\n0.63 3\n")
        benchmark = {"name": "b", "elf": str(guest(FLOW)), "regions": "p.simpoints", "instructions": "7K",
                     "warmup": "1K", "trace": True}
        run_campaign(write_campaign(directory, [benchmark], [{"name": "m", "machine": "small"}]), directory / "results")
        whole = directory / "results/runs/b/m"
        self.assert_adds_up(whole, result_of(whole))
        self.assertEqual(set(paths(whole)), set(paths(whole / "regions/1")) | set(paths(whole / "regions/2")))


class Libraries(Case):
    def test_a_c_library_with_debug_information_is_no_code_of_the_user(self):
        library = self.new_file("length.c", "unsigned long strlen(const char *s) {"
                                "const volatile char *e = s; while (*e) e++; return e - s; }")
        own = self.new_file("own.c", "long tally(const volatile char *s) {"
                            "long n = 0; while (*s) n += *s++; return n; }")
        program = self.executable("main.c", """unsigned long strlen(const char *); long tally(const char *);
            int main(void) { return strlen("some letters") + tally("others") == 1; }""",
                                  "riscv64-linux-gnu-gcc", "-O1", "-g", "-static", "-fno-builtin", library, own)
        found = places(self.sim("--elf", program, "--trace", "--start-pc", "main", "--instructions", "150")[0])
        self.assertLessEqual({("main", 2, "strlen"), ("tally", 1, None)}, found)

    def test_a_file_has_its_whole_path(self):
        directory = self.new_directory().resolve()
        (directory / "src").mkdir()
        (directory / "src/a.c").write_text("int main(void) { return 0; }")
        call("riscv64-linux-gnu-gcc", "-g", "-static", "src/a.c", cwd=directory)
        run = self.sim("--elf", directory / "a.out", "--trace", "--start-pc", "main", "--instructions", "4")[0]
        self.assertIn(str(directory / "src/a.c"), {row["file"] for row in table("analyze", run, "lines")})


class Callbacks(Case):
    SOURCE = """#include <algorithm>
        #include <cstdlib>
        #include <cstring>
        #include <functional>
        #include <pthread.h>
        char text[200], *words[200];
        volatile char mask;
        #define INLINE static inline __attribute__((always_inline))
        INLINE void scan() { for (size_t i = 0; i < strlen(text); i++) text[i] ^= mask; }
        __attribute__((noinline)) void job() { scan(); }
        int compare(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
        std::function<void()> direct = [] { scan(); }, indirect = [] { job(); mask = 0; };
        pthread_once_t once = PTHREAD_ONCE_INIT;
        extern "C" __attribute__((noinline)) void begin(char how) {
            if (how == 'd') direct();
            if (how == 'i') indirect();
            if (how == 'o') pthread_once(&once, job);
            if (how == 'e') std::for_each(text, text + 1, [](char) { scan(); });
            if (how == 'q') qsort(words, 200, sizeof *words, compare);
            mask = 0;
        }
        int main(int, char **argv) {
            for (int i = 0; i < 199; i++) text[i] = 'a' + i * i % 23;
            for (int i = 0; i < 200; i++) words[i] = text + i;
            begin(*argv[1]);
        }"""

    def first_finding(self, program, how):
        run = self.sim("--elf", program, "--trace", "--skip-to", "begin", "--warm", "all", "--instructions", "20K",
                       "--", how)[0]
        row = next(row for row in table("analyze", run, "findings") if row["mechanism"] == "work")
        return row["function"], row["via"]

    def test_a_library_answers_for_a_callback_only_if_it_does_work_of_its_own(self):
        program = self.executable("callbacks.cc", self.SOURCE, "riscv64-linux-gnu-g++", "-O2", "-g", "-static")
        for how in ("direct", "indirect", "once", "each"):
            with self.subTest(how):
                self.assertEqual(self.first_finding(program, how), ("scan", "strlen"))
        self.assertEqual(self.first_finding(program, "qsort"), ("begin", "qsort"))


class LongTrace(Contexts):
    def test_a_trace_that_starts_deep_in_a_recursion_keeps_the_outer_callers(self):
        program = self.executable("deep.c", """volatile int sink;
            __attribute__((noinline)) void bottom(void) { sink++; }
            __attribute__((noinline)) void descend(int n) { if (n) descend(n - 1); else bottom(); sink++; }
            int main(void) { descend(3000); bottom(); return 0; }""", "riscv64-linux-gnu-gcc", "-O1", "-static")
        run, result = self.sim("--elf", program, "--trace", "--skip-to", "bottom")
        self.assertEqual(set(paths(run)), {"main", "main descend", "main descend bottom", "main bottom"})
        self.assertEqual(paths(run, "_start")["_start"]["total_instructions"], result["retired_instructions"])

    def test_more_changes_of_context_than_are_kept(self):
        rounds = 300_000
        program = self.executable("calls.S", f"""
            .globl _start
            .type _start, @function; _start: li s0, {rounds}
            1: jal one; jal two; addi s0, s0, -1; bnez s0, 1b; li a7, 93; li a0, 0; ecall
            .type one, @function; one: ret
            .type two, @function; two: nop; ret
            """, "riscv64-linux-gnu-gcc", "-static", "-nostdlib")
        tree = paths(self.sim("--elf", program, "--trace")[0], "_start")
        found = [(tree[path]["calls"], tree[path]["self_instructions"]) for path in ("_start one", "_start two")]
        self.assertEqual(found, [(rounds, rounds), (rounds, 2 * rounds)])


class ProgramInCxx(Contexts):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = guest(NAMES)
        cls.traced, cls.result = cls.sim("--elf", cls.program, "--trace", *WINDOW)

    def test_a_header_is_charged_to_the_line_that_uses_it(self):
        self.assertLessEqual({("count_multiples", line_of(NAMES, "counts"), "std::count_if"),
                              ("count_multiples::lambda", line_of(NAMES, "a lambda"), None),
                              ("app::Store::put", line_of(NAMES, "puts"), "std::map::operator[]")}, places(self.traced))
        own = [row for row in table("analyze", self.traced, "lines") if row["function"] and row["file"]]
        self.assertEqual({row["file"].rpartition("/")[2] for row in own}, {"names.cc", "case.h"})

    def test_an_exception_leaves_the_calls_between(self):
        tree = paths(self.traced)
        self.assertIn("main catcher middle thrower __cxa_throw", tree)
        self.assertEqual([path for path in tree if "after_catch" in path], ["main catcher after_catch"])
        self.assert_adds_up(self.traced, self.result)

    def test_a_bare_name_starts_a_window(self):
        by_name, by_symbol = (self.sim("--elf", self.program, "--start-pc", name, "--instructions", "50")[1]
                              for name in ("kernel", "_ZN3app6kernelEi"))
        self.assertEqual((by_name["cycles"], by_name["tma"]), (by_symbol["cycles"], by_symbol["tma"]))
        for meaning in ("app::run() at 0x", "other::run() at 0x"):
            self.assert_refused(meaning, "--elf", self.program, "--start-pc", "run")
        self.assert_refused("did you mean 'kernel'", "--elf", self.program, "--start-pc", "kernal")

    def test_a_bare_name_filters_and_an_ambiguous_one_lists_its_meanings(self):
        for name, whole in (("kernel", "app::kernel(int)"), ("other::run", "other::run()"), ("spread", "main")):
            rows = table("analyze", self.traced, "symptoms", "--function", name)
            self.assertEqual({row["function"] for row in rows}, {whole})
        microflow("whatif", self.traced, "--scenario", "ideal.l1d=true ideal.at=count_multiples")
        refusal = microflow("analyze", self.traced, "symptoms", "--function", "run", status=2).stderr
        self.assertIn("app::run; other::run", refusal)

    def test_a_clone_answers_to_the_name_of_its_original(self):
        program = self.executable("clone.c", """volatile int sink;
            static __attribute__((noinline)) void fill(int n, int v) { while (n--) sink = v; }
            int main(int argc, char **argv) { fill(99 + argc, 7); return 0; }""",
                                  "riscv64-linux-gnu-gcc", "-O3", "-static")
        run = self.sim("--elf", program, "--trace", "--start-pc", "fill", "--instructions", "100")[0]
        rows = table("analyze", run, "symptoms", "--function", "fill")
        self.assertEqual({row["function"] for row in rows}, {"fill.constprop.0"})


class DebugFiles(Case):
    def split(self, *options):
        """A stripped copy of the program, and its debug file."""
        program, debug = self.new_path("flow"), self.new_path("flow.debug")
        call("riscv64-linux-gnu-objcopy", "--only-keep-debug", "--compress-debug-sections", guest(FLOW), debug)
        call("riscv64-linux-gnu-objcopy", "--strip-all", *(option.format(debug) for option in options), guest(FLOW),
             program)
        return program, debug

    def imported_line(self, program):
        """Of the first instruction of `measure`."""
        pc = symbol(guest(FLOW), "measure")
        log = self.new_file("log", f"Kanata\t0004\nI\t0\t0\t0\nL\t0\t0\t{pc[2:]}: nop\nR\t0\t0\t0\n")
        run = self.new_path()
        microflow("import", log, "--elf", program, "-o", run)
        return table("query", run, f"select line from sites where pc = {int(pc, 16)}")[0]["line"]

    def test_a_linked_file_gives_symbols_and_lines_but_changes_no_result(self):
        program, debug = self.split("--add-gnu-debuglink={}")
        window = ["--elf", program, "--start-pc", symbol(guest(FLOW), "smallest"), "--instructions", "2K"]
        without = self.sim(*window)[1]
        self.assertIsNone(self.imported_line(program))
        shutil.move(debug, program.parent)
        self.assertEqual(self.imported_line(program), line_of(FLOW, "a tail call"))
        named = self.sim("--elf", program, "--start-pc", "smallest", "--instructions", "2K")[1]
        self.assertEqual((self.sim(*window)[1]["run_id"], named["cycles"]), (without["run_id"], without["cycles"]))

    def test_a_file_of_another_build_is_ignored(self):
        program, debug = self.split("--add-gnu-debuglink={}")
        (program.parent / debug.name).write_bytes(debug.read_bytes() + b"\0")
        self.assertIsNone(self.imported_line(program))
        self.assert_refused("is of another build", "--elf", program, "--start-pc", "smallest")

    def test_the_file_travels_with_the_trace(self):
        program, debug = self.split("--add-gnu-debuglink={}")
        shutil.move(debug, program.parent)
        run = self.sim("--elf", program, "--trace", "--start-pc", "smallest", "--instructions", "2K")[0]
        shutil.rmtree(program.parent)
        self.assertTrue((run / "trace/program.elf").exists())
        self.assertIn(("smallest", line_of(FLOW, "sorts"), "qsort"), places(run))

    def test_a_file_is_found_by_build_id(self):
        program, debug = self.split()
        build_id = call("riscv64-linux-gnu-readelf", "-n", program).stdout.partition("Build ID:")[2].split()[0]
        place = program.parent / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
        place.parent.mkdir(parents=True)
        shutil.copy(guest(FLOW, "-O1"), place)
        self.assertIsNone(self.imported_line(program))
        shutil.copy(debug, place)
        self.assertEqual(self.imported_line(program), line_of(FLOW, "a tail call"))
