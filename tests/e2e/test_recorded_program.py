"""What a trace records of the program: its accesses, its heap and its open calls. The guests say what is true."""
import json
import shutil
from collections import namedtuple

from mfir import columns
from runs import sql_rows
from support import ROOT, WINDOW, Case, call, guest, microflow, require, symbol, table
from traces import record

Block = namedtuple("Block", "address bytes first last allocator frames")
PAGE = 4096
FROM_BEGIN = ["--skip-to", "roi_begin", "--stop-pc", "roi_end"]


def rows_of(run, relation, names):
    return list(zip(*columns(run, relation, names), strict=True))


def blocks_of(run):
    frames = {}
    for stack, depth, address in rows_of(run, "allocation_stacks", "stack depth return_address"):
        assert depth == len(frames.setdefault(stack, []))
        frames[stack].append(address)
    assert list(frames) == list(range(len(frames)))
    rows = rows_of(run, "allocations", "address bytes first_seq last_seq allocator stack")
    return [Block(*row[:4], ("malloc", "mmap", "sbrk")[row[4]], frames[row[5]]) for row in rows]


def description_of(run):
    return json.loads((run / "mfir/manifest.json").read_text())["description"]


def function_at(program, address):
    return call("riscv64-linux-gnu-addr2line", "-fCi", "-e", program, hex(address - 1)).stdout.splitlines()[-2]


def is_live(block, seq):
    return block.first <= seq and (block.last < 0 or seq <= block.last)


class Traced(Case):
    @classmethod
    def trace(cls, *options):
        run, _ = cls.sim("--trace", *options)
        microflow("check", run)
        return run


class Heap(Traced):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = guest("record/heap.c")
        cls.run_path = cls.trace("--elf", cls.program, *FROM_BEGIN)
        cls.blocks = blocks_of(cls.run_path)
        lines = map(str.split, (cls.run_path / "stdout.txt").read_text().splitlines())
        cls.reported = {name: [int(word, 0) for word in rest] for name, *rest in lines}

    def named(self, name):
        return [block for block in self.blocks if [block.address, block.bytes, block.frames[1]] == self.reported[name]]

    def test_each_block_that_the_program_reports_is_there_with_its_life(self):
        # The allocator, whether it is made in the window, and whether it ends there.
        expected = {"posix_memalign": ("malloc", 0, 0), "calloc": ("malloc", 0, 0), "aligned_alloc": ("malloc", 0, 0),
                    "large": ("malloc", 0, 0), "early": ("malloc", 0, 1), "moving": ("malloc", 0, 1),
                    "growing": ("malloc", 0, 1), "first": ("malloc", 1, 1), "second": ("malloc", 1, 1),
                    "shrunk": ("malloc", 1, 0), "moved": ("malloc", 1, 0), "pages": ("mmap", 0, 1),
                    "remapped": ("mmap", 0, 1), "larger": ("mmap", 1, 0), "sbrk": ("sbrk", 1, 1)}
        found = {name: {(block.allocator, block.first >= 0, block.last >= 0) for block in self.named(name)}
                 for name in self.reported}
        self.assertEqual(found, {name: {life} for name, life in expected.items()})

    def test_no_other_block_is_the_programs_but_what_munmap_leaves(self):
        own = [block for block in self.blocks
               if function_at(self.program, block.frames[0]) in ("before", "inside", "main")]
        others = [(block.address, block.bytes) for block in own
                  if not any(block in self.named(name) for name in self.reported)]
        pages = self.reported["pages"][0]
        self.assertEqual(others, [(pages, PAGE), (pages + 2 * PAGE, 2 * PAGE)])
        self.assertEqual(len(own), len(self.reported) + 2)

    def test_an_access_lies_in_exactly_the_block_that_was_live(self):
        site = int(symbol(self.program, "touch_site"), 16)
        touches = [(seq, at) for seq, pc, at in rows_of(self.run_path, "retired", "seq pc data_address")
                   if pc == site]
        names = ["early", "first", "second", "shrunk", "moved", "pages", "larger", "sbrk"]
        self.assertEqual(self.reported["first"], self.reported["second"])
        self.assertEqual(self.reported["shrunk"][0], self.reported["growing"][0])
        found = [[block for block in self.blocks if is_live(block, seq) and 0 <= at - block.address < block.bytes]
                 for seq, at in touches]
        self.assertEqual(found, [[self.named(name)[-1 if name == "second" else 0]] for name in names])

    def test_no_two_blocks_share_a_byte_at_one_seq(self):
        for a in self.blocks:
            for b in self.blocks:
                if a is not b and 0 <= b.address - a.address < a.bytes:
                    self.assertFalse(is_live(a, b.first) or is_live(b, a.first), (a, b))

    def test_sql_has_the_same_rows(self):
        rows = sql_rows(self.run_path, "select address + 0, bytes, allocator, return_address + 0 from allocations "
                                       "cross join allocation_stacks using (stack) where depth = 0")
        self.assertEqual(rows, [(*block[:2], block.allocator, block.frames[0]) for block in self.blocks])

    def test_warming_and_partitions_change_nothing(self):
        def timeless(blocks):
            return [block._replace(first=block.first >= 0, last=block.last >= 0) for block in blocks]

        run = self.trace("--elf", self.program, "--skip", 1000, "--warm", 500, *WINDOW)
        self.assertEqual(timeless(blocks_of(run)), timeless(self.blocks))
        run = self.trace("--elf", self.program, "--skip-to", "roi_begin", "--warm", "all", "--stop-pc", "roi_end")
        self.assertEqual(timeless(blocks_of(run)), timeless(self.blocks))
        run = self.trace("--elf", self.program, *FROM_BEGIN, "--partition-events", 3000)
        self.assertEqual(blocks_of(run), self.blocks)

    def test_a_checkpoint_keeps_the_heap_even_inside_malloc(self):
        """The first checkpoint is an untraced run's, which has no heap, and is made again."""
        direct = ["--elf", self.program, "--skip", 100_000, "--skip-to", "_int_malloc", "--instructions", 2000]
        expected = self.trace(*direct)
        self.assertGreater(len(blocks_of(expected)), 100)
        folder = self.new_path()
        self.sim(*direct, "--checkpoints", folder)
        stamps = []
        for _ in range(2):
            run = self.trace(*direct, "--checkpoints", folder)
            self.assertEqual(blocks_of(run), blocks_of(expected))
            self.assertEqual(description_of(run), description_of(expected))
            self.assertEqual(*(columns(each, "requests", "miss_class")[0].tolist() for each in (run, expected)))
            stamps.append({path: path.stat().st_ino for path in folder.glob("*.checkpoint")})
        self.sim(*direct, "--checkpoints", folder)
        self.assertEqual(stamps, 2 * [{path: path.stat().st_ino for path in folder.glob("*.checkpoint")}])

    def test_a_stripped_program_has_its_calls_but_no_heap(self):
        stripped = self.new_path()
        call("riscv64-linux-gnu-strip", self.program, "-o", stripped)
        run = self.trace("--elf", stripped, "--skip-to", symbol(self.program, "roi_begin"), "--instructions", 100)
        self.assertEqual(blocks_of(run), [])
        self.assertEqual([description_of(each)["has_allocations"] for each in (run, self.run_path)], [False, True])
        self.assertEqual(description_of(run)["call_stack"], description_of(self.run_path)["call_stack"])
        start, end = description_of(run)["program_break"]
        self.assertTrue(start <= self.reported["early"][0] < end)


