"""Attaches Microflow's listeners to the O3 cores of a gem5 configuration. gem5 has it as `m5.microflow`."""
import atexit
import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import _m5.core
import _m5.event
import _m5.microflow
from m5 import objects
from m5.util import warn

SimObject = Any
Caches = list[tuple[SimObject, str]]

PROGRAM_ENDS = ("exiting with last active thread context", "m5_exit instruction encountered")
DATA_LEVELS = ("l1d", "l2", "llc")
INSTRUCTION_SETS = {"RiscvISA": "rv64gc", "X86ISA": "x86-64", "ArmISA": "aarch64"}
CANNOT_SHOW = [
    "waits inside the DRAM controller, which count as DRAM's latency",
    "waits for a TLB, which count as unknown",
    "whether a blocked cache lacked an MSHR, or room among an MSHR's targets or in its write buffer",
    "the classes of misses",
    "the heap's blocks, or the calls that are open when the window begins",
]
WITHOUT_CACHES = "misses, evictions or the level that served an access, since the core has no classic caches"


def attach(system: SimObject, directory: str | os.PathLike[str] | None = None, *,
           cores: Sequence[SimObject] | None = None, program: str | os.PathLike[str] | None = None) -> None:
    """Traces the O3 cores of a System or a board. Call it at any time before the simulation first runs.

    directory: where the first core's trace goes, as RUN/trace; further cores get RUN/core1/trace and so on. The
        default is the environment's MICROFLOW_TRACE, and with neither nothing is traced.
    cores: the O3 CPUs to trace, if not all.
    program: the ELF file that gives the symbols, if not the executable of each core's process.
    """
    directory = directory or os.environ.get("MICROFLOW_TRACE")
    if not directory:
        return
    if isinstance(_m5.event.simulate, _Session):
        _refuse("attach() was called twice")
    _m5.event.simulate = _Session(system, Path(directory).absolute(), cores, program)


def _refuse(reason: str) -> NoReturn:
    print(f"Microflow: {reason}", file=sys.stderr)
    sys.exit(1)  # gem5 aborts on a status that is not a number


def _is_a(thing: SimObject, *class_names: str) -> bool:
    """A build need not have every class."""
    return any(isinstance(thing, getattr(objects, name, ())) for name in class_names)


def _max_cycles() -> int:
    text = os.environ.get("MICROFLOW_MAX_CYCLES") or str(2**63)
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) > 0):
        _refuse(f"MICROFLOW_MAX_CYCLES must be a whole number above 0, not {text!r}")
    return int(text)


def _nearest_caches(port: Any) -> Iterator[SimObject]:
    """Those that a request port reaches through crossbars and monitors alone."""
    peer = port.peer.simobj if port.peer else None
    if _is_a(peer, "BaseCache"):
        yield peer
    elif peer is not None and _is_a(peer, "BaseXBar"):
        for onward in peer.mem_side_ports.elements:
            yield from _nearest_caches(onward)
    elif peer is not None and _is_a(peer, "CommMonitor", "MemDelay"):
        yield from _nearest_caches(peer.mem_side_port)


def _layers(port: Any) -> list[list[SimObject]]:
    """The caches from a port down to memory. A layer has several if it is banked."""
    layers = []
    ports = [port]
    while layer := list(dict.fromkeys(cache for each in ports for cache in _nearest_caches(each))):
        layers.append(layer)
        ports = [cache.mem_side for cache in layer]
    return layers


def _wired_cpu(system: SimObject, cpu: SimObject) -> SimObject:
    """A CPU that starts switched out has no ports yet. It will take over those of the one with its number."""
    if cpu.dcache_port.peer:
        return cpu
    wired = [other for other in system.descendants() if _is_a(other, "BaseCPU") and other.dcache_port.peer]
    for number, other in enumerate(wired):
        if int(cpu.cpu_id) == (number if int(other.cpu_id) < 0 else int(other.cpu_id)):
            return other
    _refuse(f"{cpu.path()} is not connected to memory, and no CPU that is has its cpu_id")


def _caches_of(system: SimObject, cpu: SimObject) -> Caches:
    wired = _wired_cpu(system, cpu)
    data = _layers(wired.dcache_port)
    if len(data) > len(DATA_LEVELS):
        _refuse(f"{cpu.path()} has {len(data)} levels of caches, and a trace can name {len(DATA_LEVELS)}")
    levels = {cache: level for level, layer in zip(DATA_LEVELS, data, strict=False) for cache in layer}
    for depth, layer in enumerate(_layers(wired.icache_port)):
        for cache in layer:
            if depth and cache not in levels:
                _refuse(f"{cache.path()} is a second cache for instructions alone, and a trace can name one")
            levels.setdefault(cache, "l1i")
    return list(levels.items())


