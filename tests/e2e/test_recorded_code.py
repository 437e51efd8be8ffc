"""Names, lines and calling contexts of recorded x86-64 programs, whose files are gone when they are analysed."""
import re
import shutil

from host import require_recorder
from support import GUESTS, WINDOW, Case, call, microflow, require, symbol, table
from test_user_code import line_of, paths, places

PLACES, LIBRARY = "x86/places.c", "x86/places_library.c"


def functions_of(program):
    """From nm: each function's address and size, by its name."""
    rows = [line.split() for line in call("nm", "-S", program).stdout.splitlines()]
    return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tT"}


def query(run, sql):
    return table("query", run, sql)


class Recorded(Case):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()

    @classmethod
    def build(cls, *flags, compiler="gcc"):
        """places.c and its library, in a folder of their own."""
        program = cls.new_path("places")
        library = GUESTS / LIBRARY
        if "-static" not in flags:
            library = program.with_name("libplaces.so")
            call(compiler, "-O2", "-g", "-shared", "-fPIC", GUESTS / LIBRARY, "-o", library)
        call(compiler, "-O2", "-g", *flags, GUESTS / PLACES, library, "-o", program)
        return program

    @classmethod
    def trace(cls, program, *arguments, window=WINDOW):
        """Records a program, removes its folder, and traces the recording. Gives the run and the program's output."""
        recording = cls.new_path("recording")
        output = microflow("record", "-o", recording, "--", program, *arguments).stdout
        shutil.rmtree(program.parent)
        return cls.sim("--recording", recording, "--trace", *window)[0], output

    def assert_places(self, run):
        self.assertLessEqual({("copies", line_of(PLACES, "copies"), "memcpy"),
                              ("copies", line_of(PLACES, "compares"), "memcmp"),
                              ("helper", line_of(PLACES, "an inlined helper"), "strlen"),
                              ("sorts", line_of(PLACES, "sorts"), "qsort"),
                              ("compare", line_of(PLACES, "a callback"), None),
                              ("library_sum", line_of(LIBRARY, "sums"), None)}, places(run))
        # Cycles in which the path waits for something from before the window have a row with no place.
        modules = {row["module"] for row in table("analyze", run, "lines") if row["instructions"]}
        self.assertLessEqual(modules, {"places", "libplaces.so"})


class AsUsersBuild(Recorded):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        program = cls.build("-pie", "-fPIE", "-Wl,-z,lazy")
        cls.kept = shutil.copy(program, cls.new_path("kept"))
        cls.traced = cls.trace(program)[0]
        cls.tree = paths(cls.traced, "everything")

    def test_a_library_is_charged_to_the_calling_line(self):
        self.assert_places(self.traced)

    def test_functions_and_lines_are_those_of_nm_and_addr2line(self):
        expected = functions_of(self.kept)
        found = {row["name"]: row for row in query(self.traced, "select * from functions where module = 'places'")}
        bias = int(found["copies"]["pc"], 0) - expected["copies"][0]
        for name in ("main", "everything", "copies", "sorts", "compare", "handler"):
            start, end = (int(found[name][key], 0) for key in ("pc", "end_pc"))
            self.assertEqual((start - bias, end - start), expected[name])
        sites = query(self.traced, "select pc, line from sites where file like '%/places.c'")
        self.assertGreater(len(sites), 60)
        answers = call("addr2line", "-e", self.kept, *(hex(int(site["pc"], 0) - bias) for site in sites)).stdout
        self.assertEqual([site["line"] for site in sites],
                         [int(line) for line in re.findall(r"places\.c:(\d+)", answers)])

    def test_an_access_finds_its_global_object(self):
        sizes = {row["object"]: row["bytes"] for row in table("analyze", self.traced, "objects")}
        self.assertEqual((sizes["source"], sizes["numbers"]), (400, 60 * 4))

    def test_lazy_binding_leaves_one_context_for_all_calls(self):
        stub = "everything copies memcpy@plt"
        callees = {path[len(stub) + 1:]: row["calls"] for path, row in self.tree.items()
                   if path.rpartition(" ")[0] == stub}
        self.assertEqual(callees.pop("_dl_runtime_resolve@plt"), 1)
        self.assertEqual(list(callees.values()), [3])

    def test_the_users_library_hangs_from_its_caller(self):
        row = self.tree["everything sorts library_sum"]
        self.assertEqual((row["calls"], row["library"], row["module"]), (1, 0, "libplaces.so"))

    def test_a_signal_handler_returns_to_what_it_interrupted(self):
        self.assertRegex("\n".join(self.tree), r"(?m)^everything signals raise@plt raise .* handler __restore_rt$")
        self.assertEqual([path for path in self.tree if "after_signal" in path], ["everything signals after_signal"])
        self.assertIn("everything clears", self.tree)

    def test_a_cold_part_is_no_call(self):
        self.assertIn("unlikely.cold", functions_of(self.kept))
        self.assertEqual([path for path in self.tree if "unlikely" in path],
                         ["everything unlikely", "everything unlikely seldom"])

    def test_the_tree_counts_instructions(self):
        self.assertEqual(self.tree["everything signals after_signal"]["self_instructions"], 2)  # a store and a return

    def test_rounds_of_a_string_instruction_are_no_iterations(self):
        rows = query(self.traced, "select distinct iteration from lifecycles where function = 'clears' and "
                                  "iteration is not null and not wrong_path order by 1")
        self.assertEqual([row["iteration"] for row in rows], [1, 2, 3])


