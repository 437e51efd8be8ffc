/* The Trace Event Format, for Perfetto. A cycle shows as a microsecond. Slices of one track must nest, so whatever
 * overlaps goes to different lanes. */
#include "common/json.h"
#include "common/sorted.h"
#include "reduce/export/export.h"
#include <string.h>

/* Each is a process in the viewer, and its lanes are threads. */
enum group { GROUP_CHAIN = 1, GROUP_INSTRUCTIONS, GROUP_REQUESTS, GROUP_END };
enum { THREADS_PER_GROUP = 1000000 };

struct lanes {
    int64_t *free_from;
    size_t count, capacity;
};

struct trace {
    const struct export_window *window;
    FILE *out;
    bool started;
    struct lanes lanes[GROUP_END];
    int64_t arrows;
};

struct track {
    enum group group;
    int64_t lane;
};

/* Takes over the event. */
static void write_event(struct trace *trace, struct track track, const char *phase, const char *name, json_t *event)
{
    json_object_set_new(event, "ph", json_string(phase));
    json_object_set_new(event, "name", json_text(name));
    json_object_set_new(event, "pid", json_integer(track.group));
    json_object_set_new(event, "tid", json_integer((int64_t)track.group * THREADS_PER_GROUP + track.lane));
    fputs(trace->started ? ",\n" : "\n", trace->out);
    trace->started = true;
    json_dumpf(event, trace->out, JSON_COMPACT);
    json_decref(event);
}

static struct track take_lane(struct trace *trace, enum group group, struct interval cycles)
{
    struct lanes *lanes = &trace->lanes[group];
    size_t lane = 0;
    while (lane < lanes->count && lanes->free_from[lane] > cycles.from)
        lane++;
    struct track track = {group, (int64_t)lane};
    if (lane == lanes->count) {
        ARRAY_RESERVE(lanes->free_from, lanes->capacity, lane + 1);
        lanes->count++;
        write_event(trace, track, "M", "thread_name", json_pack("{s{ss}}", "args", "name", "lane"));
    }
    lanes->free_from[lane] = cycles.to + 1;
    return track;
}

static void write_slice(struct trace *trace, struct track track, const char *name, struct interval cycles, json_t *args)
{
    write_event(trace, track, "X", name,
                json_pack("{sI sI so*}", "ts", (json_int_t)cycles.from, "dur", (json_int_t)interval_length(cycles),
                          "args", args));
}

static json_t *describe_row(int relation, const int64_t *row)
{
    json_t *args = json_object();
    for (int i = 0; i < mfir_relations[relation].column_count; i++) {
        const struct mfir_column *column = &mfir_relations[relation].columns[i];
        if (row[i] == MFIR_NULL)
            continue;
        json_object_set_new(args, column->name,
                            column->words                  ? json_text(vocabulary_name(column->words, row[i]))
                            : column->type == MFIR_ADDRESS ? json_sprintf("0x%llx", (unsigned long long)row[i])
                                                           : json_integer(row[i]));
    }
    return args;
}

/* A slice for each stage in the columns `first` to `last`, named as its column is, up to the next one or the end. */
static void write_stages(struct trace *trace, struct track track, int relation, const int64_t *row, int first, int last,
                         struct interval lifetime)
{
    for (int stage = first, next; stage <= last; stage = next) {
        for (next = stage + 1; next <= last && row[next] == MFIR_NULL;)
            next++;
        struct interval cycles =
            interval_clip((struct interval){row[stage], next <= last ? row[next] : lifetime.to}, lifetime);
        const char *column = mfir_relations[relation].columns[stage].name;
        char *name = xformat("%.*s", (int)strcspn(column, "_"), column);
        if (row[stage] != MFIR_NULL && interval_length(cycles))
            write_slice(trace, track, name, cycles, NULL);
        free(name);
    }
}

/* An instruction's slice takes in the cycle in which it ends, so that an arrow can start there. */
static struct interval slice_of(const int64_t *row)
{
    struct interval lifetime = export_lifetime(row);
    return (struct interval){lifetime.from, lifetime.to + 1};
}

static void write_arrow(struct trace *trace, struct track from, int64_t from_cycle, struct track to, int64_t to_cycle)
{
    json_int_t id = ++trace->arrows;
    write_event(trace, from, "s", "operand",
                json_pack("{ss sI sI}", "cat", "edge", "id", id, "ts", (json_int_t)from_cycle));
    write_event(trace, to, "f", "operand",
                json_pack("{ss sI sI ss}", "cat", "edge", "id", id, "ts", (json_int_t)to_cycle, "bp", "e"));
}

