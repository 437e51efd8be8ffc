#include "reduce/summary/record.h"
#include "common/alloc.h"
#include "common/checked_json.h"
#include "common/file.h"
#include "common/lease.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct field request_fields[] = {
    FIELD(struct run_request, run_id),
    FIELD_AT(struct run_request, "trace", "domains", trace_domains),
    FIELD_AT(struct run_request, "trace", "queue", trace_queue),
    FIELD(struct run_request, analysis),
    RUN_BUDGET_FIELDS(struct run_request, "budget"),
    FIELD(struct run_request, replay),
    FIELD(struct run_request, change),
    WORD_FIELD_AT(struct run_request, "failure", "status", failure, status_words),
    FIELD_AT(struct run_request, "failure", "reason", failure_reason),
    {0},
};

void run_request_from_json(struct run_request *request, const json_t *file)
{
    fields_read(request_fields, file, request);
}

json_t *run_request_to_json(const struct run_request *request)
{
    json_t *file = json_pack("{ss sn sn sn}", "schema", RECORD_SCHEMA, "run_id", "trace", "replay");
    json_object_update_new(file, fields_to_json(request_fields, request));
    return file;
}

bool run_request_write(const char *directory, const struct run_request *request, struct error *err)
{
    json_t *file = run_request_to_json(request);
    bool ok = file_make_directories(directory, err) && record_write(directory, RECORD_FILE, file, err);
    json_decref(file);
    return ok;
}

void run_request_release(struct run_request *request)
{
    fields_release(request_fields, request);
}

json_t *record_file(const char *directory, const char *name)
{
    struct error err;
    char *path = path_join(directory, name);
    json_t *value = checked_json_read(path, &err);
    free(path);
    return value;
}

bool record_write(const char *directory, const char *name, const json_t *value, struct error *err)
{
    char *path = path_join(directory, name);
    bool ok = checked_json_write(path, value, err);
    free(path);
    return ok;
}

static void conclude(struct record *record, enum status status, const char *reason)
{
    free(record->reason);
    record->status = status;
    record->reason = xstrdup(reason ? reason : "");
    lease_unfence_text(record->reason);
}

static void conclude_unfinished(struct record *record, const char *reason)
{
    const struct run_request *request = &record->request;
    if (request->failure != STATUS_PENDING)
        conclude(record, request->failure, request->failure_reason);
    else
        conclude(record, STATUS_INTERRUPTED, reason);
}

static void conclude_damaged(struct record *record, const char *what)
{
    char *reason = xformat("%s; running the campaign again repairs it", what);
    conclude(record, STATUS_IO_ERROR, reason);
    free(reason);
}

static void read_stages(struct record *record, const char *directory, bool analysed)
{
    struct error err;
    struct run_result *result = &record->result;
    if (!path_has(directory, RESULT_FILE)) {
        conclude_unfinished(record, "the simulation did not finish");
    } else if (!run_result_read(result, directory, &err)) {
        conclude_damaged(record, err.text);
    } else if (!result->run_id || strcmp(result->run_id, record->request.run_id) != 0) {
        run_result_release(result);
        conclude_damaged(record, RESULT_FILE " belongs to another run");
    } else {
        conclude(record, result->status, result->reason);
    }
    record->simulated = status_is_good(record->status);
    if (record->simulated && analysed && !path_has(directory, DIAGNOSIS_FILE))
        conclude_unfinished(record, "simulated, but not yet analysed");
    else if (record->simulated && analysed && !record_check_analysis(directory, result->run_id, &err))
        conclude_damaged(record, err.text);
}

struct record record_read(const char *directory, const char *run_id, bool analysed)
{
    struct record record = {.reason = xstrdup("")};
    bool begun = path_has(directory, RECORD_FILE);
    json_t *file = begun ? record_file(directory, RECORD_FILE) : NULL;
    run_request_from_json(&record.request, file);
    run_result_from_json(&record.result, NULL);
    json_decref(file);
    const char *own_id = record.request.run_id;
    if (own_id && (!run_id || !strcmp(own_id, run_id)))
        read_stages(&record, directory, analysed);
    else if (begun && !own_id)
        conclude_damaged(&record, RECORD_FILE " is damaged");
    return record;
}

void record_free(struct record *record)
{
    run_request_release(&record->request);
    run_result_release(&record->result);
    free(record->reason);
    record->reason = NULL;
}

char *record_run_id(const char *directory)
{
    json_t *file = record_file(directory, RECORD_FILE);
    if (!file)
        file = record_file(directory, RESULT_FILE);
    const char *id = json_get_text(file, "run_id", NULL);
    char *copy = id ? xstrdup(id) : NULL;
    json_decref(file);
    return copy;
}

char *record_repeat_directory(const char *run_directory, int64_t index, int64_t warmups)
{
    return xformat("%s/" REPEATS_DIRECTORY "/%s%" PRId64, run_directory, index < warmups ? "warmup-" : "",
                   (index < warmups ? index : index - warmups) + 1);
}

char *record_region_directory(const char *run_directory, size_t index)
{
    return xformat("%s/" REGIONS_DIRECTORY "/%zu", run_directory, index + 1);
}

char *record_confirm_directory(const char *run_directory, size_t index)
{
    return xformat("%s/" CONFIRM_DIRECTORY "/%zu", run_directory, index + 1);
}