class OtherBuilds(Recorded):
    def test_a_static_program(self):
        self.assert_places(self.trace(self.build("-static"))[0])

    def test_fixed_addresses_and_stubs_for_branch_tracking(self):
        self.assert_places(self.trace(self.build("-no-pie", "-fno-PIE", "-fcf-protection", "-Wl,-z,ibtplt,-z,lazy"))[0])

    def test_clang(self):
        require("clang")
        self.assert_places(self.trace(self.build("-gdwarf-5", "-fno-builtin", compiler="clang"))[0])

    def test_compressed_debug_files_that_share_a_part(self):
        require("dwz")
        program = self.build()
        shutil.copy(program, program.with_name("twin"))
        for command in ("dwz -m common.debug -r places twin",
                        "objcopy --only-keep-debug --compress-debug-sections places places.debug",
                        "objcopy --strip-all --add-gnu-debuglink=places.debug places"):
            call(*command.split(), cwd=program.parent)
        self.assert_places(self.trace(program)[0])

    def test_a_stripped_function_is_named_by_its_place(self):
        program = self.build("-g0", "-Wl,--export-dynamic-symbol=roi_*")
        expected = functions_of(program)
        call("strip", program, program.with_name("libplaces.so"))
        run = self.trace(program)[0]
        sizes = {row["name"]: int(row["end_pc"], 0) - int(row["pc"], 0)
                 for row in query(run, "select * from functions")}
        names = {name: f"places+{address:#x}" for name, (address, _) in expected.items()}
        for name in ("copies", "compare", "everything"):
            self.assertEqual(sizes[names[name]], expected[name][1])
        self.assertLessEqual({(names["copies"], None, "memcpy"), (names["sorts"], None, "qsort"),
                              (names["compare"], None, None), ("library_sum", None, None)}, places(run))


class Names(Recorded):
    def test_rust_symbols_answer_to_short_and_bare_names(self):
        program = self.executable("rusty.c", """
            volatile int sink;
            void digest(void) __asm__("_ZN3app6digest17h346d42454fe83111E");
            void get(void) __asm__("_RNvMCs1_3appNtB2_4Grid3get");
            void digest(void) { sink++; }
            void get(void) { sink--; }
            int main(void) { digest(); get(); }""", "gcc")
        run = self.trace(program, window=["--skip-to", "digest", "--stop-pc", "exit"])[0]
        names = {row["name"] for row in query(run, "select name from functions")}
        self.assertLessEqual({"app::digest", "<app::Grid>::get"}, names)
        for name in ("app::digest", "get", "Grid::get", "app::Grid::get"):
            microflow("analyze", run, "symptoms", "--function", name)

    def test_inlined_functions_without_symbols_have_their_scopes(self):
        require("g++")
        count = 8
        scopes = "".join(f"namespace n{i} {{ struct S {{ static void f() {{ sink = {i}; }} }}; }}\n"
                         for i in range(count))
        calls = "".join(f"n{i}::S::f();" for i in range(count))
        source = f"volatile int sink;\nnamespace {{ {scopes} }}\nint main() {{ {calls} }}\n"
        run = self.trace(self.executable("scopes.cc", source, "g++", "-O2", "-g"), window=["--skip-to", "main"])[0]
        refusal = microflow("analyze", run, "symptoms", "--function", "f", status=2).stderr
        self.assertEqual(sorted(re.findall(r"[\w:]+::f\b", refusal)), [f"n{i}::S::f" for i in range(count)])

    def test_a_label_without_a_type_names_the_code_that_starts_there(self):
        source = ".globl _start\n_start: call helper\n mov $60, %eax\n syscall\nhelper: xor %edi, %edi\nlast: ret\n"
        run = self.trace(self.executable("labels.s", source, "gcc", "-static", "-nostdlib"), window=[])[0]
        self.assertEqual([row["name"] for row in query(run, "select name from functions order by pc")],
                         ["_start", "helper"])


class Aliases(Case):
    def test_the_standard_name_wins_in_a_risc_v_program(self):
        source = "#include <string.h>\nchar a[99], b[99];\nint main(int n) { return memcmp(a, b, 98 + n); }"
        program = self.executable("same.c", source, "riscv64-linux-gnu-gcc", "-O1", "-g", "-static")
        self.assertEqual(symbol(program, "bcmp"), symbol(program, "memcmp"))
        self.assertIn(("main", 3, "memcmp"), places(self.sim("--elf", program, "--trace", "--start-pc", "main")[0]))


class ReplacedCode(Recorded):
    def test_an_address_that_held_two_things_names_neither_alone(self):
        program = self.new_path("replaces")
        call("gcc", "-O2", "-g", GUESTS / "x86/replaces.c", "-o", program)
        plugins = [program.with_name(f"{name}.so") for name in ("first", "second")]
        for value, plugin in enumerate(plugins, 1):
            call("gcc", "-O2", "-g", "-shared", "-fPIC", "-xc", "-", "-o", plugin,
                 input=f"int {plugin.stem}_work(void) {{ return {value}; }}")
        run, output = self.trace(program, *plugins, window=["--start-pc", "roi_begin"])
        first, second, page = (int(line.split()[0], 16) for line in output.splitlines())
        self.assertEqual(first, second)
        functions = {int(row["pc"], 0): (row["name"], row["module"]) for row in query(run, "select * from functions")}
        self.assertEqual(functions[first], ("first_work or second_work", "first.so or second.so"))
        self.assertEqual(functions[page + 64], (f"jit_{page + 64:#x}", "[jit]"))
        sites = {int(row["pc"], 0): row for row in query(run, "select * from sites")}
        for pc in (first, page):
            self.assertEqual((sites[pc]["disassembly"], sites[pc]["line"]),
                             ("(code that changed during the run)", None))
        self.assertEqual(sites[page + 64 + 5]["disassembly"], "dec eax")
        self.assertIn(page + 64 + 5, [int(row["pc"], 0) for row in query(run, "select pc from loops")])
