"""Small logs whose waits can be worked out by hand. Times are in cycles."""
import json

import logs
from logs import gem5, kanata_lines, record
from runs import sql_rows, sql_value
from support import microflow


def causes(run):
    return dict(sql_rows(run, "select cause, sum(cycles) from causes group by 1"))


def branches(redirects):
    """A mispredicted branch for each distance from its issue to the next fetch, and then one more instruction."""
    records, fetch = [], 10
    for i, redirect in enumerate(redirects):
        records += [record(0x1000 + 0x100 * i, "bne a0, a1, 256", fetch),
                    record(0x1004 + 0x100 * i, "nop", fetch, ran=False)]
        fetch += 4 + redirect
    return gem5(*records, record(0x9000, "nop", fetch))


class Loads(logs.LogCase):
    def writebacks(self, *records):
        run, _ = self.imported(gem5(*records))
        microflow("check", run)
        rows = sql_rows(run, "select writeback_cycle from retired where unit = 'load' order by seq")
        return [cycle for cycle, in rows]

    def test_a_pointer_chase_waits_for_memory_at_no_named_level(self):
        chase = [record(0x100, "ld a0, 0(a0)", 10, issue=14 + 90 * i, commit=16 + 90 * (i + 1)) for i in range(8)]
        run, summary = self.imported(gem5(*chase))
        self.assertEqual(sql_rows(run, "select +pc, cause, cycles from causes where cause != 'pipeline'"),
                         [(0x100, "memory", 8 * 90)])
        self.assertEqual(sql_value(run, "select count(level) from retired"), 0)
        self.assertIn("inferred 8 times: the return of a load's data", " ".join(summary["notes"]))

    def test_a_hit_in_the_shadow_of_a_miss_stays_a_hit(self):
        self.assertEqual(self.writebacks(record(0x100, "ld a0, 0(s0)", 10, commit=116),
                                         record(0x104, "ld a1, 0(s1)", 10, commit=116),
                                         record(0x108, "add a2, a0, a1", 10, issue=114)), [114, 15])

    def test_a_consumer_dates_a_load_that_is_never_the_oldest(self):
        self.assertEqual(self.writebacks(record(0x100, "ld a0, 0(s0)", 10, commit=216),
                                         record(0x104, "ld a1, 0(s1)", 10, commit=216),
                                         record(0x108, "addi a2, a1, 1", 10, issue=44, commit=216)), [214, 44])

    def test_a_late_commit_does_not_date_data_that_was_used_long_before(self):
        self.assertEqual(self.writebacks(record(0x100, "ld a0, 0(s0)", 10, commit=216),
                                         record(0x108, "addi a2, a0, 1", 10, issue=15, commit=216)), [15])


