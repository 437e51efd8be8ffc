/* Callers whose structs are larger than this library's, errors' codes, and the path that the tracer writes through. */
#include "common/alloc.h"
#include "common/file.h"
#include "compiler/compile.h"
#include "tests/support/check.h"
#include "tracer/microtracer.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DOMAIN(name)                                                                  \
    "{\"version\": 1, \"name\": \"" name "\", \"events\": [{\"name\": \"" name "\", " \
    "\"parameters\": [\"value:integer\"]}]}"
#define GUARD UINT64_C(0x5a5a5a5a5a5a5a5a)
/* The struct as a later header might declare it. */
#define LATER(type)        \
    struct {               \
        struct type known; \
        uint64_t added;    \
    }

static struct mt_tracer *open_later(uint64_t option, uint64_t domain_member, struct mt_error *error)
{
    LATER(mt_domain) domains[] = {{{.text = DOMAIN("tick")}, 0}, {{.text = DOMAIN("tock")}, domain_member}};
    LATER(mt_options) options = {.added = option};
    options.known.size = sizeof options;
    options.known.directory = check_scratch_path("trace");
    options.known.domains = (const void *)domains;
    options.known.domain_count = COUNT_OF(domains);
    return mt_open_sized((const void *)&options, sizeof *domains, error, sizeof *error);
}

TEST(a_later_caller_works_while_it_leaves_its_new_members_zero)
{
    struct mt_tracer *tracer = open_later(0, 0, NULL);
    REQUIRE(tracer);
    for (uint64_t cycle = 0; cycle < 3; cycle++)
        mt_emit(tracer, mt_event(tracer, "tock"), cycle, &cycle);
    LATER(mt_totals) totals[2] = {{.added = GUARD}, {.known.events = GUARD}};
    CU_ASSERT(mt_close_sized(tracer, (void *)totals, sizeof *totals, NULL, 0));
    CHECK_EQUAL(totals[0].known.events, 3);
    CHECK_EQUAL(totals[0].added, 0);
    CHECK_EQUAL(totals[1].known.events, GUARD);
}

TEST(a_member_that_this_library_lacks_is_refused_by_name)
{
    for (uint64_t in_domain = 0; in_domain < 2; in_domain++) {
        struct mt_error error = {0};
        CU_ASSERT(!open_later(!in_domain, in_domain, &error));
        CHECK_EQUAL(error.code, MT_ERROR_VERSION);
        CHECK_CONTAINS(error.text, in_domain ? "mt_domain" : "mt_options");
    }
}

TEST(a_later_error_has_its_new_members_cleared)
{
    LATER(mt_error) error = {.added = GUARD};
    CU_ASSERT(!mt_open_sized(NULL, sizeof(struct mt_domain), (void *)&error, sizeof error));
    CHECK_EQUAL(error.known.code, MT_ERROR_ARGUMENT);
    CHECK_EQUAL(error.added, 0);
}

static struct mt_tracer *open_in(const char *parent, const char *name)
{
    char *directory = path_join(parent, name);
    struct mt_domain domain = {.text = DOMAIN("tick")};
    struct mt_tracer *tracer =
        mt_open(&(struct mt_options){sizeof(struct mt_options), directory, &domain, .domain_count = 1}, NULL);
    free(directory);
    REQUIRE(tracer);
    return tracer;
}

TEST(a_value_that_is_not_json_is_a_bad_argument)
{
    struct mt_tracer *tracer = open_in(check_scratch_path("run"), "trace");
    struct mt_error error = {0};
    mt_describe(tracer, "width", "four");
    CU_ASSERT(!mt_close(tracer, NULL, &error));
    CHECK_EQUAL(error.code, MT_ERROR_ARGUMENT);
}

TEST(removing_a_folder_on_the_way_stops_the_tracer)
{
    const char *launch = check_scratch_path("launch");
    struct error err;
    REQUIRE_OK(file_make_directories(launch, &err), &err);
    char *run = xformat("%s-run", launch), *through = xformat("../%s/trace", strrchr(run, '/') + 1);
    struct mt_tracer *tracer = open_in(launch, through);
    REQUIRE(rmdir(launch) == 0);
    mt_emit(tracer, 0, 0, (uint64_t[]){1});
    struct mt_error error = {0};
    CU_ASSERT(!mt_close(tracer, NULL, &error));
    CHECK_EQUAL(error.code, MT_ERROR_IO);
    CHECK_EQUAL(compile_progress(run).stage, COMPILE_OPEN);
    CHECK_EQUAL(compile_progress(run).sealed, 0);
    free(through);
    free(run);
}

TEST(a_stored_program_that_changes_before_the_trace_is_sealed_is_damaged)
{
    const char *run = check_scratch_path("run");
    struct mt_tracer *tracer = open_in(run, "trace");
    mt_store_program(tracer, "program", 7);
    char *path = path_join(run, "trace/program.elf");
    struct error err;
    REQUIRE_OK(file_write(path, "pragram", 7, &err), &err);
    free(path);
    CU_ASSERT(mt_close(tracer, NULL, NULL));
    CU_ASSERT(!compile_finish(run, &err));
    CHECK_CONTAINS(err.text, "program.elf is damaged");
}
