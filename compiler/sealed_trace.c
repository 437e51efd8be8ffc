#include "compiler/sealed_trace.h"
#include "common/checked_json.h"
#include "common/file.h"
#include "common/run_files.h"
#include "tracer/digest.h"
#include "tracer/partition.h"
#include <stdlib.h>

static json_t *describe(const json_t *file, const struct trace_domains *domains)
{
    const json_t *given = json_object_get(file, "description");
    json_t *description = json_is_object(given) ? json_deep_copy(given) : json_object();
    json_t *kinds = json_array(), *names = json_array();
    for (int i = 0; i < domains->kind_count; i++)
        json_array_append_new(kinds, json_string(domains->kinds[i].name));
    for (size_t i = 0; i < json_array_size(domains->documents); i++)
        json_array_append(names, json_object_get(json_array_get(domains->documents, i), "name"));
    json_object_set_new(description, "kinds", kinds);
    json_object_set_new(description, "domains", names);
    json_object_set_new(description, "dropped", json_integer(json_get_integer(file, "dropped", 0)));
    return description;
}

static bool read_members(struct sealed_trace *trace, const json_t *file, const char *path, struct error *err)
{
    int64_t partitions = json_get_integer(file, "partitions", -1);
    if (json_get_integer(file, "version", 0) != TRACE_VERSION || partitions < 0)
        return error_damaged(err, "%s is not a trace description of version %d", path, TRACE_VERSION);
    trace->partitions = (uint64_t)partitions;
    if (!(trace->domains = trace_domains_create(json_object_get(file, "domains"), NULL, err)))
        return error_damaged(err, "%s: %s", path, err->text);
    trace->description = describe(file, trace->domains);
    return true;
}

bool sealed_trace_read(struct sealed_trace *trace, const char *run_directory, struct error *err)
{
    char *directory = path_join(run_directory, TRACE_DIRECTORY), *path = path_join(directory, TRACE_DESCRIPTION);
    *trace = (struct sealed_trace){0};
    json_t *file = checked_json_read(path, err);
    bool ok = file && read_members(trace, file, path, err) &&
              digest_check_files(directory, json_object_get(file, "files"), true, err);
    if (path_has(directory, TRACE_PROGRAM))
        trace->program = path_join(directory, TRACE_PROGRAM);
    json_decref(file);
    free(path);
    free(directory);
    return ok;
}

void sealed_trace_release(struct sealed_trace *trace)
{
    trace_domains_destroy(trace->domains);
    json_decref(trace->description);
    free(trace->program);
}
