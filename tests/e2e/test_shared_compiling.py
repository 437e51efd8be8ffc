"""Processes share the compiling of a trace with no lock, whenever any of them is suspended or killed."""
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from support import MICROFLOW, ROOT, Case, call, guest, is_sanitized, microflow, seed_count, suspendable

# A file system without flock, and a process that suspends itself before its STOP_AT-th operation on a path.
# Such a process also compresses differently, as ISA-L now and then does by itself.
SHIM = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
int raise(int);
static void count(void)
{
    static int calls;
    if (++calls == atoi(getenv("STOP_AT")))
        raise(SIGSTOP);
}
#define NEXT(name) ((int (*)(long, long, long))dlsym(RTLD_NEXT, #name))
#define COUNTED(name) int name(long a, long b, long c) { count(); return NEXT(name)(a, b, c); }
COUNTED(open) COUNTED(rename) COUNTED(unlink) COUNTED(mkdir) COUNTED(remove)
int isal_deflate_stateless(struct isal_zstream *stream)
{
    stream->level = atoi(getenv("STOP_AT")) == 0;
    return NEXT(isal_deflate_stateless)((long)stream, 0, 0);
}
int flock(int descriptor, int operation) { errno = ENOSYS; return -1; }
"""
READ = ["analyze", "causes", "--format", "csv"]


def contents(run):
    return {path.relative_to(run): path.is_file() and path.read_bytes() for path in run.rglob("*")}


class Sharing(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        shim = cls.executable("shim.c", SHIM, "cc", f"-DSIGSTOP={signal.SIGSTOP.value}", "-shared", "-fPIC")
        preloaded = {"LD_PRELOAD": str(shim), "ASAN_OPTIONS": "verify_asan_link_order=0"}
        cls.environment = suspendable(os.environ | preloaded)
        cls.old, cls.new = (cls.sim("--elf", guest("ooo/mixer.c"), "--trace", "--instructions", count,
                                    "--partition-events", 1500, "--", 1, 100)[0] for count in (700, 900))
        cls.answers = {run: cls.read(cls.copy(run)) for run in (cls.old, cls.new)}
        assert cls.answers[cls.old] != cls.answers[cls.new]
        assert len(list(cls.old.glob("trace/*.mtp"))) > 1

    @classmethod
    def copy(cls, run):
        return shutil.copytree(run, cls.new_path())

    @staticmethod
    def read(run):
        return microflow(READ[0], run, *READ[1:]).stdout

    def start(self, run, stop_at=0):
        reader = subprocess.Popen([MICROFLOW, READ[0], run, *READ[1:]], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                  text=True, env=self.environment | {"STOP_AT": str(stop_at)})
        self.addCleanup(reader.__exit__, None, None, None)
        self.addCleanup(reader.kill)
        return reader

    def suspended_readers(self, path_to=lambda run: run):
        """A fresh trace with a suspended reader, for each of the reader's operations in turn.

        A sanitized program is slow to start, so it is stopped at every seventh."""
        for stop_at in itertools.count(1, 7 if is_sanitized() else 1):
            run = self.copy(self.old)
            reader = self.start(path_to(run), stop_at)
            if os.waitid(os.P_PID, reader.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT).si_code != os.CLD_STOPPED:
                break
            yield run, reader
            shutil.rmtree(run)
        self.assertGreater(stop_at, 30)

    @staticmethod
    def resume(reader):
        reader.send_signal(signal.SIGCONT)
        out, errors = reader.communicate(timeout=300)
        return reader.returncode, out, errors

    def assert_sound(self, run, source):
        self.assertEqual(self.read(run), self.answers[source])
        self.assertEqual([path.name for path in run.glob("trace*")], [])

    def test_a_suspended_reader_holds_nobody_up_and_then_succeeds_too(self):
        for run, reader in self.suspended_readers():
            self.assertEqual(self.read(run), self.answers[self.old])
            self.assertEqual(self.resume(reader), (0, self.answers[self.old], ""))
            self.assert_sound(run, self.old)

    def test_a_killed_reader_loses_nothing(self):
        for run, reader in self.suspended_readers():
            reader.kill()
            reader.wait()
            self.assert_sound(run, self.old)

    def test_a_reader_that_wakes_in_another_run_neither_harms_nor_mixes_it(self):
        compiled = self.copy(self.new)
        microflow("compile", compiled)
        for replacement in self.new, compiled:
            for run, reader in self.suspended_readers():
                shutil.rmtree(run)
                shutil.copytree(replacement, run)
                status, out, errors = self.resume(reader)
                if status == 0:
                    self.assertIn(out, self.answers.values())
                else:
                    self.assertEqual((status, out), (1, ""))
                    self.assertRegex(errors, "replaced while it was being read|manifest.json: No such file")
                self.assert_sound(run, self.new)

    def test_a_reader_whose_path_is_cut_changes_nothing_more(self):
        def by_way_of_launch(run):
            run.with_name("launch").mkdir()
            return run.with_name("launch") / ".." / run.name

        for run, reader in self.suspended_readers(by_way_of_launch):
            run.with_name("launch").rmdir()
            before = contents(run)
            self.resume(reader)
            self.assertEqual(contents(run), before)
            self.assertFalse(run.with_name("launch").exists())
            self.assertFalse([name for name, data in before.items() if data and b"launch/.." in data])

    def test_many_readers_under_random_signals(self):
        for seed in range(seed_count(15)):
            pick, run = random.Random(seed), self.copy(self.old)
            readers = [self.start(run, pick.choice([0, pick.randrange(60)])) for _ in range(5)]
            for _ in range(20):
                time.sleep(pick.random() / 200)
                pick.choice(readers).send_signal(pick.choice([signal.SIGSTOP, signal.SIGCONT]))
            readers.pop().kill()
            while running := [reader for reader in readers if reader.poll() is None]:
                pick.choice(running).send_signal(signal.SIGCONT)
                time.sleep(0.002)
            for reader in readers:
                self.assertEqual(self.resume(reader), (0, self.answers[self.old], ""), f"seed {seed}")
            microflow("check", run)

    def test_a_read_only_trace_is_refused_clearly_and_read_only_mfir_is_read(self):
        # Root may write anywhere, but not from a namespace of its own.
        confined = ["unshare", "--user"] if os.geteuid() == 0 else []
        if call(*confined, "true", status=None).returncode:
            self.skipTest("root cannot give up its rights here")
        trace, compiled = self.copy(self.old), self.copy(self.old)
        microflow("compile", compiled)
        call("chmod", "-R", "a-w", trace, compiled)
        self.assertRegex(call(*confined, MICROFLOW, "diagnose", trace, status=1).stderr, "be compiled first.*read-only")
        self.assertEqual(contents(trace), contents(self.old))
        call(*confined, MICROFLOW, "diagnose", compiled)

    def test_a_trace_may_be_a_link_to_another_file_system(self):
        with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as elsewhere:
            run = self.copy(self.old)
            (run / "trace").symlink_to(shutil.move(run / "trace", Path(elsewhere) / "kept"))
            self.assert_sound(run, self.old)

    def test_a_trace_that_the_first_release_left_half_compiled_is_finished(self):
        stored = ROOT / "tests/stored/v1"
        run = self.copy(stored / "trace")
        shutil.copytree(stored / "mfir/mfir", run / "mfir", ignore=shutil.ignore_patterns("*.json", "*.hdf5"))
        entry = json.loads((stored / "mfir/mfir/manifest.json").read_text())["shards"][0]
        (run / "trace/partition-000000.json").write_text(json.dumps(entry))
        (run / "trace/partition-000000.mtp").unlink()
        self.assertEqual(self.read(run), self.read(self.copy(stored / "mfir")))
