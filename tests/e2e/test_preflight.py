"""What is checked before a campaign starts, and the files that must just work."""
import io
import json
import tarfile
import zipfile

from campaigns import BUDGET, KERNELS, TWO_MACHINES, CampaignCase, run, statuses, summaries, write_campaign
from support import ROOT, guest, microflow, require


class Preflight(CampaignCase):
    def test_an_error_has_its_file_line_place_and_a_suggestion(self):
        campaign = self.directory / "typo.json"
        campaign.write_text('{"name": "x", "budget": %s,\n"machines": [{"name": "m"}],\n// a } comment\n"benchmarks": [\n'
                            '{"name": "a", "program": 1},\n{"name": "b", "program": 2,\n"warmpu": 5}]}' % json.dumps(BUDGET))
        self.assertIn("typo.json:7: benchmarks[1].warmpu: unknown key; did you mean 'warmup'?",
                      run(campaign, self.results, status=2).stderr)

    def test_each_kind_of_mistake_is_refused_before_anything_is_written(self):
        one = [{"name": "m"}]
        program = str(guest("campaign/unruly.c"))
        many = list(range(1, 23))
        for words, benchmarks, machines, keys in [
            ("did you mean 'l1d.mshrs'", KERNELS, [{"name": "m", "set": {"l1d.mshr": 4}}], {}),
            (r"machines\[0\].set.core.width", KERNELS, [{"name": "m", "set": {"core.width": [4, 0]}}], {}),
            ("neither a preset nor a file.*golden-cove", KERNELS, [{"name": "m", "machine": "goldencove"}], {}),
            ("did you mean 'big'", KERNELS, TWO_MACHINES, {"baseline": "bog"}),
            ("did you mean 'defaults'", KERNELS, one, {"default": {}}),
            ("cannot read .*absent", [{"name": "b", "elf": "absent"}], one, {}),
            ("benchmark 'b' on machine 'm'.*ELF", [{"name": "b", "elf": "study.json"}], one, {}),
            ("did you mean 'main'", [{"name": "b", "elf": program, "start_pc": "mainn"}], one, {}),
            ("used twice", KERNELS + KERNELS[:1], one, {}),
            ("not safe", [{"name": "../b", "program": 1}], one, {}),
            ("not safe", KERNELS, [{"name": ".."}], {}),
            ("limit of 10000", KERNELS, [{"name": "m", "set": dict.fromkeys(["core.iq", "core.lq", "core.sq"], many)}], {}),
            ("max_cycles and timeout_seconds", KERNELS, one, {"budget": {"max_cycles": 5}}),
            ("both give iterations", KERNELS, [{"name": "m", "iterations": 7}], {}),
            ("confirm needs", KERNELS, one, {"confirm": 1}),
            ('need "instructions"', [{"name": "b", "elf": program, "regions": "auto"}], one, {}),
            ("at least one entry", [], one, {}),
        ]:
            with self.subTest(words):
                self.assert_preflight_refuses(words, benchmarks, machines, **keys)

    def test_a_dry_run_shows_each_point_of_a_sweep_and_writes_nothing(self):
        machines = [{"name": "m", "set": {"l1d.mshrs": [4, 8], "core.rob": [64, 128], "core.width": 4}}]
        done = run(write_campaign(self.directory, KERNELS[:1], machines), self.results, "--dry-run", "--format", "json")
        self.assertEqual([row["machine"] for row in json.loads(done.stdout)],
                         [f"m+core.rob={rob}+l1d.mshrs={mshrs}" for rob in (64, 128) for mshrs in (4, 8)])
        self.assertRegex(done.stderr, r"= 4 runs.*about \d+ MiB")
        self.assertFalse(self.results.exists())

    def test_files_work_as_editors_save_them(self):
        def write(folder, save):
            folder.mkdir()
            files = {"mächine file.json": '{"base": "small",\n"core.rob": 32 END}', "p ö.simpoints": "2 0\n5 1\n",
                     "p ö.weights": "0.25 0\n0.75 1\n",
                     "study.json": '{"name": "s", "budget": %s,\n"machines": [{"name": "m", "machine": "mächine file.json"}],\n'
                                   '"benchmarks": [{"name": "b é", "elf": "%s", "regions": "p ö.simpoints",\n'
                                   '"instructions": "5K" END}] END}' % (json.dumps(BUDGET), guest("campaign/phases.c"))}
            for name, text in files.items():
                (folder / name).write_bytes(save(text).encode())
            run(folder / "study.json", folder / "results")
            return summaries(folder / "results")

        self.assertEqual(write(self.directory / "plain", lambda text: text.replace("END", "")),
                         write(self.directory / "édited one",
                               lambda text: "\ufeff" + text.replace("END", ", /* a */ // b\n").replace("\n", " \r\n\r\n")))

    def test_the_schema_accepts_the_shipped_campaigns_and_finds_a_typo(self):
        require(modules=["jsonschema"])
        import jsonschema

        schema = json.loads(microflow("schema").stdout)
        jsonschema.Draft202012Validator.check_schema(schema)
        validator = jsonschema.Draft202012Validator(schema)
        for path in (ROOT / "campaigns").glob("*.json"):
            validator.validate(json.loads(path.read_text()))
        for machine, valid in [({"set": {"core.rob": [1, 2]}}, True), ({"command": ["a"]}, True), ({"cor": "ooo"}, False),
                               ({"core": "oo"}, False), ({"args": "a b"}, False), ({"program": 23}, False)]:
            campaign = write_campaign(self.directory, KERNELS, [{"name": "m", **machine}])
            self.assertEqual(validator.is_valid(json.loads(campaign.read_text())), valid, machine)


class InputArchives(CampaignCase):
    FILES = {"kept.txt": b"0123456789", "removed.txt": b"gone"}

    def write_tar(self, name, files):
        with tarfile.open(self.directory / name, "w:gz") as archive:
            for member, data in files.items():
                header = tarfile.TarInfo(member)
                header.size = len(data)
                archive.addfile(header, io.BytesIO(data))

    def test_a_directory_a_tar_and_a_zip_give_the_same_run(self):
        self.write_tar("in.tar.gz", self.FILES)
        (self.directory / "in").mkdir()
        with zipfile.ZipFile(self.directory / "in.zip", "w") as archive:
            for name, data in self.FILES.items():
                archive.writestr(name, data)
                (self.directory / "in" / name).write_bytes(data)
        benchmarks = [{"name": name, "files": [name]} for name in ("in", "in.tar.gz", "in.zip")]
        self.launch(benchmarks, [{"name": "m"}],
                    defaults={"elf": str(guest("campaign/files.c")), "stdin": "in/kept.txt", "skip": "2M"})
        self.assertEqual(set(statuses(self.results).values()), {"passed"})
        for benchmark in benchmarks:
            self.assertIn("twin: 6 '456789'", (self.results / "runs" / benchmark["name"] / "m/stdout.txt").read_text())

    def test_an_entry_that_leads_outside_is_refused(self):
        self.write_tar("out.tar.gz", {"../outside": b"x"})
        benchmarks = [{"name": "b", "elf": str(guest("campaign/unruly.c")), "files": ["out.tar.gz"]}]
        self.assert_preflight_refuses(r"out\.tar\.gz.*\.\./outside", benchmarks, [{"name": "m"}])
