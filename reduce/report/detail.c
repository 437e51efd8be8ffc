#include "reduce/report/detail.h"
#include "common/alloc.h"
#include "reduce/report/encode.h"
#include "reduce/summary/record.h"
#include <string.h>

#define DETAIL_SCHEMA "microflow-report-detail/1"
#define DETAIL_FILE "tables/report.json"

static const struct {
    const char *module;
    size_t rows;
} parts[] = {
    {"suggestions", 12},  {"tma_over_time", SIZE_MAX}, {"hot_code", SIZE_MAX},
    {"chain", SIZE_MAX},  {"chain_stages", SIZE_MAX},  {"holders", 12},
    {"wrong_path", 10},   {"ras_cascade", SIZE_MAX},   {"iq_samples", SIZE_MAX},
    {"bursts", SIZE_MAX}, {"mispredict_density", 8},
};

json_t *detail_create(struct analysis *analysis, struct error *err)
{
    json_t *tables = json_object();
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct table *table = analysis_table(analysis, parts[i].module, err);
        if (!table) {
            json_decref(tables);
            return NULL;
        }
        json_object_set_new(tables, parts[i].module, encode_table(table, parts[i].rows));
    }
    json_t *packed = encode_packed(tables);
    json_decref(tables);
    return packed;
}

bool detail_store(struct analysis *analysis, const char *run_directory, struct error *err)
{
    json_t *packed = detail_create(analysis, err);
    if (!packed)
        return false;
    json_t *file = json_pack("{ss so}", "schema", DETAIL_SCHEMA, "packed", packed);
    bool ok = record_write(run_directory, DETAIL_FILE, file, err);
    json_decref(file);
    return ok;
}

json_t *detail_read(const char *run_directory)
{
    json_t *file = record_file(run_directory, DETAIL_FILE), *packed = NULL;
    if (!strcmp(json_get_text(file, "schema", ""), DETAIL_SCHEMA) && json_get_text(file, "packed", NULL))
        packed = json_incref(json_object_get(file, "packed"));
    json_decref(file);
    return packed;
}
