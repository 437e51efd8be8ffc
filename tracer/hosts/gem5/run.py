"""gem5.opt run.py ELF RUN [KEY=VALUE...] [-- ARGS...]

Runs a static Linux program on an O3 core like the gem5 column of the Microflow paper's Table 4, and writes RUN/trace.
The exit status is the program's. gem5's statistics are reset and dumped where the trace's window begins and ends.
"""
import atexit
import difflib
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

SimObject = Any
LINE_BYTES = 64
# As in Microflow's own caches, any number of accesses can join a miss.
UNLIMITED_TARGETS = 1 << 16
INSTRUCTION_LIMIT = "a thread reached the max instruction count"
FAST_FORWARDED = "fast-forward is over"
# By an ELF file's e_machine: the prefix of gem5's classes.
INSTRUCTION_SETS = {243: "Riscv", 62: "X86", 183: "Arm"}

BINARY = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30}
COUNT = {"K": 10**3, "M": 10**6, "G": 10**9, **BINARY}
ENTRIES = {**BINARY, **{prefix[0]: scale for prefix, scale in BINARY.items()}}
BYTES = {"B": 1, **ENTRIES, **{prefix + "B": scale for prefix, scale in ENTRIES.items()}}
MHZ = {"MHz": 1, "GHz": 1000}


class BadInput(Exception):
    pass


@dataclass(frozen=True)
class Key:
    """Its value is one of `words`, or a number from `least` to `most`."""

    default: int | str
    least: int = 1
    most: int = 0
    units: dict[str, int] = field(default_factory=lambda: COUNT)
    words: tuple[str, ...] = ()
    power_of_two: bool = False

    def parse(self, text: str) -> int | str | None:
        if text in self.words:
            return text
        match = re.fullmatch(r"([0-9]{1,19}(?:\.[0-9]{1,9})?)([A-Za-z]*)", text)
        if not match or (match[2] and match[2] not in self.units):
            return None
        value, remainder = divmod(Fraction(match[1]) * self.units.get(match[2], 1), 1)
        fits = not remainder and self.least <= value <= self.most
        return value if fits and not (self.power_of_two and value & (value - 1)) else None

    def expected(self) -> str:
        number = f"{'a power of two' if self.power_of_two else 'a whole number'} from {self.least} to {self.most}"
        return " or ".join(([number] if self.least <= self.most else []) + list(self.words))


def choice(*words: str) -> Key:
    return Key(words[0], words=words)


def table(default: int, most: int) -> Key:
    return Key(default, 1, most, ENTRIES, power_of_two=True)


def cache_keys(name: str, kib: int, ways: int, latency: int, mshrs: int) -> dict[str, Key]:
    return {
        f"{name}.size": Key(kib << 10, 1 << 10, 1 << 30, BYTES), f"{name}.ways": Key(ways, 1, 64),
        f"{name}.latency": Key(latency, 2 if name == "l1d" else 1, 1000), f"{name}.mshrs": Key(mshrs, 1, 1024),
        f"{name}.prefetcher": choice("none", "next-line", "stride"), f"{name}.replacement": choice("lru", "srrip"),
    }


