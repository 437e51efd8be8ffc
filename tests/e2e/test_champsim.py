"""ChampSim traces, which the tests generate, drive the out-of-order core."""
import io
import lzma
import random
import tarfile

from support import Case
from traces import COMPRESSIONS, IP, SP, loop, record


def counters(result):
    return {key: result[key] for key in ("status", "cycles", "retired_instructions", "observations", "tma")}


class ChampSim(Case):
    def write(self, data):
        return self.new_file("trace.gz", data)  # whatever it holds

    def play(self, data, *options, status=0):
        return self.sim("--champsim", self.write(data), "--machine", "champsim", *options, status=status)[1]

    def test_a_whole_trace_passes_with_exact_counts_and_no_oracle(self):
        result = self.play(loop(400))
        self.assertEqual((result["status"], result["verified"], result["retired_instructions"]), ("passed", None, 2000))
        self.assertEqual([result["observations"][name] for name in ("branches", "loads", "stores")], [1200, 400, 400])

    def test_every_layout_and_compression_is_recognised_by_content(self):
        expected = counters(self.play(loop(400)))
        for cloudsuite in (False, True):
            for name, compress in [("raw", bytes), *COMPRESSIONS.items()]:
                with self.subTest(name, cloudsuite=cloudsuite):
                    self.assertEqual(counters(self.play(compress(loop(400, cloudsuite=cloudsuite)))), expected)

    def test_branches_are_classified_from_their_registers(self):
        def mispredicts(call, back):
            """Each pass calls one function from a random place; only a return stack knows the way back."""
            rng, data = random.Random(2), b""
            for _ in range(600):
                site = 0x1000 + 64 * rng.randrange(8)
                data += record(site, *call, taken=True) + record(0x5000, *back, taken=True) + record(site + 4, [1], [1])
            return self.play(data, "--warmup", 900)["observations"]["mispredicts"]

        call, indirect_call, back, jump = ([IP, SP], [IP, SP]), ([IP, SP], [IP, SP, 3]), ([IP, SP], [SP]), ([IP], [])
        self.assertEqual((mispredicts(call, back), mispredicts(indirect_call, back)), (0, 0))
        self.assertGreater(mispredicts(jump, back), 200)

    def test_registers_carry_dependences(self):
        def cycles(reads):
            return self.play(record(0x1000, [1], reads) * 3000, "--warmup", 1000, "--instructions", 1000)["cycles"]

        self.assertEqual(cycles([1]), 1000)
        self.assertLess(cycles([2]), 500)

    def test_a_trace_never_wraps(self):
        result = self.play(loop(100), "--skip", 100, "--warmup", 100, "--instructions", 300)
        self.assertEqual(result["retired_instructions"], 300)
        for window in (["--instructions", 501], ["--skip", 400, "--instructions", 101], ["--skip", 501],
                       ["--warmup", 500]):
            with self.subTest(window):
                self.assertEqual(self.play(loop(100), *window, status=1)["status"], "failed")

    def test_a_cut_trace_serves_windows_in_its_good_part_and_otherwise_names_the_record(self):
        whole = loop(6000)
        window = ["--skip", 100, "--instructions", 1000]
        expected = counters(self.play(whole, *window))
        for name, data in [("raw", whole[:64 * 5000 + 7])] + [(name, COMPRESSIONS[name](whole)[:-999])
                                                              for name in ("xz", "gz", "zst")]:
            with self.subTest(name):
                self.assertEqual(counters(self.play(data, *window)), expected)
                for options in ([], ["--skip", 29999]):
                    result = self.play(data, *options, status=1)
                    self.assertEqual(result["status"], "failed")
                    self.assertRegex(result["reason"], "record 5001" if name == "raw" else r"record \d+")

    def test_a_window_may_end_at_the_last_good_record(self):
        result = self.play(loop(100) + b"cut", "--instructions", 500)
        self.assertEqual((result["status"], result["retired_instructions"]), ("region", 500))

    def test_what_is_no_trace_is_named(self):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:xz") as archive:
            archive.add(self.write(loop(10)), "trace")
        for words, data in [("tar archive", packed.getvalue()), ("empty", b""), ("empty", lzma.compress(b"")),
                            ("wrong record layout", random.Random(3).randbytes(9999)),
                            ("less than one record", b"short")]:
            with self.subTest(words):
                self.assert_refused(words, "--champsim", self.write(data))

    def test_a_bad_checksum_is_named(self):
        for name, offset in [("gz", -6), ("zst", -2), ("bz2", -3), ("xz", -30)]:
            with self.subTest(name):
                data = bytearray(COMPRESSIONS[name](loop(2000)))
                data[offset] ^= 1
                result = self.play(data, status=1)
                self.assertEqual(result["status"], "failed")
                self.assertRegex(result["reason"], "checksum")

    def test_markers_are_addresses(self):
        result = self.play(loop(10), "--start-pc", "0x1004", "--stop-pc", "0x1008")
        self.assertEqual((result["status"], result["retired_instructions"]), ("passed", 3))
        self.assert_refused("no symbols", "--champsim", self.write(loop(1)), "--start-pc", "main")
