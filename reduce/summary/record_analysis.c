/* RUN/tables/index.json vouches for a run's analysis: it lists the tables, and has the checksum of diagnosis.txt. */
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

static json_t *list_tables(const char *tables)
{
    struct dirent **entries = NULL;
    int count = scandir(tables, &entries, is_table, path_compare_entries);
    json_t *names = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(names, json_text(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool record_write_diagnosis(const char *directory, const char *text, struct error *err)
{
    char *tables = path_join(directory, TABLES_DIRECTORY), *path = path_join(directory, DIAGNOSIS_FILE);
    json_t *index = json_pack("{ss so so}", "schema", INDEX_SCHEMA, "tables", list_tables(tables), "diagnosis",
                              checksum_of(text, strlen(text)));
    bool ok = file_make_directories(tables, err) && record_write(directory, INDEX_FILE, index, err) &&
              file_write(path, text, strlen(text), err);
    json_decref(index);
    free(path);
    free(tables);
    return ok;
}

/* The first release wrote no index, but always the same tables. */
static json_t *read_index(const char *directory, struct error *err)
{
    char *path = path_join(directory, INDEX_FILE);
    bool exists = path_exists(path);
    json_t *index = exists ? checked_json_read(path, err) : json_pack("{s[]}", "tables");
    for (const char *const *module = stored_modules; !exists && *module; module++)
        json_array_append_new(json_object_get(index, "tables"), json_sprintf("%s.json", *module));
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

bool record_check_analysis(const char *directory, struct error *err)
{
    json_t *index = read_index(directory, err), *names = json_object_get(index, "tables");
    char *text = index ? read_diagnosis(directory, index, err) : NULL;
    for (size_t i = 0; text && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        char *path = xformat("%s/" TABLES_DIRECTORY "/%s", directory, name ? name : "");
        free(text);
        text = checked_json_read_text(path, err);
        free(path);
    }
    bool sound = text;
    free(text);
    json_decref(index);
    return sound;
}
