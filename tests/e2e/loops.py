"""Assembly loops whose cycles can be worked out by hand."""
from support import WINDOW, Case, settings

# The loop runs twice, and only the second time is measured. s0 points at the data, and s1 holds 1.
TEMPLATE = """
.option norvc
.option norelax
.globl _start, roi_begin, roi_end
.type _start, @function
_start:
    lla s0, data
    li s1, 1
    fcvt.d.l f1, s1
    {setup}
    li s10, 2
again:
    li s11, {iterations}
    addi s10, s10, -1
    bnez s10, loop
roi_begin:
    j loop
.balign 64
loop:
    {body}
    addi s11, s11, -1
    bnez s11, loop
    bnez s10, again
roi_end:
    li a0, 0
    li a7, 93
    ecall
.size _start, . - _start
{functions}
.bss
.balign 4096
data: .zero {data_bytes}
"""


def repeat(count, *lines):
    return "\n".join(lines * count)


def walk(lines, stride):
    """A loop that leaves in a0, in turn, each of `lines` addresses that are `stride` bytes apart: its parts."""
    return {"step": "add a1, a1, a2; sltu t1, a1, a3; neg t1, t1; and a1, a1, t1; add a0, s0, a1",
            "setup": f"li a2, {stride}; li a3, {lines * stride}", "data_bytes": lines * stride}


# Leaves a fresh random number in s2.
SEED = "li s2, 88172645463325252"
RANDOM = "slli t0, s2, 13; xor s2, s2, t0; srli t0, s2, 7; xor s2, s2, t0; slli t0, s2, 17; xor s2, s2, t0"


class LoopCase(Case):
    @classmethod
    def build(cls, body, setup="", iterations=1000, data_bytes=4096, functions=""):
        text = TEMPLATE.format(body=body, setup=setup, iterations=iterations, data_bytes=data_bytes, functions=functions)
        return cls.executable("loop.s", text, "riscv64-linux-gnu-gcc", "-nostdlib", "-static")

    @classmethod
    def trace(cls, program, *changes):
        return cls.sim("--elf", program, "--trace", *WINDOW, *settings(*changes))

    def assert_period(self, expected, body, *changes, iterations=1000, **parts):
        """Each iteration takes `expected` cycles; the window's two edges may add or save a few dozen in all."""
        program = self.build(body, iterations=iterations, **parts)
        cycles = self.sim("--elf", program, *WINDOW, *settings(*changes))[1]["cycles"]
        self.assertAlmostEqual(cycles / iterations, expected, delta=(50 + expected) / iterations, msg=changes)