CACHES = ("l1i", "l1d", "l2", "llc")
# gem5 is compiled for at most 12 instructions a cycle and 1,500 in flight.
KEYS = {
    "trace": choice("true", "false"),
    "instructions": Key("all", 1, 2**62, words=("all",)),
    "fast_forward": Key(0, 0, 2**62, words=("work-begin",)),
    "core.frequency_mhz": Key(3500, 10, 20000, MHZ), "core.width": Key(12, 1, 12), "core.rob": Key(512, 1, 1024),
    "core.iq": Key(194, 1, 1024), "core.lq": Key(144, 1, 1024), "core.sq": Key(112, 1, 256),
    "core.int_registers": Key(448, 64, 16384), "core.fp_registers": Key(400, 64, 16384),
    "core.store_sets": table(1024, 1 << 20), "fetch.queue": Key(48, 1, 128), "fetch.ftq": choice("0"),
    "branch.predictor": choice("tage-sc-l", "tage", "bimodal"), "branch.bimodal_entries": table(16384, 1 << 24),
    "branch.btb": table(16384, 1 << 20), "branch.ras": Key(32, 1, 1024), "branch.indirect_sets": table(256, 1 << 16),
    "branch.indirect_ways": Key(2, 1, 16),
    **{f"units.{name}": Key(count, 1, 64)
       for name, count in {"alu": 8, "mul": 2, "fp_add": 4, "fp_mul": 2, "load": 3, "store": 2}.items()},
    **{f"latency.{name}": Key(cycles, 1, 1000)
       for name, cycles in {"alu": 1, "mul": 3, "div": 20, "fp_add": 2, "fp_mul": 4, "fp_fused": 5, "fp_move": 3,
                            "fp_div": 12, "fp_sqrt": 24}.items()},
    **cache_keys("l1i", 32, 8, 1, 8), **cache_keys("l1d", 64, 16, 5, 12), **cache_keys("l2", 1024, 16, 14, 32),
    **cache_keys("llc", 2048, 16, 44, 48),
}
# For each kind of unit, the latency of each of gem5's classes of operation.
UNITS = {
    "alu": {"IntAlu": "alu"},
    "mul": {"IntMult": "mul", "IntDiv": "div"},
    "fp_add": {"FloatAdd": "fp_add", "FloatCmp": "fp_add", "FloatCvt": "fp_add"},
    "fp_mul": {"FloatMult": "fp_mul", "FloatMultAcc": "fp_fused", "FloatMisc": "fp_move", "FloatDiv": "fp_div",
               "FloatSqrt": "fp_sqrt"},
}
UNPIPELINED = ("div", "fp_div", "fp_sqrt")


@dataclass
class Job:
    elf: Path
    run: Path
    arguments: list[str]
    values: dict[str, Any] = field(default_factory=lambda: {name: key.default for name, key in KEYS.items()})
    environment: dict[str, str] = field(default_factory=dict)
    stdout: str = "cout"

    def assign(self, assignment: str) -> None:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise BadInput(f"{assignment!r} is not KEY=VALUE; the program's arguments come after --")
        if name == "stdout":
            self.stdout = os.path.abspath(text)
        elif name.startswith("env.") and name != "env.":
            self.environment[name.removeprefix("env.")] = text
        elif name not in KEYS:
            close = difflib.get_close_matches(name, KEYS, 1)
            raise BadInput(f"unknown key {name!r}; " + (f"did you mean {close[0]}?" if close else "--help lists them"))
        elif (value := KEYS[name].parse(text)) is None:
            raise BadInput(f"{name} must be {KEYS[name].expected()}, not {text!r}")
        else:
            self.values[name] = value


def parse(words: list[str]) -> Job:
    end = words.index("--") if "--" in words else len(words)
    if end < 2:
        raise BadInput("usage: " + str(__doc__).splitlines()[0])
    job = Job(Path(words[0]).absolute(), Path(words[1]), words[end + 1:])
    for assignment in words[2:end]:
        job.assign(assignment)
    for cache in CACHES:
        sets, rest = divmod(job.values[f"{cache}.size"], job.values[f"{cache}.ways"] * LINE_BYTES)
        if rest or sets & (sets - 1):
            raise BadInput(f"{cache}.size must be {cache}.ways x {LINE_BYTES} bytes x a power of two")
    return job


def instruction_set_of(elf: Path) -> str:
    from m5.defines import buildEnv
    try:
        with elf.open("rb") as file:
            header = file.read(20)
    except OSError as error:
        raise BadInput(f"cannot read {elf}: {error.strerror}") from None
    isa = INSTRUCTION_SETS.get(int.from_bytes(header[18:], "little"))
    if not header.startswith(b"\x7fELF\x02\x01") or not isa:
        raise BadInput(f"{elf} is not a 64-bit ELF file for RISC-V, x86 or Arm")
    if not buildEnv.get(f"USE_{isa.upper()}_ISA"):
        raise BadInput(f"{elf} is for {isa.upper()}, and this gem5 was built without that")
    return isa


