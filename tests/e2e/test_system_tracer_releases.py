"""A program that was written for a released microtracer.h runs on this library, as a binary and from its source."""
from support import BUILD, ROOT, Case, call, table

# Valid as C and as C++. Each struct that the library writes or steps over lies between guard bytes.
CALLER = r"""
#include <assert.h>
#include <microtracer.h>
#include <string.h>

#define DOMAIN(name) "{\"version\": 1, \"name\": \"" name "\", \"events\": [{\"name\": \"" name "\", " \
                     "\"parameters\": [\"value:integer\"]}]}"
#define GUARDED(declaration) struct { unsigned char before[64]; declaration; unsigned char after[64]; }
#define GUARD(box) memset(&box, 0x5a, sizeof box)
#define INTACT(box) for (int i = 0; i < 64; i++) assert(box.before[i] == 0x5a && box.after[i] == 0x5a)

int main(int count, char **words)
{
    assert(count == 2);
    GUARDED(struct mt_error it) error;
    GUARDED(struct mt_totals it) totals;
    GUARDED(struct mt_domain it[2]) domains;
    GUARDED(struct mt_options it) options;
    GUARD(error), GUARD(totals), GUARD(domains), GUARD(options);
    struct mt_domain tick = {"tick", DOMAIN("tick")}, tock = {"tock", DOMAIN("tock")}, bad = {"bad.json", "{"};
    struct mt_options given = {sizeof given, words[1], domains.it, 2, 0, MT_BLOCKING, 0, false, NULL, NULL};
    options.it = given;
    domains.it[0] = tick, domains.it[1] = bad;
    assert(!mt_open(&options.it, &error.it) && strstr(error.it.text, "bad.json"));

    domains.it[1] = tock;
    struct mt_tracer *(*start)(const struct mt_options *, struct mt_error *) = mt_open;
    struct mt_tracer *tracer = start(&options.it, &error.it);
    mt_describe(tracer, "width", "four");
    assert(mt_failed(tracer) && !mt_close(tracer, &totals.it, &error.it) && strstr(error.it.text, "width"));

    tracer = mt_open(&options.it, NULL);
    for (uint64_t value = 1; value <= 100; value++)
        mt_emit(tracer, mt_event(tracer, "tock"), value, &value);
    assert(mt_kind(tracer, "none") == MT_NULL);
    assert(mt_close(tracer, &totals.it, &error.it));
    assert(totals.it.events == 100 && totals.it.dropped == 0 && totals.it.partitions == 1 && totals.it.bytes > 100);
    INTACT(error);
    INTACT(totals);
    INTACT(domains);
    INTACT(options);
}
"""


class Callers(Case):
    def test_the_caller_works_with_each_header_as_c_and_as_cxx(self):
        headers = [*sorted(ROOT.glob("tests/stored/*/microtracer.h")), ROOT / "tracer/microtracer.h"]
        self.assertGreaterEqual(len(headers), 2)
        library, source = BUILD / "tracer", self.new_file("caller.c", CALLER)
        for header in headers:
            for compiler in ["cc", "-std=c99"], ["c++", "-std=c++11", "-x", "c++"]:
                with self.subTest(header=header, compiler=compiler[0]):
                    program, run = self.new_path("caller"), self.new_path()
                    call(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I", header.parent, source,
                         "-L", library, f"-Wl,-rpath,{library}", "-lmicrotracer", "-o", program)
                    call(program, run / "trace")
                    rows = table("query", run, "select sum(value) as total from tock")
                    self.assertEqual(rows, [{"total": 100 * 101 // 2}])

    def test_the_library_keeps_the_name_that_released_programs_ask_for(self):
        self.assertIn("[libmicrotracer.so.0]", call("readelf", "-d", BUILD / "tracer/libmicrotracer.so").stdout)
