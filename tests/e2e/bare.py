"""What the tests of the bare-metal cores share."""
import random

from support import GUESTS, ROOT, Case, call

KIT = ROOT / "campaigns" / "bare-metal"
CORES = ["single", "baseline", "advanced"]
PREDICTORS = ["not-taken", "taken", "backward-taken", "one-bit", "two-bit"]
KERNELS = ["independent", "dependency", "load-use", "load-scheduled", "branch-pattern", "branch-alias", "calls",
           "stream", "pointer-chase", "sort", "crc32", "scan"]
TOHOST = 0x3FFC0
# Three instructions; the store is the last to retire.
PASS = "li t5, 1; lui t6, 0x40; sw t5, -64(t6); ebreak"
GCC = ["riscv64-unknown-elf-gcc", "-march=rv32i", "-mabi=ilp32"]


def hazards(seed, count=70):
    """Assembly in which most instructions depend on the last few, with loads, stores, branches and jumps."""
    rng = random.Random(seed)

    def register():
        return rng.choice(["zero", "a0", "a1", "a2", "a3", "a0", "a1"])

    lines = ["li s0, 0x1000"] + [f"li a{i}, {rng.getrandbits(32)}" for i in range(4)]
    for _ in range(count):
        size, width = rng.choice([(1, "b"), (2, "h"), (4, "w")])
        place = f"{size * rng.randrange(8 // size)}(s0)"
        lines.append(rng.choice([
            f"{rng.choice('add sub xor or and sll srl sra slt sltu'.split())} {register()}, {register()}, {register()}",
            f"{rng.choice('addi xori slti sltiu'.split())} {register()}, {register()}, {rng.randrange(-2048, 2048)}",
            f"l{width}{rng.choice(['', 'u']) if size < 4 else ''} {register()}, {place}",
            f"s{width} {register()}, {place}",
            f"{rng.choice('beq bne blt bge bltu bgeu'.split())} {register()}, {register()}, .+8; addi a1, a1, 1",
            f"jal {register()}, .+8; sw a0, 0(s0)",
            f"auipc t0, 0; jalr {register()}, 12(t0); ebreak",
        ]))
    return "\n".join(lines + [PASS])


class BareCase(Case):
    @classmethod
    def assemble(cls, text, *flags):
        """An RV32I executable whose first instruction is at address 0."""
        return cls.executable("program.S", f".option norelax\n.globl _start\n_start:\n{text}\n", *GCC, "-nostdlib",
                              "-Wl,-Ttext=0", *flags)

    @classmethod
    def compile(cls, name, *flags):
        program = cls.new_path("program")
        done = call(*GCC, "-O2", "--specs=picolibc.specs", "-nostartfiles", "-T", KIT / "link.ld", KIT / "start.S",
                    GUESTS / "bare" / name, *flags, "-lm", "-o", program)
        assert not done.stderr, done.stderr
        return program

    def on(self, core, *options, status=0):
        """The result of a run on a core."""
        return self.sim("--core", core, *options, status=status)[1]