def make_units(values: dict[str, Any]) -> SimObject:
    from m5 import objects
    units = [objects.FUDesc(count=values[f"units.{unit}"], opList=[
        objects.OpDesc(opClass=name, opLat=values[f"latency.{latency}"], pipelined=latency not in UNPIPELINED)
        for name, latency in operations.items()]) for unit, operations in UNITS.items()]
    return objects.FUPool(FUList=[*units, objects.ReadPort(count=values["units.load"]),
                                  objects.WritePort(count=values["units.store"]), objects.SIMD_Unit(),
                                  objects.PredALU(), objects.IprPort()])


def make_predictor(values: dict[str, Any]) -> SimObject:
    from m5 import objects
    if values["branch.predictor"] == "bimodal":
        predictor = objects.LocalBP(localPredictorSize=2 * values["branch.bimodal_entries"])
    else:
        predictor = objects.TAGE() if values["branch.predictor"] == "tage" else objects.TAGE_SC_L_64KB()
    predictor.btb = objects.SimpleBTB(numEntries=values["branch.btb"])
    predictor.ras = objects.ReturnAddrStack(numEntries=values["branch.ras"])
    predictor.indirectBranchPred = objects.SimpleIndirectPredictor(indirectSets=values["branch.indirect_sets"],
                                                                   indirectWays=values["branch.indirect_ways"])
    return predictor


def make_core(isa: str, values: dict[str, Any]) -> SimObject:
    from m5 import objects
    stages = ("fetch", "decode", "rename", "dispatch", "issue", "wb", "commit")
    return getattr(objects, f"{isa}O3CPU")(
        cpu_id=0, **{f"{stage}Width": values["core.width"] for stage in stages}, fetchQueueSize=values["fetch.queue"],
        numROBEntries=values["core.rob"], numIQEntries=values["core.iq"], LQEntries=values["core.lq"],
        SQEntries=values["core.sq"], numPhysIntRegs=values["core.int_registers"],
        numPhysFloatRegs=values["core.fp_registers"], SSITSize=values["core.store_sets"],
        LFSTSize=values["core.store_sets"], cacheStorePorts=values["units.store"], fuPool=make_units(values),
        branchPred=make_predictor(values), squashWidth=values["core.rob"])


def make_cache(name: str, values: dict[str, Any]) -> SimObject:
    from m5 import objects
    # The L1D's latency is from load to use, of which the core takes a cycle.
    latency = values[f"{name}.latency"] - (name == "l1d")
    cache = objects.Cache(size=f"{values[f'{name}.size']}B", assoc=values[f"{name}.ways"], tag_latency=latency,
                          data_latency=latency, response_latency=1, is_read_only=name == "l1i",
                          mshrs=values[f"{name}.mshrs"], write_buffers=values[f"{name}.mshrs"],
                          tgts_per_mshr=UNLIMITED_TARGETS)
    if values[f"{name}.replacement"] == "srrip":
        cache.replacement_policy = objects.RRIPRP()
    if values[f"{name}.prefetcher"] == "next-line":
        cache.prefetcher = objects.TaggedPrefetcher(degree=1)
    elif values[f"{name}.prefetcher"] == "stride":
        cache.prefetcher = objects.StridePrefetcher()
    return cache


def connect_memory(system: SimObject, cpu: SimObject, values: dict[str, Any]) -> None:
    from m5 import objects
    for name in CACHES:
        setattr(system, name, make_cache(name, values))
    system.l2_bus, system.llc_bus, system.membus = objects.L2XBar(), objects.L2XBar(), objects.SystemXBar()
    cpu.icache_port, cpu.dcache_port = system.l1i.cpu_side, system.l1d.cpu_side
    cpu.mmu.connectWalkerPorts(system.l2_bus.cpu_side_ports, system.l2_bus.cpu_side_ports)
    for cache, bus in ((system.l1i, system.l2_bus), (system.l1d, system.l2_bus), (system.l2, system.llc_bus),
                       (system.llc, system.membus)):
        cache.mem_side = bus.cpu_side_ports
    system.l2.cpu_side, system.llc.cpu_side = system.l2_bus.mem_side_ports, system.llc_bus.mem_side_ports
    system.memory = objects.MemCtrl(dram=objects.DDR4_2400_8x8(range=system.mem_ranges[0]))
    system.memory.port, system.system_port = system.membus.mem_side_ports, system.membus.cpu_side_ports


