"""Findings of x86-64 recordings count instructions and not micro-ops, and fit a program without source."""
from host import host_guest, require_recorder
from misses import CACHES
from support import GUESTS, WINDOW, Case, call, microflow, settings, table
from test_findings import diagnosis, figure, findings

TURNS = 2000
RANDOM = "imul rcx, rcx, 1664525; add rcx, 1013904223"


class Recorded(Case):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()

    def trace(self, command, *options):
        file = self.new_path("recording")
        microflow("record", "-o", file, "--", *command)
        return self.sim("--recording", file, "--trace", *options)

    def loop(self, body, *changes):
        return self.trace([host_guest("loop.S", f"-DBODY={body}", f"-DTURNS={TURNS}")], *settings(*changes))

    def first(self, run, mechanism):
        row = findings(run)[0]
        self.assertEqual(row["mechanism"], mechanism, row)
        return row

    def test_a_turn_through_an_update_of_memory_is_one_turn(self):
        run, result = self.loop("add qword ptr [rbx], 1", "latency.forward=9")
        evidence = self.first(run, "dependence-chain")["evidence"]
        self.assertAlmostEqual(figure(r"takes (\d+) cycles", evidence), result["cycles"] / TURNS, delta=1)

    def test_an_atomic_update_counts_once(self):
        evidence = self.first(self.loop("lock add qword ptr [rbx], 1")[0], "serialization")["evidence"]
        self.assertAlmostEqual(figure(r"([\d,]+) times", evidence), TURNS, delta=2)

    def test_a_jump_through_memory_counts_once_and_its_wrong_path_is_said_to_be_inferred(self):
        body = (f"{RANDOM}; mov eax, ecx; shr eax, 31; lea rdx, [rip + 1f]; add rax, rdx; mov [rbx], rax;"
                "jmp [rbx]; 1: nop")
        evidence = self.first(self.loop(body)[0], "indirect-target")["evidence"]
        self.assertEqual(figure(r"in ([\d,]+) executions", evidence), TURNS)
        self.assertIn("inferred", evidence)

    def test_a_vector_load_of_narrower_stores_has_its_size(self):
        row = self.first(self.loop("movq [rbx], xmm0; movdqu xmm0, [rbx]")[0], "store-forward")
        self.assertRegex(row["evidence"], "loads 16 bytes .* stored 8 bytes")

    def test_misses_are_instructions_apart(self):
        """A turn has 310 instructions, of which 300 are two micro-ops each. Most turns miss."""
        body = (f"{RANDOM}; mov eax, ecx; shr eax, 20; and eax, 4032; add eax, eax; mov rdx, [rbx + rax]; nop;"
                ".rept 150; cmp r8, [rip + cells]; cmp r9, [rip + cells]; .endr")
        run, _ = self.loop(body, "l1d.size=512", "l1d.ways=2", "l2.latency=200", "core.rob=256")
        evidence = self.first(run, "window-limit")["evidence"]
        self.assertAlmostEqual(figure(r"about ([\d,]+) instructions apart", evidence), 310, delta=45)

    def structures(self, kernel, *flags):
        program = self.new_path("structures")
        call("gcc", "-O2", *flags, GUESTS / "findings/structures.c", "-o", program, "-Wl,-z,now")
        return self.trace([program, kernel], *WINDOW, *settings(*CACHES))[0]

    def test_a_program_with_lines_has_its_objects_and_its_own_remedy(self):
        row = self.first(self.structures("table", "-g"), "pointer-chase")
        self.assertEqual((row["function"], row["object"], row["module"]), ("in_table", "heap:new_node", "structures"))
        self.assertRegex(row["remedy"], "^Follow fewer links")

    def test_without_lines_the_symbol_and_its_file_are_named_and_no_edit_is_taken_for_granted(self):
        run = self.structures("list")
        self.assertRegex(diagnosis(run), r"Where In in_list \(structures\)\. .* Remedy [^.]* without source lines\. "
                                         "If you only use it")
        self.assertEqual(list(table("analyze", run, "findings")[0])[-1], "module")