def _settings(cpu: SimObject, caches: Caches, line_bytes: int) -> dict[str, int]:
    """What is known of the machine, under Microflow's names."""
    predictor = cpu.branchPred
    values = {
        "core.width": cpu.dispatchWidth, "core.rob": cpu.numROBEntries, "core.iq": cpu.numIQEntries,
        "core.lq": cpu.LQEntries, "core.sq": cpu.SQEntries, "core.int_registers": cpu.numPhysIntRegs,
        "core.fp_registers": cpu.numPhysFloatRegs, "core.store_sets": cpu.SSITSize, "fetch.queue": cpu.fetchQueueSize,
        "branch.btb": predictor.btb.numEntries if _is_a(predictor.btb, "SimpleBTB") else 0,
        "branch.ras": predictor.ras.numEntries if _is_a(predictor.ras, "ReturnAddrStack") else 0,
        "line_bytes": line_bytes,
    }
    settings = {key: int(value) for key, value in values.items() if int(value)}
    for cache, level in caches:
        settings[f"{level}.ways"] = int(cache.assoc)
        for key, value in (("size", cache.size), ("mshrs", cache.mshrs)):
            settings[f"{level}.{key}"] = settings.get(f"{level}.{key}", 0) + int(value)
    return settings


def _frequency_mhz(cpu: SimObject) -> float:
    domain, divider = cpu.clk_domain, 1
    while _is_a(domain, "DerivedClockDomain"):
        domain, divider = domain.clk_domain, divider * int(domain.clk_divider)
    period_ticks = domain.clock[int(domain.init_perf_level)].getValue() * divider
    return float(round(_m5.core.getClockFrequency() / period_ticks / 1e6, 3))


def _describe(cpu: SimObject, caches: Caches) -> dict[str, Any]:
    isa = cpu.isa[0].type
    return {
        "source": "gem5", "source_version": _m5.core.gem5Version, "frequency_mhz": _frequency_mhz(cpu),
        "instruction_set": INSTRUCTION_SETS.get(isa, isa.removesuffix("ISA").lower()),
        "settings": _settings(cpu, caches, int(cpu.system.cache_line_size)),
        "cannot_show": CANNOT_SHOW + ([] if caches else [WITHOUT_CACHES]),
    }


def _read_program(cpu: SimObject, program: str | os.PathLike[str] | None) -> bytes:
    if program is None and len(cpu.workload):
        program = str(cpu.workload[0].executable) or str(cpu.workload[0].cmd[0])
    try:
        return Path(program).read_bytes() if program else b""
    except OSError as error:
        _refuse(f"cannot read {error.filename}: {error.strerror}")


class _Session:
    """Stands in for gem5's simulation loop. Only when that first runs is a board sure to be connected, and only its
    result tells of a marker in a system that exits on them."""

    def __init__(self, system: SimObject, directory: Path, cores: Sequence[SimObject] | None,
                 program: str | os.PathLike[str] | None) -> None:
        self.system, self.directory, self.chosen, self.program = system, directory, cores, program
        self.simulate = _m5.event.simulate
        self.tracer = _m5.microflow.Tracer(_max_cycles())
        self.traces: list[tuple[dict[str, Any], bytes]] = []
        self.stopped: str | None = None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not self.traces:
            self.start()
        self.tracer.resume()
        event = self.simulate(*arguments, **options)
        cause = event.getCause()
        # Whatever else ends a simulation, such as a limit of ticks, leaves only a part of the program measured.
        self.stopped = None if cause in PROGRAM_ENDS else "instructions"
        if cause == "workbegin":
            self.tracer.work_begin()
        elif cause == "workend":
            self.tracer.work_end()
        elif cause == _m5.microflow.CYCLE_LIMIT:
            self.stopped = "cycle-limit"
            print(f"Microflow: {cause}", file=sys.stderr)
            sys.exit(0)
        return event

    def cores(self) -> list[SimObject]:
        cpus = self.chosen or [thing for thing in self.system.descendants() if _is_a(thing, "BaseO3CPU")]
        if not cpus:
            kinds = sorted({type(thing).__name__ for thing in self.system.descendants() if _is_a(thing, "BaseCPU")})
            _refuse(f"only O3 cores can be traced, and this system has {', '.join(kinds) or 'no CPU'}")
        for cpu in cpus:
            if not _is_a(cpu, "BaseO3CPU"):
                _refuse(f"only O3 cores can be traced, and one of `cores` is a {type(cpu).__name__}")
            if int(cpu.numThreads) != 1:
                _refuse(f"{cpu.path()} has {int(cpu.numThreads)} hardware threads, and a trace can follow one")
        return list(cpus)

    def start(self) -> None:
        for number, cpu in enumerate(self.cores()):
            caches = _caches_of(self.system, cpu)
            if not caches:
                warn("Microflow: the trace of %s will not show %s", cpu.path(), WITHOUT_CACHES)
            self.traces.append((_describe(cpu, caches), _read_program(cpu, self.program)))
            directory = self.directory.parent / f"core{number}" / "trace" if number else self.directory
            self.tracer.add_core(cpu.getCCObject(), [(cache.getCCObject(), level) for cache, level in caches],
                                 os.fsencode(directory))
        atexit.register(self.seal)

    def seal(self) -> None:
        for number, (description, program) in enumerate(self.traces):
            if self.stopped:
                description["stopped"] = self.stopped
            self.tracer.seal(number, {key: json.dumps(value) for key, value in description.items()}, program)
