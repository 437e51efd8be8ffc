"""Disassembly gives units, branches and producers. The expected values are read from the manuals (model-labelled)."""
import logs
from logs import gem5, record
from runs import sql_rows, sql_value
from support import microflow


class Operands(logs.LogCase):
    def test_each_syntax(self):
        for name, (isa, listing) in logs.LISTINGS.items():
            with self.subTest(name):
                run, summary = self.imported(logs.listing(listing))
                rows = sql_rows(run, "select unit, control, producer1, producer2, producer3, producer4 "
                                     "from retired order by seq")
                found = [(text, unit if control == "none" else control, set(producers) - {None})
                         for (text, *_), (unit, control, *producers) in zip(listing, rows, strict=True)]
                self.assertEqual(found, [(text, kind, set(producers)) for text, kind, *producers in listing])
                self.assertEqual((summary["isa"], summary["dropped"]), (isa, []))

    def test_the_instruction_set_can_be_given(self):
        text = gem5(record(0x100, "add x0, x1, x2", 10), record(0x104, "add x3, x0, x0", 11))
        for isa, producer in ("riscv", None), ("arm", 1):  # only RISC-V's x0 is always zero
            self.assertEqual(sql_value(self.imported(text, "--isa", isa)[0], "select max(producer1) from retired"),
                             producer)
        self.assertIn("riscv, arm or x86", self.imported(text, "--isa", "vax", status=2)[1])


class MicroOps(logs.LogCase):
    def test_an_x86_branch_is_mispredicted_like_any_other(self):
        run, summary = self.imported(gem5(
            record(0x100, "  CMP_M_I : ld   t1, DS:[rax]", 10, commit=66),
            record(0x100, "  CMP_M_I : subi   t0, t1, 0x5", 10, 1, issue=64),
            record(0x104, "  JZ_I : rdip   t1", 11, commit=67),
            record(0x104, "  JZ_I : limm   t2, 0x20", 11, 1, commit=67),
            record(0x104, "  JZ_I : wrip   t1, t2", 11, 2, issue=65),
            record(0x106, "  NOP : fault   NoFault", 11, ran=False),
            record(0x126, "  NOP : fault   NoFault", 69)))
        self.assertEqual((summary["retired"], summary["squashed"]), (3, 1))
        self.assertEqual(sql_rows(run, "select sum(instruction_count), count(*) from lifecycles where commit_cycle"),
                         [(3, 6)])
        self.assertEqual(sql_rows(run, "select +pc, cause, cycles from causes where cycles > 4"),
                         [(0x100, "memory", 50), (0x104, "mispredict", 4 + 4)])
        self.assertIn("wrip", sql_value(run, "select disassembly from sites where pc = 0x104"))

    def test_microcode_that_skips_loops_and_is_cut_off(self):
        steps = [(0x100, 3, "DIV_R : divq rax"), (0x104, 0, "MOVS_E_M_M : and t0, rcx, rcx"),
                 (0x104, 4, "MOVS_E_M_M : br 0x2"),
                 (0x104, 2, "MOVS_E_M_M : wrip t1, t2"), (0x104, 4, "MOVS_E_M_M : br 0x2")]
        run, summary = self.imported(gem5(*(record(pc, text, 10 + i, micro) for i,
                                            (pc, micro, text) in enumerate(steps))))
        self.assertEqual((summary["retired"], sql_rows(run, "select micro_op, control from retired")),
                         (1, [(place, "none") for place in (3, None, 1, 2, 3)]))
        microflow("check", run)
