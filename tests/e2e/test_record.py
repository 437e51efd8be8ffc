"""`microflow record` on x86-64 programs: what it counts, what it leaves as it is, and what it refuses."""
import json
import os
import resource
import shutil
import signal
import subprocess

from host import host_guest, recorded_counts, require_recorder, simulated_counts, valgrind_counts
from support import MICROFLOW, Case, call, microflow, table

# Of counted.S, by hand.
COUNTED = 5066
# behaviours.c spins for this many rounds of 2 instructions. Starting and ending it take less than OVERHEAD.
ROUNDS, OVERHEAD = 1_000_000, 400_000


class Recording(Case):
    @classmethod
    def setUpClass(cls):
        require_recorder()
        super().setUpClass()
        cls.counted, cls.behaviours = host_guest("counted.S"), host_guest("behaviours.c")

    def record(self, *words, **options):
        """The finished process; the file is self.file."""
        self.file = self.new_path("recording")
        return microflow("record", "-o", self.file, *words, **options)

    def assert_spun(self, done, times=1):
        self.assertIn(recorded_counts(done.stderr)[0] - 2 * ROUNDS * times, range(OVERHEAD))


class Counts(Recording):
    def test_a_program_has_the_instructions_that_were_counted_by_hand(self):
        done = self.record("--", self.counted, status=7)
        self.assertEqual(done.stderr, f"microflow: recorded {COUNTED} instructions in {self.file} "
                                      f"({self.file.stat().st_size} bytes); the program exited with 7\n")

    def test_a_fault_keeps_the_instructions_before_it(self):
        faults = {"mov 0, %rdx": signal.SIGSEGV, "movaps 1(%rbx), %xmm0": signal.SIGSEGV,
                  "divl 9000(%rbx)": signal.SIGFPE, "div %ecx": signal.SIGFPE, "ud2": signal.SIGILL}
        for instruction, number in faults.items():
            with self.subTest(instruction):
                done = self.record("--", host_guest("counted.S", f"-DFAULT={instruction}"), status=128 + number)
                self.assertEqual(recorded_counts(done.stderr)[0], COUNTED - 1)
                self.assertIn(f"ended by signal {number:d}", done.stderr)

    def test_two_recordings_of_a_program_are_the_same(self):
        self.record("--", self.behaviours, "compiles")
        first = self.file.read_bytes()
        self.record("--", self.behaviours, "compiles")
        self.assertEqual(first, self.file.read_bytes())

    def test_a_window_keeps_whole_blocks_around_it(self):
        for options, wanted in [(["--skip", 1000, "--instructions", 500], 500),
                                (["--skip", 1000, "--warm", 200, "--warmup", 100, "--instructions", 500], 800),
                                (["--skip-to", "window_end"], COUNTED - 5002)]:
            with self.subTest(options):
                kept, ran = recorded_counts(self.record(*options, "--", self.counted, status=7).stderr)
                self.assertEqual(ran, COUNTED)
                self.assertGreaterEqual(kept, wanted)
                self.assertLess(kept, ran)

    def test_regions_keep_a_small_part_of_a_steady_run(self):
        done = self.record("--regions", "auto", "--max-regions", 2, "--instructions", "100K", "--warm", "50K", "--",
                           self.behaviours, "spins", 20 * ROUNDS)
        kept, ran = recorded_counts(done.stderr)
        self.assertIn(kept, range(100_000, ran // 4))


class Contents(Recording):
    def query(self, *statements, options=()):
        """Simulates self.file, and gives each statement's rows as tuples."""
        run, _ = self.sim("--recording", self.file, "--trace", *options)
        return [[tuple(row.values()) for row in table("query", run, statement)] for statement in statements]

    def test_accesses_and_branches_are_those_that_were_counted_by_hand(self):
        self.record("--", self.counted, status=7)
        # The simulator counts the locked addition once, as a load.
        self.assertEqual(simulated_counts(self.file, self.new_path()), (COUNTED, 1025, 1013 - 1, 1000 + 2 + 12 + 12))

    def test_addresses_are_those_of_the_program(self):
        self.record("--", self.counted, status=7)
        symbols = {line.split()[2]: int(line.split()[0], 16) for line in call("nm", self.counted).stdout.splitlines()}
        offsets = f"select data_address - {symbols['buffer']}, data_bytes from retired where pc = {{}} order by seq"
        loop, unused = self.query(offsets.format(symbols["window_begin"]), offsets.format(symbols["window_end"]))
        self.assertEqual(loop, [(8 * i, 8) for i in range(1000, 0, -1)])
        self.assertEqual(unused, [(8, 8)])

    def test_counts_are_those_of_valgrinds_own_tools(self):
        command = [host_guest("behaviours.c", "-static"), "sorts", 600]
        environment = {"PATH": "/usr/bin:/bin"}
        self.record("--", *command, env=environment)
        expected = valgrind_counts(*command, env=environment)
        for ours, theirs in zip(simulated_counts(self.file, self.new_path()), expected, strict=True):
            self.assertAlmostEqual(ours / theirs, 1, delta=0.005)

    def test_a_window_between_symbols_is_simulated_as_in_the_whole_recording(self):
        window = ["--start-pc", "window_begin", "--stop-pc", "window_end"]
        self.record("--", self.counted, status=7)
        whole = self.sim("--recording", self.file, *window)[1]
        self.record(*window, "--", self.counted, status=7)
        cut = json.loads(microflow("sim", "--recording", self.file).stdout)
        self.assertEqual((cut["retired_instructions"], cut["cycles"]), (5000, whole["cycles"]))

    def test_the_heap_has_each_outermost_call(self):
        for flags in ([], ["-static"]):
            with self.subTest(flags):
                printed = self.record("--", host_guest("allocates.c", "-fno-builtin", *flags)).stdout
                lines = map(str.split, printed.splitlines())
                made = [(word, hex(int(address)), int(size)) for word, address, size in lines]
                [blocks] = self.query("select allocator, address, bytes, last_seq is null from allocations "
                                      "where first_seq is not null order by first_seq", options=["--skip-to", "main"])
                self.assertEqual(blocks, [(*block, block[0] == "sbrk") for block in made])

    def test_code_that_the_program_writes_is_recorded(self):
        self.record("--", self.behaviours, "compiles")
        [[(returns,)]] = self.query("select count(*) from retired where control = 'return' and pc % 4096 = 5 "
                                    "and pc - 5 in (select pc from retired where pc % 4096 = 0)",
                                    options=["--skip-to", "main"])
        self.assertEqual(returns, 200)


class Behaviours(Recording):
    def test_a_handler_can_mend_a_fault_in_the_middle_of_a_block(self):
        self.assertEqual(self.record("--", self.behaviours, "mends").stdout, f"200 {sum(range(1, 200, 2))}\n")

    def test_code_that_is_written_again_runs_as_written(self):
        self.assertEqual(self.record("--", self.behaviours, "compiles").stdout, "5050 5050\n")

    def test_threads_are_numbered_as_they_start(self):
        for thread in (2, 4):
            done = self.record("--thread", thread, "--", self.behaviours, "threads", ROUNDS)
            self.assert_spun(done, thread - 1)
            self.assertIn("of 4 threads", done.stderr)

    def test_a_child_is_left_out_and_named(self):
        done = self.record("--", self.behaviours, "forks", ROUNDS)
        self.assert_spun(done)
        self.assertRegex(done.stderr, r"2 behaviours \(9\d%\), 1 behaviours \(\d+%\)")
        self.assertRegex(done.stderr, "warning: most of the work was in other processes.*--process 2")

    def test_a_child_is_chosen_by_number(self):
        done = self.record("--process", 2, "--", self.behaviours, "forks", ROUNDS)
        self.assert_spun(done, 10)
        self.assertNotIn("warning", done.stderr)

    def test_a_child_is_chosen_by_name(self):
        done = self.record("--process", "counted", "--", "sh", "-c", '"$0"; exit 3', self.counted, status=3)
        self.assertEqual(recorded_counts(done.stderr)[0], COUNTED)

    def test_a_wrapper_script_gives_the_program_that_it_becomes(self):
        script = self.new_file("wrapper", f'#!/bin/sh\nexec "{self.counted}"\n')
        script.chmod(0o755)
        self.assertEqual(recorded_counts(self.record("--", script, status=7).stderr)[0], COUNTED)

    def test_a_program_may_close_and_replace_every_descriptor(self):
        done = self.record("--", self.behaviours, "closes", ROUNDS)
        self.assert_spun(done)
        self.assertEqual(done.stdout, "")

    def test_a_daemon_outlives_the_recording_unharmed(self):
        command = [MICROFLOW, "record", "-o", self.new_path(), "--", self.behaviours, "daemonizes", str(ROUNDS)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            self.assertEqual(run.wait(120), 0)
            self.assertEqual(run.communicate(timeout=120)[0], b"the daemon lived on\n")

    def test_the_program_gets_its_own_arguments_environment_and_streams(self):
        home = self.new_file(".valgrindrc", "--no-such-option\n").parent
        for preload in ({}, {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}):
            environment = {"PATH": "/usr/bin:/bin", "HOME": str(home), "VALGRIND_OPTS": "--no-such-option", **preload}
            command = ["sh", "-c", 'read line; echo "$0" "$@" "$line"; echo oops >&2; exec env', "--help", "a b", ""]
            options = {"env": environment, "cwd": home, "input": "typed\n"}
            done = self.record("--", *command, **options)
            self.assertEqual(done.stdout, call(*command, **options).stdout)
            self.assertTrue(done.stderr.startswith("oops\nmicroflow: recorded"))
        self.assertEqual(self.record("--", "sh", "-c", "echo $0").stdout, "sh\n")

    def test_a_signal_keeps_what_was_recorded(self):
        """The terminal signals the whole group, and `kill` either process."""
        for number, send in [(signal.SIGINT, lambda run, _: os.killpg(run.pid, signal.SIGINT)),
                             (signal.SIGTERM, lambda run, _: run.terminate()),
                             (signal.SIGKILL, lambda _, pid: os.kill(pid, signal.SIGKILL))]:
            file = self.new_path()
            command = [MICROFLOW, "record", "-o", file, "--", self.behaviours, "waits", str(ROUNDS)]
            with self.subTest(number), subprocess.Popen(
                    command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
                send(run, int(run.stdout.readline()))
                stderr = run.communicate(timeout=120)[1]
                self.assertEqual(run.returncode, 128 + number, stderr)
                self.assert_spun(subprocess.CompletedProcess(command, 0, stderr=stderr))
                self.assertEqual(os.listdir(file.parent), [file.name])


class Refusals(Recording):
    def assert_fails(self, words, *options, status=2, **more):
        self.assertRegex(self.record(*options, status=status, **more).stderr, words)
        self.assertEqual(os.listdir(self.file.parent), [])

    def executable_file(self, content):
        file = self.new_file("program", content)
        file.chmod(0o755)
        return file

    def test_an_instruction_that_valgrind_lacks_is_named_with_its_place(self):
        program = host_guest("counted.S", "-DFAULT=vpaddd %zmm1, %zmm2, %zmm3")
        self.assert_fails(rf"AVX-512 instruction 'vpaddd zmm3, zmm2, zmm1' at 0x\w+ \(window_end\+0x\w+ in {program}\)",
                          "--", program)
        self.assert_fails("AVX-512 instruction .* in process 2", "--", "sh", "-c", '"$0"; exit $?', program)

    def test_a_program_that_cannot_run_is_refused(self):
        elf = self.counted.read_bytes()
        for words, program in [("'no-such-program' is not in PATH", "no-such-program"),
                               ("No such file", self.scratch / "missing"),
                               ("is a directory", self.scratch),
                               ("not executable", self.new_file("program", elf)),
                               ("another machine", self.executable_file(elf[:18] + bytes([183, 0]) + elf[20:])),
                               ("could not start the program", self.executable_file(elf[:2000])),
                               ("neither an ELF executable nor a script", self.executable_file(b"\0\1\2")),
                               ("the interpreter of .*/no/such", self.executable_file("#!/no/such/shell\n"))]:
            with self.subTest(words):
                self.assert_fails(words, "--", program)

    def test_a_32_bit_program_is_refused_and_runs_natively_as_a_child(self):
        program = self.executable("old.S", ".globl _start\n_start: mov $1, %eax\nmov $5, %ebx\nint $0x80\n",
                                  "gcc", "-m32", "-static", "-nostdlib")
        self.assert_fails("32-bit program", "--", program)
        self.assert_fails("went on to run old", "--", "sh", "-c", 'exec "$0"', program)
        command = ["sh", "-c", '"$0"; exit $?', program]
        done = self.record("--", *command, status=call(*command, status=None).returncode)
        self.assertIn("2 old (not followed)", done.stderr)

    def test_bad_options_are_refused(self):
        for words, options in [("--max-regions needs --regions", ["--max-regions", 3]),
                               ("--skip cannot go with --regions", ["--regions", "auto", "--skip", 5]),
                               ("cannot go with --stop-pc", ["--instructions", 5, "--stop-pc", "window_end"]),
                               ("--start-pc: .*window_began", ["--start-pc", "window_began"]),
                               ("nothing to keep", ["--skip", "1M"]),
                               ("no process 2; there were 1 counted", ["--process", 2]),
                               ("no process ran a program called 'cc1'", ["--process", "cc1"])]:
            with self.subTest(words):
                self.assert_fails(words, *options, "--", self.counted)
        self.assert_fails("the program is missing")
        self.assertIn("-o FILE is missing", microflow("record", "--", self.counted, status=2).stderr)

    def test_a_place_that_is_never_reached_is_named(self):
        for options, words in [(["--start-pc", "0x10"], "--start-pc: 0x10 was not reached"),
                               (["--start-pc", "window_end", "--stop-pc", "window_begin"],
                                "--stop-pc: window_begin was not reached")]:
            self.assertIn(f"warning: {words}", self.record(*options, "--", self.counted, status=7).stderr)
        reached = ["--start-pc", "window_begin", "--stop-pc", "window_end"]
        self.assertNotIn("warning", self.record(*reached, "--", self.counted, status=7).stderr)
        self.assert_fails("nothing to keep: .* --skip-to was not reached", "--skip-to", "0x10", "--", self.counted)

    def test_a_command_for_runs_says_what_to_do_with_a_recording(self):
        self.record("--", self.counted, status=7)
        for command, *rest in (["diagnose"], ["analyze", "lines"], ["whatif", "--set", "l1d.latency=3"], ["check"],
                               ["compile"], ["report"], ["query", "select 1"], ["diff", self.file],
                               ["export", "--to", "kanata", "-o", self.new_path("log")]):
            with self.subTest(command):
                self.assertRegex(microflow(command, self.file, *rest, status=2).stderr,
                                 f"is a recording.*microflow explain -- {self.file}")

    def test_a_wrong_name_is_refused_before_the_program_runs(self):
        source = '#include <stdio.h>\nint main(void) { return puts("ran") < 0; }\n'
        program = self.executable("says.c", source, "gcc")
        done = self.record("--stop-pc", "mian", "--", program, status=2)
        self.assertIn("--stop-pc: the program has no symbol 'mian'; did you mean 'main'?", done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.record("--skip-to", "puts", "--stop-pc", "_exit", "--", program).stdout, "ran\n")

    def test_a_name_may_lie_in_the_program_that_this_one_becomes(self):
        source = '#include <unistd.h>\nint main(int count, char **words) { return execv(words[1], words + 1); }\n'
        done = self.record("--skip-to", "window_end", "--", self.executable("becomes.c", source, "gcc"), self.counted,
                           status=7)
        self.assertEqual(recorded_counts(done.stderr)[1], COUNTED)

    def test_a_command_without_dashes_or_in_one_word_is_told_so(self):
        self.assert_fails(r"put '--' before the program: microflow record \[OPTIONS\] -- ls", "ls", "-l")
        self.assert_fails("unknown option --skp", "--skp", 5, "ls")
        self.assert_fails("give each word apart", "--", "ls -l")

    def test_only_a_recording_is_replaced(self):
        notes = self.new_file("notes.txt", "precious")
        run, _ = self.sim("--program", 1)
        for words, file in [("is no recording", notes), ("is a directory", run),
                            ("belongs to the run", run / "result.json")]:
            self.assertIn(words, microflow("record", "-o", file, "--", self.counted, status=2).stderr)
        self.assertEqual(notes.read_text(), "precious")
        self.record("--", self.counted, status=7)
        whole = self.file.read_bytes()
        self.file.write_bytes(whole[:100])
        microflow("record", "-o", self.file, "--", self.counted, status=7)
        self.assertEqual(self.file.read_bytes(), whole)

    def test_a_failed_write_stops_the_program_and_leaves_no_file(self):
        self.assert_fails("recording.*File too large", "--", self.behaviours, "scatters", 10**12, status=1,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20)))

    def test_a_host_of_another_kind_is_named(self):
        done = call("setarch", "i686", MICROFLOW, "record", "-o", self.new_path(), "--", self.counted, status=2)
        self.assertIn("this host is i686, and recording needs an x86-64 host", done.stderr)

    def test_a_missing_recorder_is_explained(self):
        alone = shutil.copy(MICROFLOW, self.new_directory())
        done = call(alone, "record", "-o", self.new_path(), "--", self.counted, status=2)
        self.assertRegex(done.stderr, "the recorder is missing.*install valgrind")
