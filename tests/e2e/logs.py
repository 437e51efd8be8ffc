"""Seeded pipelines whose every cycle is known, written as gem5's O3PipeView and as Kanata."""
import json
import random

from support import Case, microflow

STAGES = ["fetch", "decode", "rename", "dispatch", "issue", "writeback", "commit"]
CYCLE_COLUMNS = ", ".join(f"{stage}_cycle" for stage in STAGES)
REGISTERS = ["a0", "a1", "a2", "a3", "s1", "t0"]


def pipeline(seed, count, width=2):
    """Instructions in fetch order. A branch may be followed by a few that are squashed."""
    generator, made, writers = random.Random(seed), [], {}
    cycle, commit = 10, 0
    while len(made) < count:
        target, source = generator.choices(REGISTERS, k=2)
        kind = generator.choice(["addi", "addi", "ld", "mul", "bnez"])
        text = {"addi": f"addi {target}, {source}, 1", "ld": f"ld {target}, 8({source})",
                "mul": f"mul {target}, {source}, {source}", "bnez": f"bnez {source}, 64"}[kind]
        cycle += len(made) % width == 0
        producer = writers.get(source)
        issue = max(cycle + 4, producer["writeback"] if producer else 0)
        writeback = issue + {"ld": generator.choice([3, 20]), "mul": 3}.get(kind, 1)
        commit = max(commit, writeback + 1)
        row = dict(seq=len(made) + 1, pc=0x10000 + 4 * len(made), text=text, fetch=cycle, decode=cycle + 1,
                   rename=cycle + 2, dispatch=cycle + 3, issue=issue, writeback=writeback, commit=commit,
                   producer=producer and producer["seq"], squash=None, source=None)
        made.append(row)
        if kind != "bnez":
            writers[target] = row
        elif generator.random() < 0.3 and len(made) < count - 9:
            for i in range(generator.randint(1, 4)):
                made.append(dict.fromkeys(row) | dict(seq=len(made) + 1, pc=0x900000 + 4 * i, text="nop", fetch=cycle + 1,
                                                      decode=cycle + 2, squash=issue + 1, source=row["seq"]))
            cycle = issue + 2
    return made


def o3pipeview(instructions, period=250, seed=0):
    """Records come out of order, among other debug output."""
    generator, lines = random.Random(seed), ["gem5 Simulator System."]
    for row in sorted(instructions, key=lambda row: row["seq"] + generator.randrange(300)):
        tick = {stage: (row[stage] or 0) * period for stage in STAGES}
        lines.append(f"O3PipeView:fetch:{tick['fetch']}:0x{row['pc']:08x}:0:{row['seq']}:{row['text']}")
        lines += [f"O3PipeView:{stage}:{tick[stage]}" for stage in STAGES[1:5]]
        lines += [f"O3PipeView:complete:{tick['writeback']}", f"O3PipeView:retire:{tick['commit']}:store:0"]
        if generator.random() < 0.1:
            lines.append(f"{tick['fetch']}: system.cpu.fetch: other output")
    return "\n".join(lines) + "\n"


def kanata(instructions, names=("F", "Dc", "Rn", "Ds", "X", "Wb"), arrows=True):
    commands = []
    for row in instructions:
        number = row["seq"]
        commands += [(row["fetch"], f"I\t{number}\t{number}\t0"),
                     (row["fetch"], f"L\t{number}\t0\t{row['pc']:08x}: {row['text']}")]
        commands += [(row[stage], f"S\t{number}\t0\t{name}") for stage, name in zip(STAGES, names) if row[stage]]
        if arrows and row["producer"]:
            commands.append((row["issue"], f"W\t{number}\t{row['producer']}\t0"))
        commands.append((row["commit"] or row["squash"], f"R\t{number}\t{number}\t{int(not row['commit'])}"))
    lines, now = ["Kanata\t0004", "C=\t0"], 0
    for cycle, command in sorted(commands, key=lambda command: command[0]):
        lines += [f"C\t{cycle - now}"] * (cycle > now) + [command]
        now = cycle
    return "\n".join(lines) + "\n"


def record(pc, text, fetch, micro_pc=0, *, dispatch=None, issue=None, latency=1, commit=None, store=0, ran=True):
    """By default it takes gem5's least times. `gem5` gives it its seq."""
    dispatch = dispatch or fetch + 4
    issue = issue or dispatch
    commit = issue + latency + 2 if commit is None else commit
    cycles = [fetch + 1, fetch + 2, dispatch, *([issue, issue + latency, commit] if ran else [0, 0, 0])]
    names = ["decode", "rename", "dispatch", "issue", "complete", "retire"]
    return (f"O3PipeView:fetch:{fetch * 500}:0x{pc:08x}:{micro_pc}:SEQ:{text}"
            + "".join(f"\nO3PipeView:{name}:{cycle * 500}" for name,
                      cycle in zip(names, cycles)) + f":store:{store * 500}\n")


def gem5(*records):
    return "".join(text.replace("SEQ", str(seq), 1) for seq, text in enumerate(records, 1))


def kanata_lines(*lines):
    """Each has spaces between its fields."""
    return "Kanata\t0004\n" + "".join(line.replace(" ", "\t", 3) + "\n" for line in lines)


def listing(rows):
    return gem5(*(record(0x1000 + 16 * i, text, 10 + 2 * i) for i, (text, *_) in enumerate(rows)))