class Waits(logs.LogCase):
    def test_a_misprediction_costs_the_usual_redirect_wherever_the_slow_one_is(self):
        for redirects in [3, 3, 3, 103], [103, 3, 3, 3]:
            found = causes(self.imported(branches(redirects))[0])
            self.assertEqual((found["mispredict"], found["icache"]), (4 * (3 + 4), 100))

    def test_a_lone_misprediction_costs_no_more_than_the_limit(self):
        found = causes(self.imported(branches([103]))[0])
        self.assertEqual((found["mispredict"], found["icache"]), (16 + 4, 103 - 16))

    def test_a_pause_of_fetch_is_a_wait_for_a_line_only_at_a_new_line(self):
        for pc, cause in (0x140, "icache"), (0x104, "unknown"):
            self.assertEqual(causes(self.imported(gem5(record(0x100, "nop", 10), record(pc, "nop", 61)))[0])[cause], 50)

    def test_a_store_is_done_when_the_log_says_and_frees_its_entry_in_order(self):
        text = gem5(record(0x100, "sd a0, 0(s0)", 10, store=117), record(0x104, "sd a0, 8(s0)", 10, store=30),
                    record(0x108, "sd a0, 16(s0)", 11, dispatch=119))
        run, summary = self.imported(text.replace("store:15000", "store:14777"))  # between two edges of the clock
        self.assertEqual(summary["period_ticks"], 500)
        self.assertEqual(sql_rows(run, "select seq, done_cycle, release_cycle, level from drains"),
                         [(1, 117, 117, None), (2, 30, 117, None)])
        self.assertEqual(sql_rows(run, "select +pc, cycles from causes where cause = 'memory'"), [(0x100, 117 - 17)])
        self.assertIn("expected a tick after store:",
                      self.imported(text.replace("store:15000", "store:x"), status=2)[1])

    def test_a_fence_waits_for_a_store_and_a_load_for_the_fence(self):
        run, _ = self.imported(gem5(record(0x100, "sd a0, 0(s0)", 10, store=117),
                                    record(0x104, "fence iorw, iorw", 10, issue=118),
                                    record(0x108, "ld a0, 0(s1)", 10, issue=119)))
        self.assertEqual(sql_rows(run, "select issue_bound, issue_source from retired where seq > 1"),
                         [("store-forward", 1), ("memory-order", 2)])
        self.assertNotIn("unknown", causes(run))

    def test_a_load_that_was_issued_again_waits_for_memory(self):
        run, summary = self.imported(gem5(record(0x100, "ld a0, 0(s0)", 10),
                                          record(0x104, "ld a1, 0(s1)", 10, issue=200)))
        self.assertEqual(sql_rows(run, "select issue_cycle - dispatch_cycle from retired"), [(0,), (0,)])
        self.assertEqual((causes(run)["memory"], causes(run).get("unknown")), (201 - 14, None))
        self.assertIn("a load's first issue", " ".join(summary["inferred"]))

    def test_divisions_wait_for_their_unit(self):
        run, _ = self.imported(gem5(*(record(0x100 + 4 * i, f"div a{i}, s0, s1", 10, issue=14 + 20 * i, latency=20)
                                      for i in range(3))))
        self.assertEqual((causes(run)["port"], causes(run)["execute"]), (40, 20))

    def test_a_load_that_passed_a_store_is_squashed_by_it(self):
        run, _ = self.imported(gem5(record(0x100, "sd a0, 0(s0)", 10, issue=20),
                                    record(0x104, "ld a1, 0(s1)", 10, commit=0),
                                    record(0x104, "ld a1, 0(s1)", 24)))
        self.assertEqual(sql_rows(run, "select seq, cause, first_seq from squashes"), [(1, "memory-order", 2)])

    def test_a_system_call_is_no_misprediction(self):
        run, summary = self.imported(gem5(record(0x100, "bnez a0, 8", 10),
                                          record(0x104, "ecall", 10, issue=19, commit=0),
                                          record(0x108, "nop", 40)))
        self.assertEqual(sql_value(run, "select count(mispredict) from retired"), 0)
        self.assertEqual(causes(run)["serialize"], (19 - 17) + (40 - 20) + 4)
        self.assertIn("1 system instructions ran", " ".join(summary["notes"]))


def one_after_another(labels, ids=None):
    lines = []
    for number, label in zip(ids or range(len(labels)), labels, strict=True):
        lines += [f"I {number} 0 0", f"L {number} 0 {label}", "C 1", f"R {number} 0 0"]
    return lines


