#include "reduce/fixes/measurements.h"
#include "common/checked_json.h"
#include "common/checksum.h"
#include "common/fields.h"
#include "common/file.h"
#include "common/run_files.h"
#include "reduce/analysis/weighting.h"
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MEASUREMENT_SCHEMA "microflow-measurement/1"

static const struct field fields[] = {
    FIELD(struct measurement, change),
    FIELD(struct measurement, baseline_cycles),
    FIELD(struct measurement, cycles),
    FIELD(struct measurement, failure),
    {0},
};

const struct measurement *measurements_find(const struct measurements *list, const char *change)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->at[i].change, change))
            return &list->at[i];
    return NULL;
}

void measurements_add(struct measurements *list, const struct measurement *measurement)
{
    const struct measurement *former = measurements_find(list, measurement->change);
    size_t place = former ? (size_t)(former - list->at) : list->count++;
    ARRAY_RESERVE(list->at, list->capacity, list->count);
    if (former)
        fields_release(fields, &list->at[place]);
    list->at[place] = *measurement;
    list->at[place].change = xstrdup(measurement->change);
    list->at[place].failure = measurement->failure ? xstrdup(measurement->failure) : NULL;
}

void measurements_release(struct measurements *list)
{
    for (size_t i = 0; i < list->count; i++)
        fields_release(fields, &list->at[i]);
    free(list->at);
    *list = (struct measurements){0};
}

double measurement_gain(const struct measurement *measurement)
{
    return measurement->failure ? 0 : 1 - (double)measurement->cycles / (double)measurement->baseline_cycles;
}

static json_t *read_file(const char *directory, const char *name)
{
    struct error ignored;
    char *path = path_join(directory, name);
    json_t *file = checked_json_read(path, &ignored);
    free(path);
    return file;
}

static void take_file(struct measurements *list, const json_t *file, const char *run_id)
{
    struct measurement read;
    fields_read(fields, file, &read);
    if (strcmp(json_get_text(file, "schema", ""), MEASUREMENT_SCHEMA) != 0 || !read.change || read.cycles <= 0 ||
        read.baseline_cycles <= 0)
        list->unreadable++;
    else if (!strcmp(json_get_text(file, "run_id", ""), run_id))
        measurements_add(list, &read);
    fields_release(fields, &read);
}

static int is_measurement(const struct dirent *entry)
{
    return !fnmatch("*.json", entry->d_name, FNM_PERIOD);
}

static void read_stored(struct measurements *list, const char *run_directory)
{
    char *directory = path_join(run_directory, MEASURED_DIRECTORY);
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_measurement, path_compare_entries);
    json_t *result = count > 0 ? read_file(run_directory, RESULT_FILE) : NULL;
    const char *run_id = json_get_text(result, "run_id", NULL);
    for (int i = 0; i < count; i++) {
        json_t *file = read_file(directory, entries[i]->d_name);
        if (run_id)
            take_file(list, file, run_id);
        json_decref(file);
        free(entries[i]);
    }
    json_decref(result);
    free(entries);
    free(directory);
}

static void destroy(void *list)
{
    measurements_release(list);
    free(list);
}

struct measurements *measurements_of(struct run_view *view)
{
    struct measurements *list = memo_find(run_view_memos(view), fields);
    if (!list) {
        list = memo_keep(run_view_memos(view), fields, xcalloc(1, sizeof *list), destroy);
        read_stored(list, view->directory);
    }
    return list;
}

void measurements_ignore(struct run_view *view)
{
    measurements_release(measurements_of(view));
}

bool measurement_store(const char *run_directory, const char *run_id, const struct measurement *measurement,
                       struct error *err)
{
    uint64_t key =
        checksum_bytes(measurement->change, strlen(measurement->change), checksum_bytes(run_id, strlen(run_id), 0));
    char *directory = path_join(run_directory, MEASURED_DIRECTORY), *name = xformat("%016" PRIx64 ".json", key);
    char *path = path_join(directory, name);
    json_t *file = json_pack("{ss ss}", "schema", MEASUREMENT_SCHEMA, "run_id", run_id);
    json_object_update_new(file, fields_to_json(fields, measurement));
    json_t *former = read_file(directory, name);
    bool ok = json_equal(former, file) ||
              ((!mkdir(directory, 0777) || errno == EEXIST || error_system(err, ERROR_IO, errno, "%s", directory)) &&
               checked_json_write(path, file, err));
    json_decref(former);
    json_decref(file);
    free(path);
    free(name);
    free(directory);
    return ok;
}
