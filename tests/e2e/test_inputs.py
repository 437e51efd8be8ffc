"""A run uses the inputs that were hashed for it, keeps no copies of them, and says whose memory ran out."""
import json
import os
import resource
import signal
import subprocess
import tarfile
import time

from support import MICROFLOW, Case, guest, is_sanitized, microflow
from traces import loop

SPIN = 20_000_000  # far longer than it takes to stop the simulator


def files_program():
    return guest("linux/files.c")


def contents(directory):
    return {str(path.relative_to(directory)): path.read_text() if path.is_file() else None
            for path in directory.rglob("*")}


def change_and_restore(path):
    """Leaves the contents and the mtime as they were."""
    before = path.stat()
    with path.open("r+b") as file:
        first = file.read(1)
        for byte in (bytes([first[0] ^ 1]), first):
            os.pwrite(file.fileno(), byte, 0)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


class Changes(Case):
    def disturb(self, run, has_begun, action, *options):
        """The result of a simulation that is held still for the action."""
        words = [str(word) for word in (MICROFLOW, "sim", "-o", run, *options)]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            while not has_begun():
                self.assertIsNone(process.poll())
                time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            try:
                self.assertFalse((run / "result.json").exists())
                action()
            finally:
                process.send_signal(signal.SIGCONT)
            return json.loads(process.communicate()[0])

    def disturb_program(self, program, action, *options, first="-"):
        run = self.new_path()
        output = run / "stdout.txt"
        return self.disturb(run, lambda: output.exists() and output.stat().st_size, action, "--elf", program, "--skip",
                            2 * SPIN, "--instructions", 100, *options, "--", "cat", first, "spin", SPIN)

    def assert_blames(self, path, result):
        self.assertEqual((result["status"], result["cycles"]), ("io-error", None))
        self.assertIn(f"{path} changed", result["reason"])

    def test_a_trace_that_changes_and_changes_back_leaves_no_figure_and_no_trace(self):
        run, trace = self.new_path(), self.new_file("trace", loop(100_000))
        result = self.disturb(run, (run / "trace").exists, lambda: change_and_restore(trace), "--champsim", trace,
                              "--trace")
        self.assert_blames(trace, result)
        self.assertFalse((run / "trace").exists())

    def test_standard_input_that_changes_leaves_no_checkpoint(self):
        text, checkpoints = self.new_file("text", "old"), self.new_directory()
        self.assert_blames(text, self.disturb_program(files_program(), lambda: text.write_text("new"), "--stdin", text,
                                                      "--checkpoints", checkpoints))
        self.assertEqual(os.listdir(checkpoints), [])

    def test_what_has_been_read_whole_may_change(self):
        program, data = self.new_file("program", files_program().read_bytes()), self.new_file("data", "old")
        result = self.disturb_program(program, lambda: [path.write_text("new") for path in (program, data)], "--files",
                                      data, first="data")
        self.assertEqual((result["status"], result["verified"]), ("region", True))


class Copies(Case):
    def test_only_what_the_guest_made_or_changed_stays(self):
        inputs = self.new_directory()
        for name in ("read", "unread", "same-size", "renamed", "kept/input", "gone/deep/input"):
            (inputs / name).parent.mkdir(parents=True, exist_ok=True)
            (inputs / name).write_text("abc")
        before = contents(inputs)
        run, _ = self.sim("--elf", files_program(), "--files", inputs, "--", "cat", "read", "overwrite", "same-size",
                          "move", "renamed", "create", "kept/output")
        self.assertEqual(contents(run / "work"), {"same-size": "Xbc", "moved": "abc", "kept": None, "kept/output": "X"})
        self.assertEqual(contents(inputs), before)

    def test_both_names_of_a_hard_link_go(self):
        first, archive = self.new_file("first", "abc"), self.new_path("linked.tar")
        os.link(first, first.parent / "second")
        with tarfile.open(archive, "w") as packed:
            packed.add(first.parent, ".")
        run, _ = self.sim("--elf", files_program(), "--files", archive, "--", "cat", "first", "cat", "second")
        self.assertEqual(((run / "stdout.txt").read_text(), contents(run / "work")), ("abcabc", {}))

    def test_the_directory_may_lie_behind_a_link_and_two_dots(self):
        results, link = self.new_directory(), self.new_path("link")
        (results / "detour").mkdir()
        link.symlink_to(results)
        microflow("sim", "--elf", files_program(), "--files", self.new_file("data", "abc"), "--trace", "-o",
                  link / "detour/../run", "--", "cat", "data", "create", "output")
        self.assertEqual((results / "run/stdout.txt").read_text(), "abc")
        self.assertEqual(contents(results / "run/work"), {"output": "X"})
        self.assertNotIn("detour", (results / "run/result.json").read_text())


class Memory(Case):
    def exhaust(self, kind, host_mib, *options):
        if is_sanitized():
            self.skipTest("a sanitizer build cannot run under a limit")
        done = microflow("sim", "--elf", guest("linux/probe.c", "-w"), "--skip", "1G", *options, "--", "hoard",
                         status=1, preexec_fn=lambda: resource.setrlimit(kind, (host_mib << 20, host_mib << 20)))
        result = json.loads(done.stdout)
        self.assertEqual(result["status"], "memory-limit")
        return result["host"].get("ran_out_of_memory", False), result["reason"]

    def test_the_host_is_blamed_when_its_limit_comes_first(self):
        for options in ([], ["--allocation-limit-mib", 512]):
            self.assertEqual(self.exhaust(resource.RLIMIT_AS, 256, *options),
                             (True, "the host had no memory left: it limits a process to 256 MiB (ulimit -v)"))
        self.assertEqual(self.exhaust(resource.RLIMIT_DATA, 64, "--allocation-limit-mib", 512),
                         (True, "the host had no memory left"))

    def test_the_run_is_blamed_when_it_reaches_its_own(self):
        for host_mib in (128, 512):
            self.assertEqual(self.exhaust(resource.RLIMIT_AS, host_mib, "--allocation-limit-mib", 128),
                             (False, "the simulator needed more than its allocation limit of 128 MiB"))
