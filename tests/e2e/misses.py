"""Runs of tests/guests/misses/kernels.c, on caches so small that short windows miss them."""
import functools

from support import WINDOW, Case, guest, settings, table

LINE = 64
ROUNDS = 4
# 128, 512 and 2,048 lines, in 16, 64 and 128 sets.
CACHES = ("l1d.size=8KiB", "l1d.ways=8", "l2.size=32KiB", "l2.ways=8", "llc.size=128KiB")


class KernelCase(Case):
    @classmethod
    @functools.cache
    def kernel(cls, name, *changes, window=tuple(WINDOW), flags=()):
        return cls.sim("--elf", guest("misses/kernels.c", *flags), "--trace", *window, *settings(*CACHES, *changes),
                       "--", name)[0]

    @staticmethod
    def row_of(run, name, module="objects", **keys):
        [row] = [row for row in table("analyze", run, module)
                 if row["object"] == name and all(row[key] == value for key, value in keys.items())]
        return row