# For each syntax: a text, its kind of branch or else its unit, and the rows that produce its operands, from 1.
LISTINGS = {
    "RISC-V": ("riscv", [
        ("c_li a0, 1", "alu"), ("c.add a0, a1", "alu", 1), ("lw x11, 0(x10)", "load", 2),
        ("sw s0/fp, a1, 0xa8", "store", 3),
        ("vsetvli t0, a0, e32, m1", "alu", 2), ("vle32_v_micro v1, 0(a1), v1", "load", 3, 5),
        ("vadd.vx v2, v1, a0, v0.t", "vector-alu", 2, 5, 6), ("vfmacc_vv_micro v2, v1, v1", "fp-fused", 5, 6, 7),
        ("vse32.v v2, (a1)", "store", 3, 5, 8), ("vsext.vf2 vtmp0, v2", "vector-alu", 5, 8),
        ("vslideup.vi v3, vtmp0, 1", "vector-cross", 5, 10), ("amoswap_w[l] a2, a0, (a1)", "atomic", 2, 3),
        ("0x1ce926af fence", "system"), ("fcvt_d_l fa0, a2", "fp-move", 12), ("jal ra, 418", "call"),
        ("c_jr ra", "return", 15),
        ("bnez a2, 10a4 <a0+0x4>", "conditional", 12)]),
    "AArch64": ("arm", [
        ("  sub   sp, sp, #32", "alu"), ("  ldr   x0, [sp, #8]", "load", 1), ("  add   w4, w0, #1", "alu", 2),
        ("  addxi_uop   ureg0, sp, #80", "alu", 1), ("  ldp_uop   x1,x2, [ureg0, #0]", "load", 4),
        ("  strxi_uop   x2, [ureg0]", "store", 4, 5), ("  subs   x4, #2", "alu", 3),
        ("  b.lt   <x1+144>", "conditional", 7),
        ("  csel   x5, x4, xzr, eq", "alu", 3, 7), ("  movk   x5, #1, #16", "alu", 9),
        ("  br   x1", "indirect-jump", 5),
        ("ld1 {v0.4s-v2.4s}, [x5], #48", "load", 10), ("fmla v3.4s, v1.4s, v9.s[1]", "fp-fused", 12),
        ("whilelo p0.s, x4, x0", "vector-alu", 2, 3), ("st1w {z3.s}, p0, [x5, x4, lsl #2]", "store", 3, 10, 13, 14),
        ("ldadd w4, w6, [x5]", "atomic", 3, 10), ("blr x6", "indirect-call", 16), ("ret", "return", 17),
        ("cbz w4, 400", "conditional", 3)]),
    "AArch32": ("arm", [
        ("subs r0, #1", "alu"), ("bne 0x40", "conditional", 1), ("ldr r1, [r0, #4]", "load", 1), ("bl 0x80", "call"),
        ("bx lr", "return", 4), ("pop {r4, pc}", "return")]),
    "gem5's x86": ("x86", [
        ("  MOV_R_I : limm   r9d, 0x1", "alu"), ("  ADD_R_M : ld   t1d, DS:[8*r9 + rax + 0x10]", "load", 1),
        ("  ADD_R_M : add   ebx, ebx, t1d", "alu", 2), ("  CMP_R_R : sub   t0b, bl, r9b", "alu", 1, 3),
        ("  JNZ_I : rdip   t1, %ctrl153, ", "alu"), ("  JNZ_I : wrip   , t1, t0", "conditional", 4, 5),
        ("  IMUL_R_R : mul1s   rbx, r9", "mul", 1, 3), ("  IMUL_R_R : mulel   rcx", "alu", 7),
        ("  MOVSD_XMM_M : ldfp   %xmm1_low, DS:[rbx]", "load", 3),
        ("  MULPD_XMM_XMM : mmulf   %xmm1_high, %xmm1_high, %ufp1", "fp-mul"),
        ("  MOVSD_M_XMM : stfp   %xmm1_low, DS:[rcx]", "store", 8, 9), ("  CALL_NEAR_I : wrip   t7, t1", "call", 5),
        ("  RET_NEAR : wripi   t1, 0", "return", 5), ("  JMP_R : wripi   rcx, 0", "indirect-jump", 8),
        ("  syscall   ", "system")]),
    "Intel": ("x86", [
        ("mov eax, 1", "alu"), ("add rbx, qword ptr [rax+8]", "load", 1), ("mov [rsi], rbx", "store", 2),
        ("jnz 0x40", "conditional", 2),
        ("vmulps ymm0, ymm1, ymm2", "fp-mul"), ("paddd xmm0, xmm3", "vector-alu", 5), ("div rbx", "div", 1, 2),
        ("lock inc dword ptr [rdx]", "load-store", 7), ("call rax", "indirect-call", 7)]),
    "AT&T": ("x86", [("movl $1, %eax", "alu"), ("movq 8(%rax,%rcx,4), %rbx", "load", 1),
                     ("movq %rbx, (%rdi)", "store", 2)]),
}


class LogCase(Case):
    def imported(self, content, *options, status=0):
        """The run, and the summary or else the error."""
        file, run = self.new_file("log", content), self.new_path()
        done = microflow("import", file, "-o", run, *options, status=status)
        self.assertEqual(run.exists(), status == 0)
        return run, done.stderr if status else json.loads(done.stdout)
