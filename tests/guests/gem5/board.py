"""board.py ELF KIND: a user's configuration from gem5's standard library, which resets and dumps at the markers."""
import sys

from gem5.components.boards.simple_board import SimpleBoard
from gem5.components.cachehierarchies.classic.no_cache import NoCache
from gem5.components.cachehierarchies.classic.private_l1_shared_l2_cache_hierarchy import (
    PrivateL1SharedL2CacheHierarchy,
)
from gem5.components.memory import SingleChannelDDR3_1600
from gem5.components.processors.cpu_types import CPUTypes
from gem5.components.processors.simple_processor import SimpleProcessor
from gem5.isas import ISA
from gem5.resources.resource import BinaryResource
from gem5.simulate.simulator import Simulator
from m5 import microflow
from m5.defines import buildEnv

# The library asks for the name of a protocol, even in a build without Ruby.
buildEnv["PROTOCOL"] = buildEnv["PROTOCOL"] or "MI_example"

elf, kind = sys.argv[1:]
caches = PrivateL1SharedL2CacheHierarchy(l1d_size="16KiB", l1i_size="16KiB", l2_size="256KiB")
board = SimpleBoard(clk_freq="2GHz", memory=SingleChannelDDR3_1600("1GiB"),
                    cache_hierarchy=NoCache() if kind == "no-caches" else caches,
                    processor=SimpleProcessor(CPUTypes.TIMING if kind == "in-order" else CPUTypes.O3, 1, ISA.RISCV))
board.set_se_binary_workload(BinaryResource(elf))
microflow.attach(board)
Simulator(board).run()