class Kanata(logs.LogCase):
    def test_addresses_in_labels(self):
        forms = ["80000010: {}", "0x80000010 {}", "PC 80000010 {}", "pc=0x80000010, {}", "[0x80000010] {}",
                 "7: PC: 80000010 {}",
                 "0x0000000080000010 (0x00053503) {}", "80000010: 00053503 {}", "{} pc:'h80000010"]
        run, _ = self.imported(kanata_lines(*one_after_another([form.format("ld a0, 0(a0)")
                                                                for form in forms] + ["PC 80000014"])))
        self.assertEqual(sql_rows(run, "select +pc, unit from retired"),
                         [(0x80000010, "load")] * len(forms) + [(0x80000014, None)])

    def test_the_notes_say_what_the_labels_lack(self):
        run, summary = self.imported(kanata_lines(*one_after_another(["add a0, a0, a1", "auipc a0, 0x10",
                                                                      "10: frob a0", "PC 14"])))
        self.assertEqual(sql_rows(run, "select +pc from retired"), [(None,), (None,), (0x10,), (0x14,)])
        self.assertIn("no address for 2 retired", " ".join(summary["notes"]))
        self.assertIn("no disassembly for 1 retired", " ".join(summary["notes"]))
        self.assertRegex(summary["dropped"][0], "disassembly of 1 retired .*: frob$")
        stored = json.loads((run / "mfir/manifest.json").read_text())["description"]["notes"]
        self.assertTrue(all(any(said in note for note in stored) for said in summary["dropped"] + summary["inferred"]))

    def test_lines_that_are_no_commands_are_counted_and_passed_over(self):
        text = kanata_lines("I 0 0 0", "L 0 1 one", "R 0 0 0").replace("one\n",
                                                                       "one\nLoad of two\nI am three\n# four\n")
        summary = self.imported(text)[1]
        self.assertEqual((summary["retired"], summary["dropped"]),
                         (1, ["3 lines are no commands, and are left out; the first is line 4"]))
        self.assertIn("log:3: expected a number after S",
                      self.imported(kanata_lines("I 0 0 0", "S x 0 F"), status=2)[1])

    def test_ids_need_only_be_unique(self):
        lines = one_after_another(["10: nop", "14: nop", "18: nop"], [9, 2**60, 4]) + ["W 4 9 0", "W 9 4 0"]
        run, summary = self.imported(kanata_lines(*lines))
        self.assertEqual(sql_rows(run, "select seq, +pc, producer1 from retired"),
                         [(9, 0x10, None), (10, 0x14, None), (11, 0x18, 9)])
        self.assertIn("1 W commands name no older", summary["dropped"][0])
        self.assertIn("ids must be unique", self.imported(kanata_lines(*one_after_another("ab", [3, 3])), status=2)[1])

    def test_lanes_of_one_cycle_take_the_order_of_their_retirement(self):
        run, _ = self.imported(kanata_lines("I 1 0 0", "I 0 0 0", "L 1 0 14: nop", "L 0 0 10: nop", "C 1", "R 0 0 0",
                                            "C 1", "R 1 1 0"))
        self.assertEqual(sql_rows(run, "select seq, +pc from retired"), [(0, 0x10), (1, 0x14)])

    def test_tooltips_give_misses_and_data_addresses(self):
        run, _ = self.imported(kanata_lines(
            "I 0 0 0", "L 0 0 lw a0, 0(a1)", "L 0 1 id 0\\npc: 0x40", "S 0 0 F", "S 0 1 stl", "L 0 1 i-cache-miss\\n",
            "C 31", "S 0 0 Ds",
            "C 1", "S 0 0 X", "L 0 1 \\n = load([#0x2540])\\nD$-miss. MSHR alloc: 0", "C 2", "S 0 0 Wb", "C 40",
            "S 0 0 X", "C 2",
            "S 0 0 Wb", "C 1", "R 0 0 0"))
        self.assertEqual(sql_rows(run, "select +pc, +data_address, fetch_wait, writeback_cycle - issue_cycle, level "
                                       "from retired"),
                         [(0x40, 0x2540, 30, 44, None)])

    def test_a_wait_for_a_logged_producer_is_no_wait_for_a_port(self):
        lines = [line for i in range(3) for line in (f"I {i} 0 0", f"L {i} 0 {10 + 4 * i}: addi a0, a0, 1",
                                                     f"S {i} 0 Ds")]
        for i in range(3):
            lines += [f"W {i} {i - 1} 0"] * (i > 0) + [f"S {i} 0 X", "C 1", f"S {i} 0 Wb", f"R {i} {i} 0"]
        found = causes(self.imported(kanata_lines(*lines))[0])
        self.assertEqual((found["execute"], found.get("port")), (3, None))

    def test_different_texts_at_one_address_are_micro_ops(self):
        labels = ["10: ADD_R_M : ld t1, DS:[rax]", "10: ADD_R_M : add rbx, rbx, t1", "13: JMP_I : wripi t1, 0",
                  "13: JMP_I : wripi t1, 0"]
        run, summary = self.imported(kanata_lines(*one_after_another(labels)))
        self.assertEqual((summary["retired"], sql_rows(run, "select micro_op from retired")),
                         (3, [(None,), (1,), (None,), (None,)]))