class Calls(Traced):
    def test_the_open_calls_are_those_that_the_program_sees(self):
        require("qemu-riscv64")
        program = guest("record/calls.cc", "-O0")
        from_main, _, _, *descents = (int(word, 16) for word in call("qemu-riscv64", program).stdout.split())
        for way in (["--start-pc", "roi_begin"], ["--skip-to", "roi_begin"],
                    ["--skip-to", "roi_begin", "--warm", 3000]):
            with self.subTest(way):
                run = self.trace("--elf", program, *way, "--stop-pc", "roi_end")
                _, local, numbers, *_ = (int(word, 16) for word in (run / "stdout.txt").read_text().split())
                description = description_of(run)
                calls = description["call_stack"]
                # Up to a cycle's commits come before the window, so the call of roi_begin may be in the trace.
                self.assertEqual(calls[2:2 + 1 + len(descents)], [from_main, *descents])
                self.assertEqual(function_at(program, calls[0]), "_start")
                self.assertLessEqual(len(calls), 2 + 1 + len(descents) + 1)
                self.assertTrue(description["stack"][0] <= local < description["stack"][1])
                block, = (block for block in blocks_of(run) if block.address == numbers)
                self.assertEqual(block.bytes, 123 * 8)
                self.assertIn("fill()", [function_at(program, frame) for frame in block.frames])

    def test_a_very_deep_stack_keeps_its_innermost_calls(self):
        program = guest("record/calls.cc", "-O0")
        run = self.trace("--elf", program, *FROM_BEGIN, "--", 20_000)
        innermost = [int(word, 16) for word in (run / "stdout.txt").read_text().split()[3:]]
        description = description_of(run)
        self.assertEqual(description["call_stack"][-9:-1], innermost)
        # Three calls lead to main, 20,001 descend, and one is roi_begin's.
        self.assertEqual((len(description["call_stack"]), description["omitted_calls"]), (16384, 20_005 - 16384))

    def test_a_bare_program_has_its_calls_too(self):
        text = ".globl _start\n_start: li sp, 1024\njal f\nf: addi sp, sp, -16\njal g\ng: li a1, 1\nsw a1, 64(zero)\n"
        program = self.executable("bare.S", text, "riscv64-unknown-elf-gcc", "-march=rv32i", "-mabi=ilp32", "-nostdlib",
                                  "-Wl,-n,-Ttext=0")
        for options in (["--core", "advanced", "--skip", 4], ["--core", "baseline", "--skip", 2, "--warmup", 2]):
            run = self.trace("--elf", program, "--tohost", 64, *options)
            self.assertEqual(description_of(run)["call_stack"], [8, 16])


