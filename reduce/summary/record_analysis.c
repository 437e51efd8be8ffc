/* RUN/tables/index.json vouches for a run's analysis: it has the run's id, and the checksums of the tables and of
 * diagnosis.txt. So a sound file of another run is noticed too. */
#include "common/alloc.h"
#include "common/checked_json.h"
#include "common/checksum.h"
#include "common/file.h"
#include "reduce/summary/record.h"
#include "reduce/summary/stored.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define INDEX_SCHEMA "microflow-tables/1"
#define INDEX_NAME "index.json"
#define INDEX_FILE TABLES_DIRECTORY "/" INDEX_NAME

enum { DIAGNOSIS_LIMIT_BYTES = 1 << 20 };

static json_t *checksum_of(const char *text, size_t bytes)
{
    return json_sprintf("%016" PRIx64, checksum_bytes(text, bytes, 0));
}

static int is_table(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && !strcmp(suffix, ".json") && strcmp(entry->d_name, INDEX_NAME) != 0;
}

/* The checksum that a sound table states. Null after an error. */
static json_t *read_table_checksum(const char *directory, const char *name, struct error *err)
{
    char *path = xformat("%s/" TABLES_DIRECTORY "/%s", directory, name), *text = checked_json_read_text(path, err);
    json_t *checksum = text ? checked_json_stated(text) : NULL;
    free(text);
    free(path);
    return checksum;
}

static bool list_tables(const char *directory, json_t *checksums, struct error *err)
{
    struct dirent **entries = NULL;
    char *tables = path_join(directory, TABLES_DIRECTORY);
    bool ok = file_make_directories(tables, err);
    int count = scandir(tables, &entries, is_table, path_compare_entries);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        ok = ok && json_object_set_new_nocheck(checksums, name, read_table_checksum(directory, name, err)) == 0;
        free(entries[i]);
    }
    free(entries);
    free(tables);
    return ok;
}

bool record_write_diagnosis(const char *directory, const char *text, struct error *err)
{
    char *path = path_join(directory, DIAGNOSIS_FILE), *run_id = record_run_id(directory);
    json_t *index = json_pack("{ss ss* s{} so}", "schema", INDEX_SCHEMA, "run_id", run_id, "tables", "diagnosis",
                              checksum_of(text, strlen(text)));
    bool ok = list_tables(directory, json_object_get(index, "tables"), err) &&
              record_write(directory, INDEX_FILE, index, err) && file_write(path, text, strlen(text), err);
    json_decref(index);
    free(run_id);
    free(path);
    return ok;
}

/* The first release wrote no index, and no checksums, but always the same tables. */
static json_t *read_index(const char *directory, struct error *err)
{
    char *path = path_join(directory, INDEX_FILE);
    bool exists = path_exists(path);
    json_t *index = exists ? checked_json_read(path, err) : json_pack("{s{}}", "tables");
    for (const char *const *module = stored_modules; !exists && *module; module++) {
        char *name = xformat("%s.json", *module);
        json_object_set_new(json_object_get(index, "tables"), name, json_null());
        free(name);
    }
    free(path);
    return index;
}

static char *read_diagnosis(const char *directory, const json_t *index, struct error *err)
{
    size_t bytes = 0;
    char *path = path_join(directory, DIAGNOSIS_FILE), *text = file_read(path, DIAGNOSIS_LIMIT_BYTES, &bytes, err);
    json_t *stated = json_object_get(index, "diagnosis"), *found = text ? checksum_of(text, bytes) : NULL;
    if (text && stated && !json_equal(stated, found)) {
        error_format(err, ERROR_DAMAGED, 0, "%s is damaged: it fails its checksum", path);
        free(text);
        text = NULL;
    }
    json_decref(found);
    free(path);
    return text;
}

char *record_read_diagnosis(const char *directory, struct error *err)
{
    json_t *index = read_index(directory, err);
    char *text = index ? read_diagnosis(directory, index, err) : NULL;
    json_decref(index);
    return text;
}

bool record_check_analysis(const char *directory, const char *run_id, struct error *err)
{
    json_t *index = read_index(directory, err), *listed;
    char *text = index ? read_diagnosis(directory, index, err) : NULL;
    bool sound = text && (!strcmp(json_get_text(index, "run_id", run_id), run_id) ||
                          error_damaged(err, "%s/" TABLES_DIRECTORY " belongs to another run", directory));
    const char *name;
    json_object_foreach(json_object_get(index, "tables"), name, listed) {
        json_t *stated = sound ? read_table_checksum(directory, name, err) : NULL;
        sound =
            stated && (json_is_null(listed) || json_equal(stated, listed) ||
                       error_damaged(err, "%s/" TABLES_DIRECTORY "/%s belongs to another analysis", directory, name));
        json_decref(stated);
    }
    free(text);
    json_decref(index);
    return sound;
}
