"""`export --to champsim`: the records by ChampSim's own rules, and read back by `sim`."""
import bz2
import gzip
import lzma
import struct
import subprocess
from collections import Counter, namedtuple

from host import host_guest, require_recorder
from support import Case, guest, microflow
from traces import FLAGS, IP, SP

Record = namedtuple("Record", "pc is_branch taken writes reads stores loads")
# Of branches.S: 100 turns of 22 instructions, with one before and three after.
TURN, ALL = 22, 2204


def records_of(data):
    return [Record(*row[:3], *({*row[start:end]} - {0} for start, end in ((3, 5), (5, 9), (9, 11), (11, 15))))
            for row in struct.iter_unpack("<Q2B2B4B2Q4Q", data)]


def kind_of(record):
    """As ChampSim infers it, from which special registers are read and written, and whether any other is read."""
    if IP not in record.writes:
        return None
    reads = {name if name in (SP, FLAGS, IP) else "other" for name in record.reads}
    if SP in record.writes:
        kinds = {"call": [{SP, IP}], "indirect-call": [{SP, IP, "other"}], "return": [{SP}, {SP, "other"}]}
    else:
        kinds = {"jump": [set(), {IP}], "indirect-jump": [{"other"}],
                 "conditional": [{IP, FLAGS}, {IP, "other"}, {IP, FLAGS, "other"}]}
    return next((kind for kind, ways in kinds.items() if reads in ways), "other")


class Exporting(Case):
    def export(self, *options, name="trace"):
        self.trace = self.new_path(name)
        self.said = microflow("export", self.file, "--to", "champsim", "-o", self.trace, *options).stderr
        return self.trace.read_bytes()


class X86(Exporting):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()
        cls.file = cls.new_path("recording")
        microflow("record", "-o", cls.file, "--", host_guest("branches.S"))

    def test_each_branch_has_its_kind_and_its_outcome(self):
        records = records_of(self.export())
        self.assertEqual(Counter(map(kind_of, records)), {"call": 100, "indirect-call": 300, "return": 400, "jump": 100,
                                                          "indirect-jump": 200, "conditional": 300, None: ALL - 1400})
        self.assertEqual([bool(record.is_branch) for record in records], [bool(kind_of(record)) for record in records])
        self.assertEqual(sum(record.taken for record in records), 1400 - 100 - 1)
        self.assertIn(f"{ALL} instructions with 1400 branches", self.said)

    def test_accesses_and_dependences_are_kept(self):
        turn = records_of(self.export("--skip", 1, "--instructions", TURN))
        call, back, address, through_register = turn[:4]
        self.assertEqual((len(call.stores), call.stores), (1, back.loads))
        self.assertEqual(through_register.reads - {SP, IP}, address.writes)
        locked, count, branch = turn[-3:]
        self.assertEqual((len(locked.loads), locked.loads), (1, locked.stores))
        self.assertEqual((count.writes - count.reads, branch.reads), ({FLAGS}, {FLAGS, IP}))
        self.assertEqual(sum(len(record.loads) for record in turn), 10)
        self.assertEqual(sum(len(record.stores) for record in turn), 7)

    def test_a_window_is_that_part_of_the_whole(self):
        whole = self.export()
        for options, start, end in ((["--skip", 100, "--instructions", 50], 100, 150),
                                    (["--instructions", "1G"], 0, ALL),
                                    (["--start-pc", "turn", "--stop-pc", "done", "--thread", 1], 1, ALL - 3),
                                    (["--skip", 2, "--skip-to", "turn"], 1 + TURN, ALL)):
            self.assertEqual(self.export(*options), whole[64 * start:64 * end], options)

    def test_the_ending_chooses_the_compression(self):
        def unzstd(data):
            return subprocess.run(["zstd", "-d"], input=data, capture_output=True, check=True).stdout

        whole = self.export()
        expanders = {"xz": lzma.decompress, "gz": gzip.decompress, "bz2": bz2.decompress, "zst": unzstd}
        for ending, expand in expanders.items():
            self.assertEqual(expand(self.export(name=f"trace.{ending}")), whole)

    def test_a_refusal_leaves_the_files_as_they_were(self):
        kept, recording = self.new_file("kept", "kept"), self.file.read_bytes()
        cut = self.new_file("cut", recording[:len(recording) // 2])
        for words, file, options in (("ends after 2204", self.file, ["--skip", ALL]),
                                     ("thread 2", self.file, ["--thread", 2]),
                                     ("before the window opens", self.file, ["--skip-to", "0x10"]),
                                     ("before the window closes", self.file, ["--stop-pc", "0x10"]),
                                     ("--seq is for a run", self.file, ["--seq", 1]),
                                     ("is a directory", self.scratch, []),
                                     (str(cut), cut, [])):
            done = microflow("export", file, "--to", "champsim", "-o", kept, *options, status=None)
            self.assertIn(done.returncode, (1, 2))
            self.assertIn(words, done.stderr)
        self.assertEqual((list(kept.parent.iterdir()), kept.read_text()), ([kept], "kept"))
        export = ["export", self.file, "--to", "champsim", "-o"]
        self.assertIn("the recording itself", microflow(*export, self.file, status=2).stderr)
        self.assertEqual(self.file.read_bytes(), recording)
        self.assertIn("No space left", microflow(*export, "/dev/full", status=1).stderr)
        self.assertIn("--skip needs a recording",
                      microflow("export", self.scratch, "--to", "kanata", "--skip", 1, "-o", kept, status=2).stderr)


class RiscV(Exporting):
    def test_sim_reads_back_the_branches_that_the_program_executes(self):
        def controls(*workload):
            run = self.sim(*workload[:2], "--trace", *workload[2:])[0]
            return microflow("query", run, "SELECT control, count(*) FROM retired GROUP BY 1 ORDER BY 1").stdout

        program, self.file = guest("ooo/mixer.c"), self.new_path("recording")
        microflow("record", "-o", self.file, "--", program, 1, 20)
        self.export(name="trace.xz")
        executed = controls("--elf", program, "--", 1, 20)
        self.assertIn("indirect", executed)
        self.assertEqual(controls("--champsim", self.trace), executed)
