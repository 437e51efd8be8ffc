"""The cycles of x86 loops against arithmetic, and the vector units in what-if, findings and fixes."""
from host import host_guest, require_recorder
from support import Case, microflow, scenarios, settings, table

TURNS = 3000


def repeat(count, text):
    return "; ".join([text] * count)


class Loops(Case):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()

    def record(self, body):
        file = self.new_path("recording")
        microflow("record", "-o", file, "--", host_guest("loop.S", f"-DBODY={body}", f"-DTURNS={TURNS}"))
        return file

    def assert_turn_takes(self, cycles, body, *changes):
        result = self.sim("--recording", self.record(body), *settings("ideal.l1i=true", "ideal.l1d=true", *changes))[1]
        self.assertAlmostEqual(result["cycles"] / TURNS, cycles, delta=0.05 + cycles / 100, msg=body)

    def test_a_chain_takes_the_latency_of_its_unit(self):
        chains = {"vector_alu": "paddd xmm0, xmm1", "vector_mul": "pmaddwd xmm0, xmm1",
                  "vector_shuffle": "pshufb xmm0, xmm1", "vector_cross": "packsswb xmm0, xmm1",
                  "vector_crypto": "aesenc xmm0, xmm1", "short_div": "xor edx, edx; div ecx",
                  "div": "xor edx, edx; div rcx", "mul": "popcnt rax, rax"}
        for key, body in chains.items():
            self.assert_turn_takes(37, body, f"latency.{key}=37")

    def test_what_renaming_removes_makes_no_chain(self):
        slow = repeat(4, "imul rax, rax")
        self.assert_turn_takes(12 + 1, f"{slow}; mov al, 1")
        self.assert_turn_takes(4 / 2, f"{slow}; mov eax, 1")  # two multipliers
        self.assert_turn_takes(4 / 2, f"{slow}; xor eax, eax")
        self.assert_turn_takes(8 / 2, repeat(8, "push rax"), "l1d.latency=20")  # two stores a cycle

    def test_more_vector_units_are_found_to_help_and_do(self):
        file = self.record("; ".join(f"pshufd xmm{number}, xmm15, 0" for number in range(12)))
        run, result = self.sim("--recording", file, "--trace")
        self.assertAlmostEqual(result["cycles"] / TURNS, 12 / 3, delta=0.2)
        rows = table("whatif", run, "--confirm", *scenarios("units.vector=1", "units.vector=4"))
        for row, units in zip(rows, (1, 4), strict=True):
            self.assertAlmostEqual(row["predicted_cycles"] / TURNS, 12 / units, delta=0.2)
            self.assertAlmostEqual(row["simulated_cycles"] / TURNS, 12 / units, delta=0.2)
        diagnosis = " ".join(microflow("diagnose", run).stdout.split())
        self.assertIn("vector shuffles", diagnosis)
        self.assertIn("units.vector=6", diagnosis)