static void write_instructions(struct trace *trace)
{
    const struct export_window *window = trace->window;
    struct track *tracks = xcalloc(window->count, sizeof *tracks);
    for (size_t i = 0; i < window->count; i++) {
        const int64_t *row = window->rows[i];
        struct interval cycles = slice_of(row);
        char *label = export_label(window, row),
             *name = xformat("%s%s", row[INSN_COMMIT] == MFIR_NULL ? "squashed " : "", label);
        json_t *args = describe_row(MFIR_RETIRED, row);
        json_object_set_new(args, "function",
                            json_text(software_function_name(window->analysis->software, row[INSN_PC])));
        tracks[i] = take_lane(trace, GROUP_INSTRUCTIONS, cycles);
        write_slice(trace, tracks[i], name, cycles, args);
        write_stages(trace, tracks[i], MFIR_RETIRED, row, INSN_FETCH, INSN_COMMIT, cycles);
        for (int column = INSN_PRODUCER1; interval_holds(cycles, row[INSN_ISSUE]) && column <= INSN_STORE_PRODUCER;
             column++) {
            int64_t producer = export_window_find(window, row[column]);
            int64_t issued = producer < 0 ? MFIR_NULL : window->rows[producer][INSN_ISSUE];
            if (issued != MFIR_NULL && issued <= row[INSN_ISSUE])
                write_arrow(trace, tracks[producer], issued, tracks[i], row[INSN_ISSUE]);
        }
        free(name);
        free(label);
    }
    free(tracks);
}

struct request {
    int64_t start, row[REQUESTS_COLUMNS];
};

/* The requests that the window's instructions began. */
static void write_requests(struct trace *trace)
{
    const struct export_window *window = trace->window;
    struct mfir *mfir = window->analysis->mfir;
    struct mfir_filter filter = {REQUESTS_SEQ, window->rows[0][INSN_SEQ], window->rows[window->count - 1][INSN_SEQ]};
    struct request *requests = NULL;
    size_t count = 0, capacity = 0;
    for (int64_t row = 0; (row = mfir_seek(mfir, MFIR_REQUESTS, filter, row)) != MFIR_NULL; row++) {
        ARRAY_RESERVE(requests, capacity, count + 1);
        for (int column = 0; column < REQUESTS_COLUMNS; column++)
            requests[count].row[column] = mfir_value(mfir, MFIR_REQUESTS, row, column);
        requests[count].start = requests[count].row[REQUESTS_START];
        count += requests[count].start != MFIR_NULL;
    }
    SORT_BY_KEY(requests, count);
    for (size_t i = 0; i < count; i++) {
        const int64_t *row = requests[i].row;
        struct interval cycles = {row[REQUESTS_START], row[REQUESTS_END]};
        struct track track = take_lane(trace, GROUP_REQUESTS, cycles);
        const char *cache = vocabulary_name(&level_words, row[REQUESTS_CACHE]);
        write_slice(trace, track, cache ? cache : "request", cycles, describe_row(MFIR_REQUESTS, row));
        write_stages(trace, track, MFIR_REQUESTS, row, REQUESTS_START, REQUESTS_SERVICE, cycles);
    }
    free(requests);
}

/* A lane for each hop, so that the chain reads from top to bottom. */
static void write_chain(struct trace *trace)
{
    const struct table *chain = trace->window->chain;
    json_t *hops = table_to_json(chain);
    for (size_t hop = 0; hop < chain->row_count; hop++) {
        struct interval cycles = {cell_value(table_get(chain, hop, "from_cycle")),
                                  cell_value(table_get(chain, hop, "to_cycle"))};
        struct track track = {GROUP_CHAIN, (int64_t)hop};
        write_event(trace, track, "M", "thread_name",
                    json_pack("{s{so}}", "args", "name", json_sprintf("hop %zu", hop)));
        if (cycles.from >= 0)
            write_slice(trace, track, table_get(chain, hop, "cause").text, cycles,
                        json_incref(json_array_get(hops, hop)));
    }
    json_decref(hops);
}

void export_perfetto(const struct export_window *window, FILE *out)
{
    static const char *const names[] = {
        [GROUP_CHAIN] = "chain", [GROUP_INSTRUCTIONS] = "instructions", [GROUP_REQUESTS] = "requests"};
    struct trace trace = {window, .out = out};
    fputs("{\"otherData\": {\"version\": \"microflow 1\"}, \"traceEvents\": [", out);
    for (enum group group = GROUP_CHAIN; group < GROUP_END; group++)
        write_event(&trace, (struct track){group, 0}, "M", "process_name",
                    json_pack("{s{ss}}", "args", "name", names[group]));
    write_chain(&trace);
    write_instructions(&trace);
    write_requests(&trace);
    fputs("\n]}\n", out);
    for (enum group group = GROUP_CHAIN; group < GROUP_END; group++)
        free(trace.lanes[group].free_from);
}
