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


class LogCase(Case):
    def imported(self, content, *options, status=0):
        """The run, and the summary or else the error."""
        file, run = self.new_file("log", content), self.new_path()
        done = microflow("import", file, "-o", run, *options, status=status)
        self.assertEqual(run.exists(), status == 0)
        return run, done.stderr if status else json.loads(done.stdout)
