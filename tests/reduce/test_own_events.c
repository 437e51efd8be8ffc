/* SQL over a campaign whose runs have different events of their own. */
#include "common/alloc.h"
#include "common/file.h"
#include "common/text.h"
#include "compiler/compile.h"
#include "reduce/sql/query.h"
#include "tests/support/check.h"
#include "tracer/microtracer.h"
#include <stdlib.h>

/* A run with one event, in cycle 5, whose one parameter is 7. */
static struct query_run make_run(const char *event, const char *parameter)
{
    struct query_run run = {check_scratch_path(event), event, "m", 0};
    char *directory = path_join(run.directory, "trace");
    char *text = xformat("{\"version\": 1, \"name\": \"test\", \"events\": [{\"name\": \"%s\", "
                         "\"parameters\": [\"%s:integer\"]}]}",
                         event, parameter);
    struct mt_options options = {sizeof options, directory, &(struct mt_domain){"test.json", text}, .domain_count = 1};
    struct mt_error error;
    struct error err;
    struct mt_tracer *tracer = mt_open(&options, &error);
    free(text);
    free(directory);
    REQUIRE_OK(tracer, &error);
    mt_emit(tracer, mt_event(tracer, event), 5, (const uint64_t[]){7});
    REQUIRE_OK(mt_close(tracer, NULL, &error), &error);
    REQUIRE_OK(compile_run(run.directory, &err), &err);
    return run;
}

/* `part` is part of the answer as CSV, or of the error. */
static void check_answer(const struct query_run *runs, size_t count, const char *sql, const char *part)
{
    struct error err;
    bool last;
    struct query *query = query_open(runs, count, sql, &err);
    struct table *table = query ? query_next(query, SIZE_MAX, &last, &err) : NULL;
    struct text_stream stream;
    FILE *out = text_open(&stream);
    if (table)
        table_write(table, TABLE_CSV, out);
    else
        fputs(err.text, out);
    char *text = text_close(&stream);
    CHECK_CONTAINS(text, part);
    free(text);
    table_destroy(table);
    query_close(query);
}

TEST(events_has_the_parameters_of_every_run_when_the_query_needs_them)
{
    struct query_run runs[] = {make_run("ping", "hops"), make_run("pong", "weight")};
    check_answer(runs, 2, "select type, hops, weight from events", "ping,7,\npong,,7\n");
    check_answer(runs, 2, "select * from events", ",cause,hops,weight\n");
    check_answer(runs, 2, "select benchmark, cycle, weight from pong", "\npong,5,7\n");
}

TEST(a_lost_run_fails_only_the_queries_that_need_it)
{
    struct query_run runs[] = {{check_scratch_path("lost"), "lost", "m", 0}, make_run("ping", "hops")};
    check_answer(runs, 2, "select hops from events where benchmark = 'ping'", "hops\n7\n");
    check_answer(runs, 2, "select hops from ping", "the run lost/m cannot be queried");
    check_answer(runs, 2, "select * from columns", "the run lost/m cannot be queried");
    check_answer(runs, 2, "select * from pong", "no run that can be read has a table 'pong'; did you mean 'ping'?");
}
