"""libmicrotracer as another simulator meets it: installed, from C++, in a campaign and under ThreadSanitizer."""
import json
import os
import platform
import re
import shlex
import shutil

from runs import assert_chain_follows_edges, module_names, top_down
from support import BUILD, ROOT, Case, call, guest, microflow, table

MISS_CYCLES, LOOP_LENGTH, WIDTH = 50, 4, 2


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.scratch / "some prefix"
        call("cmake", "--install", BUILD, "--prefix", cls.prefix, "--component", "microtracer")
        cls.libraries = next(cls.prefix.rglob("libmicrotracer.a")).parent
        cls.source = shutil.copytree(cls.prefix / "share/microtracer/example", cls.scratch / "example")
        call("cmake", "-S", cls.source, "-B", cls.scratch / "build", f"-DCMAKE_PREFIX_PATH={cls.prefix}",
             "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wconversion -Werror")
        call("cmake", "--build", cls.scratch / "build")
        cls.toy = cls.scratch / "build/toy"

    def simulate(self, *arguments, toy=None):
        run = self.new_path()
        return run, int(call(toy or self.toy, "--trace", run / "trace", *arguments).stdout.split()[0])

    def test_the_libraries_export_the_headers_functions_and_nothing_else(self):
        declared = set(re.findall(r"\b(mt_\w+)\(", (self.prefix / "include/microtracer.h").read_text()))
        for options in ["-D", self.libraries / "libmicrotracer.so"], ["-g", self.libraries / "libmicrotracer.a"]:
            self.assertEqual(set(re.findall(r"^\w+ \w (\S+)", call("nm", "--defined-only", *options).stdout, re.M)), declared)
        self.assertNotRegex(call("ldd", self.libraries / "libmicrotracer.so").stdout, "hdf5|mpi|sqlite")

    def test_pkg_config_links_it_statically(self):
        toy = self.new_path("toy")
        flags = call("pkg-config", "--static", "--cflags", "--libs", "microtracer",
                     env=os.environ | {"PKG_CONFIG_PATH": str(self.libraries / "pkgconfig")}).stdout
        call("c++", "-std=c++17", "-static", f'-DTOY_DOMAIN="{self.source}/toy.json"', self.source / "toy.cc",
             *shlex.split(flags), "-o", toy)
        self.assertEqual(self.simulate(toy=toy)[1], self.simulate()[1])

    def test_the_example_gets_every_analysis_from_its_domain_alone(self):
        loads = 300
        run, cycles = self.simulate("chase", loads)
        microflow("check", run)
        slots = top_down(run)
        self.assertEqual((slots["retiring"], sum(slots.values())), (loads * LOOP_LENGTH, WIDTH * cycles))
        self.assertGreater(slots["backend"], 0.9 * WIDTH * cycles)
        symptom = next(row for row in table("analyze", run, "symptoms") if row["pc"] == "0x1000")
        self.assertEqual(symptom["memory"], loads * MISS_CYCLES)
        causes = table("analyze", run, "causes")
        self.assertEqual((causes[0]["pc"], causes[0]["cause"], causes[0]["cycles"]), ("0x1000", "dram", loads * MISS_CYCLES))
        self.assertEqual(sum(row["cycles"] for row in causes), cycles)
        for module in module_names(run):
            microflow("analyze", run, module)
        assert_chain_follows_edges(run)
        self.assertEqual(table("query", run, """
            select count(*) as bursts, sum(bytes) as bytes, max(f.end_cycle - f.start_cycle) as longest, l.pc
            from events e join flows f using (flow) join lifecycles l on l.seq = f.parent where type = 'arrival'"""),
                         [{"bursts": loads, "bytes": 64 * loads, "longest": MISS_CYCLES, "pc": "0x1000"}])

    def test_a_claim_to_be_replayable_needs_a_whole_machine(self):
        ours = self.sim("--elf", guest("ooo/mixer.c"), "--trace", "--instructions", 100)[0]
        machine = json.loads((ours / "trace/description.json").read_text())["description"]["machine"]
        for run in self.simulate("chase", 50)[0], ours:
            for claimed in None, {}, dict(list(machine.items())[1:]):
                copy = shutil.copytree(run, self.new_path())
                file = json.loads((copy / "trace/description.json").read_text())
                del file["checksum"]
                file["description"] |= {"replayable": True, "machine": claimed}
                (copy / "trace/description.json").write_text(json.dumps(file, sort_keys=True))
                done = microflow("whatif", copy, status=None)
                self.assertIn(done.returncode, (1, 2))
                self.assertRegex(done.stderr, "machine" if run == ours else "machine|replay needs")
                self.assertEqual(done.stdout, "")
                microflow("diagnose", copy)

    def test_loads_of_one_line_share_its_buffer(self):
        run, _ = self.simulate("stream", 80)
        self.assertEqual(table("query", run, """
            select (select count(*) from resources) as buffers,
                   (select count(*) from tenancies) - (select count(*) from lifecycles where level = 'dram') as others"""),
                         [{"buffers": 10, "others": 0}])

    def test_the_example_runs_in_a_campaign(self):
        campaign, results = self.toy.with_name("campaign.json"), self.new_path("results")
        page = (ROOT / "docs/instrumenting.md").read_text()
        campaign.write_text(re.search(r"```json\n(\{\n  \"name\": \"toy.*?)```", page, re.S)[1])
        microflow("run", campaign, "-o", results, "--jobs", 2)
        self.assertEqual(table("query", results, "select benchmark, cycles from runs"),
                         [{"benchmark": kernel, "cycles": self.simulate(kernel, 2000)[1]} for kernel in ("chase", "stream")])
        self.assertIn("dram", (results / "summary/causes.csv").read_text())


class Threads(Case):
    def test_the_example_and_several_producers_are_clean_under_thread_sanitizer(self):
        flags = ["-fsanitize=thread", "-O1", "-g1", "-D_GNU_SOURCE", "-I", ROOT, "-I", ROOT / "tracer"]
        helpers = re.search(r"foreach\(helper (.*)\)", (ROOT / "tracer/CMakeLists.txt").read_text())[1].split()
        call("cc", *flags, "-c", *ROOT.glob("tracer/*.c"), *(ROOT / f"common/{name}.c" for name in helpers), cwd=self.scratch)
        objects = [*self.scratch.glob("*.o"), "-ljansson"]
        call("c++", *flags, "-std=c++17", f'-DTOY_DOMAIN="{ROOT}/tracer/example/toy.json"', ROOT / "tracer/example/toy.cc",
             *objects, "-o", self.scratch / "toy")
        call("cc", *flags, ROOT / "tests/tracer/test_queue.c", ROOT / "tests/support/check.c", *objects, "-lcunit",
             "-o", self.scratch / "queue")
        # Older ThreadSanitizers cannot start in the address spaces that recent kernels randomise.
        fixed = ["setarch", platform.machine(), "-R"]
        fixed = fixed if call(*fixed, "true", status=None).returncode == 0 else []
        for command in [self.scratch / "toy", "--trace", self.scratch / "trace", "stream", 50000], [self.scratch / "queue"]:
            self.assertNotIn("ThreadSanitizer", call(*fixed, *command).stderr)
