"""two_cores.py ELF TRACE [TICKS]: a user's own System. Two cores share an L2, each runs a copy of the program,
and markers do not leave the simulation loop. Their stages are further apart than by default, and their stores go one
at a time."""
import sys

import m5
from m5 import microflow, objects

elf, trace, *ticks = sys.argv[1:]


def cache(size, latency):
    return objects.Cache(size=size, assoc=2, tag_latency=latency, data_latency=latency, response_latency=latency,
                         mshrs=4, tgts_per_mshr=8)


clock = objects.SrcClockDomain(clock="1GHz", voltage_domain=objects.VoltageDomain())
system = objects.System(clk_domain=clock, mem_mode="timing", mem_ranges=[objects.AddrRange("512MiB")],
                        workload=objects.SEWorkload.init_compatible(elf))
system.membus, system.l2_bus, system.l2 = objects.SystemXBar(), objects.L2XBar(), cache("8KiB", 10)
system.l2.cpu_side, system.l2.mem_side = system.l2_bus.mem_side_ports, system.membus.cpu_side_ports
system.memory = objects.SimpleMemory(range=system.mem_ranges[0], port=system.membus.mem_side_ports)
system.system_port = system.membus.cpu_side_ports
system.cpu = [objects.RiscvO3CPU(cpu_id=number, needsTSO=True, fetchToDecodeDelay=3, decodeToRenameDelay=2,
                                 renameToIEWDelay=1, dispatchWidth=4, SQEntries=8)
              for number in range(2)]
for number, cpu in enumerate(system.cpu):
    cpu.workload = objects.Process(cmd=[elf], pid=100 + number)
    cpu.createThreads()
    cpu.createInterruptController()
    cpu.icache, cpu.dcache = cache("2KiB", 2), cache("2KiB", 2)
    cpu.icache_port, cpu.dcache_port = cpu.icache.cpu_side, cpu.dcache.cpu_side
    cpu.icache.mem_side, cpu.dcache.mem_side = system.l2_bus.cpu_side_ports, system.l2_bus.cpu_side_ports

microflow.attach(system, trace)
root = objects.Root(full_system=False, system=system)
m5.instantiate()
m5.simulate(*map(int, ticks))