def make_system(job: Job) -> SimObject:
    """Its `cpu` is the O3 core. With fast-forward, `fast_cpu` runs first."""
    from m5 import objects
    isa, values = instruction_set_of(job.elf), job.values
    clock = objects.SrcClockDomain(clock=f"{values['core.frequency_mhz']}MHz", voltage_domain=objects.VoltageDomain())
    system = objects.System(clk_domain=clock, mem_ranges=[objects.AddrRange("4GiB")], cache_line_size=LINE_BYTES,
                            exit_on_work_items=True, workload=objects.SEWorkload.init_compatible(str(job.elf)))
    system.process = objects.Process(executable=str(job.elf), cmd=["program", *job.arguments], output=job.stdout,
                                     env=[f"{name}={value}" for name, value in job.environment.items()])
    first = system.cpu = make_core(isa, values)
    if values["fast_forward"]:
        first = system.fast_cpu = getattr(objects, f"{isa}AtomicSimpleCPU")(cpu_id=0, workload=system.process)
        first.createThreads()
        system.cpu.switched_out, system.cpu.isa = True, first.isa
    system.cpu.workload = system.process
    system.cpu.createThreads()
    system.mem_mode = first.memory_mode()
    connect_memory(system, first, values)
    first.createInterruptController()
    if isa == "X86":
        interrupts, bus = first.interrupts[0], system.membus
        interrupts.pio, interrupts.int_responder = bus.mem_side_ports, bus.mem_side_ports
        interrupts.int_requestor = bus.cpu_side_ports
    return system


def fast_forward(system: SimObject, until: int | str, markers: dict[str, Callable[[], None]]) -> None:
    """Takes from `markers` those that it passes."""
    import m5
    if isinstance(until, int):
        system.fast_cpu.scheduleInstStop(0, until, FAST_FORWARDED)
    cause = None
    while cause != (FAST_FORWARDED if isinstance(until, int) else "workbegin"):
        cause = m5.simulate().getCause()
        if cause not in ("workbegin", FAST_FORWARDED):
            raise BadInput(f"fast_forward={until} was not reached before this: {cause}")
        markers.pop(cause, None)
    m5.switchCpus(system, [(system.fast_cpu, system.cpu)], verbose=False)
    m5.stats.reset()


def simulate(system: SimObject, values: dict[str, Any]) -> int:
    """The exit status."""
    import m5
    markers = {"workbegin": m5.stats.reset, "workend": m5.stats.dump}
    if values["fast_forward"]:
        fast_forward(system, values["fast_forward"], markers)
    if values["instructions"] != "all":
        system.cpu.scheduleInstStop(0, values["instructions"], INSTRUCTION_LIMIT)
    while (event := m5.simulate()).getCause() in ("workbegin", "workend"):
        markers.pop(event.getCause(), lambda: None)()
    if event.getCause() not in (INSTRUCTION_LIMIT, "exiting with last active thread context",
                                "m5_exit instruction encountered"):
        raise BadInput(f"the simulation stopped: {event.getCause()}")
    return int(event.getCode())


def attach(system: SimObject, job: Job) -> None:
    try:
        from m5 import microflow
    except ImportError:
        raise BadInput(f"this gem5 has no Microflow listeners: build it with EXTRAS={Path(__file__).parent}, or give "
                       "trace=false") from None
    microflow.attach(system, job.run / "trace")


def main(words: list[str]) -> int:
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__, "  stdout=FILE", "  env.NAME=VALUE", sep="\n")
        for name, key in KEYS.items():
            print(f"  {f'{name}={key.default}':32} {key.expected()}")
        return 0
    job = parse(words)
    import m5
    root = m5.objects.Root(full_system=False, system=make_system(job))
    if job.values["trace"] == "true":
        attach(root.system, job)
    m5.disableAllListeners()
    m5.instantiate()
    return simulate(root.system, job.values)


if __name__ in ("__m5_main__", "__main__"):
    # The reason comes after whatever gem5 prints as it exits.
    last_words: list[str] = []
    atexit.register(sys.stderr.writelines, last_words)
    try:
        sys.exit(main(sys.argv[1:]))
    except BadInput as error:
        last_words.append(f"run.py: {error}\n")
        sys.exit(2)
