#include "reduce/summary/record.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/run_files.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DIAGNOSIS_LIMIT_BYTES = 1 << 20 };

json_t *record_file(const char *directory, const char *name)
{
    struct error err;
    char *path = path_join(directory, name);
    json_t *value = json_read_file(path, &err);
    free(path);
    return value;
}

bool record_write(const char *directory, const char *name, const json_t *value, struct error *err)
{
    char *path = path_join(directory, name);
    bool ok = json_write_file(path, value, err);
    free(path);
    return ok;
}

char *record_read_diagnosis(const char *directory, struct error *err)
{
    char *path = path_join(directory, DIAGNOSIS_FILE), *text = file_read(path, DIAGNOSIS_LIMIT_BYTES, NULL, err);
    free(path);
    return text;
}

bool record_write_diagnosis(const char *directory, const char *text, struct error *err)
{
    char *path = path_join(directory, DIAGNOSIS_FILE);
    bool ok = file_write(path, text, strlen(text), err);
    free(path);
    return ok;
}

/* The machine's settings are most of a result, and parsing them would be most of the cost of a resume. A line break
 * cannot be inside a string, so these marks find that member as json_write_file lays it out, or nothing. */
static json_t *read_result(const char *directory)
{
    static const char opening[] = "\n  \"machine\": {\n", closing[] = "\n  }";
    struct error ignored;
    char *path = path_join(directory, RESULT_FILE), *text = file_read(path, JSON_LIMIT_BYTES, NULL, &ignored);
    char *start = text ? strstr(text, opening) : NULL, *end = start ? strstr(start, closing) : NULL;
    if (end)
        memmove(start + strlen(opening) - 1, end, strlen(end) + 1);
    json_t *result = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    free(path);
    return result;
}

static bool take_verdict(struct record *record, const json_t *verdict)
{
    int status = vocabulary_find(&status_words, json_get_text(verdict, "status", ""));
    if (status < 0)
        return false;
    record->status = (enum status)status;
    record->reason = json_get_text(verdict, "reason", "");
    return true;
}

static void take_unfinished(struct record *record, const char *reason)
{
    record->status = STATUS_INTERRUPTED;
    record->reason = reason;
    take_verdict(record, json_object_get(record->run, "failure"));
}

struct record record_read(const char *directory, const char *run_id, bool analysed)
{
    struct record record = {.run = record_file(directory, RECORD_FILE), .reason = ""};
    const char *own_id = json_get_text(record.run, "run_id", NULL);
    if (!own_id || (run_id && strcmp(own_id, run_id) != 0))
        return record;
    record.result = read_result(directory);
    if (!record.result && !path_has(directory, RESULT_FILE)) {
        take_unfinished(&record, "the simulation did not finish");
    } else if (strcmp(json_get_text(record.result, "run_id", ""), own_id) != 0 ||
               !take_verdict(&record, record.result)) {
        record.status = STATUS_IO_ERROR;
        record.reason = "result.json is damaged, or belongs to another run";
    }
    record.simulated = status_is_good(record.status);
    if (record.simulated && analysed && !path_has(directory, DIAGNOSIS_FILE))
        take_unfinished(&record, "simulated, but not yet analysed");
    return record;
}

void record_free(struct record *record)
{
    json_decref(record->run);
    json_decref(record->result);
    *record = (struct record){.reason = ""};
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
