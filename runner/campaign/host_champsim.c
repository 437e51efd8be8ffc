/* ChampSim as a host. It repeats a trace that ends, takes a trace's compression from its name alone, and must be told
 * the layout of its records. */
#include "common/alloc.h"
#include "common/decompress.h"
#include "common/input.h"
#include "common/number.h"
#include "runner/campaign/host_kind.h"
#include "sim/source/champsim.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *format, *ending;
} compressions[] = {{"gzip", "gz"}, {"xz", "xz"}, {"bzip2", "bz2"}};

/* Without a warm-up of its own, ChampSim would take a fifth of the window. */
static bool write_command(json_t *options, json_t *command, struct error *err)
{
    if (json_object_size(json_object_get(options, "set")))
        return error_set(err, "ChampSim cannot honour \"set\", since its settings are fixed when it is built; give "
                              "each configuration a \"binary\" of its own");
    if (!json_object_get(options, "instructions"))
        return error_set(err, "ChampSim needs \"instructions\", since it would end before it had retired the last of "
                              "a whole trace");
    size_t record_bytes = champsim_record_bytes(json_get_text(options, "champsim", ""), err);
    if (!record_bytes)
        return false;
    if (record_bytes != CHAMPSIM_STANDARD_BYTES)
        json_array_append_new(command, json_string("--cloudsuite"));
    json_object_update_missing_new(options, json_pack("{si}", "warmup", 0));
    json_t *words = json_pack("[sssss]", "--warmup-instructions", "{warmup}", "--simulation-instructions",
                              "{instructions}", "{champsim}");
    json_array_extend(command, words);
    json_decref(words);
    return true;
}

/* `format` is null for a raw trace. */
static bool check_ending(const char *path, const struct decompress_format *format, struct error *err)
{
    bool readable = !format;
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        size_t length = strlen(compressions[i].ending);
        bool named = strlen(path) >= length && !strcmp(path + strlen(path) - length, compressions[i].ending);
        bool holds = format && !strcmp(format->name, compressions[i].format);
        if (named != holds)
            return error_set(err, "%s is %scompressed with %s, so for ChampSim its name must %send in .%s", path,
                             holds ? "" : "not ", compressions[i].format, holds ? "" : "not ", compressions[i].ending);
        readable |= holds;
    }
    return readable || error_set(err, "%s is compressed with %s, which ChampSim does not read", path, format->name);
}

/* Counts no further than `wanted`. */
static bool count_records(const char *path, size_t record_bytes, uint64_t wanted, uint64_t *records, struct error *err)
{
    struct input *input = input_open(path, err);
    if (!input)
        return false;
    uint64_t bytes = 0;
    for (size_t available = 1; available && bytes / record_bytes < wanted; bytes += available) {
        input_peek(input, 1, &available);
        input_consume(input, available);
    }
    *records = bytes / record_bytes;
    bool ok =
        *records >= wanted || input_status(input, err) ||
        error_wrap(err, "warmup and instructions need %" PRIu64 ", and only %" PRIu64 " can be read", wanted, *records);
    input_close(input);
    return ok;
}

static bool check_workload(const struct run_options *options, bool thorough, struct error *err)
{
    const char *path = json_get_text(options->values, "champsim", "");
    uint8_t head[DECOMPRESS_MAGIC_BYTES] = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return error_system(err, ERROR_INPUT, errno, "cannot read %s", path);
    const struct decompress_format *format = decompress_recognise(head, fread(head, 1, sizeof head, file));
    fclose(file);
    size_t record_bytes = champsim_record_bytes(path, err);
    if (!record_bytes)
        return false;
    uint64_t wanted = (uint64_t)options->warmup + (uint64_t)options->instructions;
    uint64_t records = format ? wanted : (uint64_t)status.st_size / record_bytes;
    if (!check_ending(path, format, err) ||
        (format && thorough && !count_records(path, record_bytes, wanted, &records, err)))
        return false;
    return records >= wanted || error_set(err,
                                          "%s has %" PRIu64 " instructions, and warmup and instructions need %" PRIu64
                                          "; ChampSim would start the trace again, and measure that",
                                          path, records, wanted);
}

const struct host_kind champsim_host = {
    .name = "champsim",
    .title = "ChampSim",
    .workload = "champsim",
    .applied = (const char *const[]){"files", "env", NULL},
    .write_command = write_command,
    .check_workload = check_workload,
};
