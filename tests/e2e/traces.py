"""ChampSim traces, in both layouts and every compression."""
import bz2
import gzip
import lzma
import random
import struct
import subprocess

SP, FLAGS, IP = 6, 25, 26
COMPRESSIONS = {"xz": lzma.compress, "gz": gzip.compress, "bz2": bz2.compress,
                "zst": lambda data: subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout}


def record(pc, writes=(), reads=(), stores=(), loads=(), taken=False, cloudsuite=False):
    def padded(values, count):
        return [*values, *[0] * (count - len(values))]

    layout, outputs = ("<Q2B4B4B6x4Q4Q8x", 4) if cloudsuite else ("<Q2B2B4B2Q4Q", 2)
    return struct.pack(layout, pc, IP in writes, taken, *padded(writes, outputs), *padded(reads, 4),
                       *padded(stores, outputs), *padded(loads, 4))


def loop(passes, **layout):
    """Five records a pass: a load, a call, a store, a return and the loop's branch."""
    rng = random.Random(1)
    return b"".join(b"".join([
        record(0x1000, [1], [2], loads=[0x100000 + 64 * rng.randrange(4096)], **layout),
        record(0x1004, [IP, SP], [IP, SP], taken=True, **layout),
        record(0x2000, [], [1], stores=[0x900000 + 8 * n], **layout),
        record(0x2004, [IP, SP], [SP], taken=True, **layout),
        record(0x1008, [IP], [IP, FLAGS], taken=True, **layout),
    ]) for n in range(passes))
