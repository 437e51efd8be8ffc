"""The classes of misses, against a model of the three Cs. Each load of the traces waits for the one before it."""
import random

from runs import sql_rows
from support import Case, guest, settings
from traces import record

LINE, SETS, WAYS = 64, 16, 4
MACHINE = settings(f"l1d.size={LINE * SETS * WAYS}", f"l1d.ways={WAYS}", "l1d.replacement=lru")


def touch(lines, line, capacity):
    """Uses a line of an LRU list, and says whether it was there."""
    hit = line in lines
    if hit:
        lines.remove(line)
    lines.append(line)
    del lines[:-capacity]
    return hit


def classify(lines):
    """For each access, its class, or None for a hit."""
    sets, whole, seen = [[] for _ in range(SETS)], [], set()
    for line in lines:
        hit, would_hit = touch(sets[line % SETS], line, WAYS), touch(whole, line, SETS * WAYS)
        yield None if hit else "conflict" if would_hit else "capacity" if line in seen else "cold"
        seen.add(line)


class Classes(Case):
    def trace(self, lines, *options, prefetcher="none"):
        pause = record(0x1004, [1], [1]) * 3
        path = self.new_file("trace", b"".join(record(0x1000, [1], [1], loads=[LINE * line]) + pause for line in lines))
        return self.sim("--champsim", path, "--trace", *MACHINE, *settings(f"l1d.prefetcher={prefetcher}"), *options)[0]

    def test_each_miss_has_the_class_that_the_model_gives(self):
        rng = random.Random(7)
        pools = [range(1000, 1020), range(2000, 2000 + 6 * SETS, SETS), range(3000, 3120)]
        lines = [rng.choice(rng.choice(pools)) for _ in range(3000)]
        classes = list(classify(lines))
        self.assertEqual(set(classes[1000:]), {None, "cold", "capacity", "conflict"})
        for first, options in ((0, []), (1000, ["--skip", 4000, "--warm", "all"])):
            run = self.trace(lines, *options)
            self.assertEqual(sql_rows(run, f"select address / {LINE}, miss_class from requests where cache = 'l1d'"),
                             [(line, word) for line, word in zip(lines[first:], classes[first:], strict=True) if word])

    def test_the_instruction_cache_counts_its_hits(self):
        """A hot line alternates with lines of other sets, until six of its own set come in a row."""
        hot = 100 * SETS
        others = [line for line in range(hot + 1, hot + 200) if line % SETS]
        lines = [each for other in others for each in (other, hot)]
        lines += [hot + SETS * n for n in (21, 22, 23, 24, 25, 26, 0)]
        path = self.new_file("trace", b"".join(record(LINE * line, [1], [1]) * 400 for line in lines))
        run, _ = self.sim("--champsim", path, "--trace", *settings(f"l1i.size={LINE * SETS * WAYS}", f"l1i.ways={WAYS}",
                                                                   "l1i.replacement=lru"))
        self.assertEqual(sql_rows(run, "select miss_class from requests where cache = 'l1i' and "
                                       f"address = {LINE * hot}"), [("cold",), ("conflict",)])

    def test_the_warm_up_counts_and_an_unwarmed_skip_leaves_doubt(self):
        lines = 2 * list(range(1000, 1200))
        for options, word in ((["--warmup", 800], "capacity"), (["--skip", 800], "cold-start")):
            run = self.trace(lines, *options)
            self.assertEqual(sql_rows(run, "select miss_class, count(*) from requests where cache = 'l1d' and "
                                           f"address between {1010 * LINE} and {1109 * LINE} group by 1"),
                             [(word, 100)])

    def test_a_cache_that_has_filled_since_the_skip_has_no_cold_start(self):
        """The program fills its array and then chases through it, so warming would spare none of these misses."""
        options = ["--elf", guest("cases/chase.c"), "--skip-to", "roi_begin", "--instructions", "3K", "--trace",
                   *settings("l1d.size=4KiB")]
        run, _ = self.sim(*options, "--warmup", "3K")
        self.assertEqual(sql_rows(run, "select distinct miss_class from requests where cache = 'l1d'"), [("capacity",)])
        self.assertIn(("cold-start",), sql_rows(run, "select distinct miss_class from requests where cache = 'llc'"))

    def test_a_prefetch_is_known_as_unused_and_as_an_evictor(self):
        """Loads of set 0 prefetch lines of set 1, which nothing reads, and which throw out the line that was there."""
        victim, loads = 8 * SETS + 1, range(100 * SETS, 112 * SETS, SETS)
        run = self.trace([victim, *loads, victim], prefetcher="next-line")
        self.assertEqual(sql_rows(run, f"select miss_class, evictor_kind from requests where cache = 'l1d' and "
                                       f"address = {victim * LINE}"), [("cold", None), ("conflict", "prefetch")])
        thrown = dict(sql_rows(run, f"select address / {LINE}, unused_prefetch from replacements where cache = 'l1d'"))
        self.assertEqual([thrown[line] for line in (victim, loads[0], loads[0] + 1)], [0, 0, 1])
