"""Under any limit on its memory, a command gives its whole answer, or says that memory ran out and exits with 1."""
import bisect
import gzip
import resource
import shutil

from logs import o3pipeview, pipeline
from support import Case, guest, is_sanitized, microflow, seed_count

KIB = 1024


def limited(kib, *words):
    return microflow(*words, status=None, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (kib * KIB,) * 2))


class Limits(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = guest("ooo/mixer.c")
        cls.trace = cls.sim("--elf", cls.program, "--trace", "--partition-events", "20K", "--", 1, 100)[0]
        cls.compiled = shutil.copytree(cls.trace, cls.new_path())
        microflow("compile", cls.compiled)

    def setUp(self):
        if is_sanitized():
            self.skipTest("a sanitizer needs the whole address space")

    @staticmethod
    def least_kib(succeeds):
        return 64 * bisect.bisect(range(1 << 14), False, key=lambda step: succeeds(64 * step))

    def scan(self, words, answer=lambda done: done.stdout):
        """`words()` makes the command. The limits go from where the program can start to where the command succeeds."""
        expected = answer(microflow(*words()))
        low = self.least_kib(lambda kib: kib > 8 * KIB and limited(kib, "--version").returncode == 0)
        high = self.least_kib(lambda kib: kib > low and limited(kib, *words()).returncode == 0)
        steps, failures = seed_count(25), 0
        for kib in (low + (high - low) * step // steps for step in range(steps + 3)):
            done = limited(kib, *words())
            with self.subTest(kib=kib):
                if done.returncode == 0:
                    self.assertEqual(answer(done), expected)
                else:
                    self.assertEqual(done.returncode, 1, done.stderr)
                    self.assertRegex(done.stderr, "out of memory|Cannot allocate memory")
                    self.assertNotIn("damaged", done.stderr)
            failures += done.returncode != 0
        self.assertGreater(failures, 0)

    def test_readers(self):
        sort = "select sum(seq) from (select seq from lifecycles order by pc, issue_cycle limit 100000)"
        for command, *rest in ["diagnose"], ["analyze", "causes"], ["check"], ["query", sort]:
            with self.subTest(command):
                self.scan(lambda command=command, rest=rest: [command, self.compiled, *rest])

    def scan_writer(self, words):
        """What is stored must be whole too: a lost source line or name would stay lost."""
        run = self.new_path()

        def fresh_words():
            shutil.rmtree(run, ignore_errors=True)
            return words(run)

        self.scan(fresh_words, lambda done: (done.stdout, (run / "mfir/software.hdf5").read_bytes()))

    def test_compile(self):
        self.scan_writer(lambda run: ["compile", shutil.copytree(self.trace, run)])

    def test_import(self):
        log = self.new_file("log.gz", gzip.compress(o3pipeview(pipeline(1, 2000)).encode()))
        self.scan_writer(lambda run: ["import", log, "-o", run, "--allow-incomplete"])