class Accesses(Traced):
    def accesses(self, run):
        return [pair for pair in rows_of(run, "retired", "data_address data_bytes") if pair != (-1, -1)]

    def test_a_program_has_each_address_and_size(self):
        program = guest("record/accesses.c")
        area = int(symbol(program, "area"), 16)
        run = self.trace("--elf", program, *FROM_BEGIN)
        self.assertEqual([(address - area, size) for address, size in self.accesses(run)[:10]],
                         [(1, 1), (2, 2), (4, 4), (8, 8), (16, 4), (24, 8), (61, 8), (0, 4), (4096, 1), (8192, 1)])
        names = [row["name"] for row in table("query", run, "select name from columns where relation = 'lifecycles'")]
        self.assertEqual(names[names.index("iteration"):][:3], ["iteration", "data_address", "data_bytes"])

    def test_a_cold_miss_is_a_cold_start_only_on_a_page_that_was_skipped(self):
        program = guest("record/accesses.c")
        area = int(symbol(program, "area"), 16)
        for options, expected in (([], [(4096, "cold-start"), (8192, "cold")]), (["--warm", "all"], [(8192, "cold")])):
            run = self.trace("--elf", program, *FROM_BEGIN, *options)
            self.assertEqual(sql_rows(run, f"select address - {area}, miss_class from requests where cache = 'l1d' and "
                                           f"address in ({area + 4096}, {area + 8192}) order by 1"), expected)

    def test_a_champsim_trace_has_addresses_but_no_sizes(self):
        kernel = 0xffff_8000_0000_1234
        records = [record(0x1000, [1], loads=[0x5008, 0x6000]), record(0x1004, [2], [1]),
                   record(0x1008, stores=[0x7001]), record(0x100c, loads=[0x8002], stores=[0x9000]),
                   record(0x1010, [1], loads=[kernel])]
        run = self.trace("--champsim", self.new_file("trace", b"".join(records)))
        self.assertEqual(self.accesses(run), [(0x5008, -1), (0x7001, -1), (0x8002, -1), (kernel - 2**64, -1)])

    def test_each_in_order_core_has_them_too(self):
        text = (".globl _start\n_start: li a0, 256\nsw a0, 4(a0)\nlb a1, 5(a0)\nsh a1, 10(a0)\nlw a1, 8(a0)\n"
                "li a1, 1\nsw a1, 64(zero)\n")
        program = self.executable("bare.S", text, "riscv64-unknown-elf-gcc", "-march=rv32i", "-mabi=ilp32", "-nostdlib",
                                  "-Wl,-n,-Ttext=0")
        for options in (["single"], ["baseline"], ["advanced", "--data-memory", "dram"],
                        ["advanced", "--fidelity", "reference"]):
            with self.subTest(options):
                run = self.trace("--elf", program, "--tohost", 64, "--core", *options)
                self.assertEqual(self.accesses(run), [(260, 4), (261, 1), (266, 2), (264, 4), (64, 4)])


class Stored(Case):
    def facts(self, version, form):
        run = shutil.copytree(ROOT / "tests/stored" / version / form, self.new_path())
        counts = sql_rows(run, "select (select count(*) from allocations where bytes = 64), "
                               "(select count(distinct data_address / 64) from retired), "
                               "(select count(*) from requests where cache = 'l1d' and miss_class = 'cold-start')")
        self.assertEqual(len(blocks_of(run)), counts[0][0])
        return (*counts[0], len(description_of(run).get("call_stack", [])))

    def test_the_first_format_has_none_of_it_and_the_second_has_its_list(self):
        for form in ("trace", "mfir"):
            self.assertEqual(self.facts("v1", form), (0, 0, 0, 0))
            self.assertEqual(self.facts("v2", form), (40, 40, 40, 2))
