#include "reduce/report/entry.h"
#include "reduce/report/data.h"
#include "reduce/report/detail.h"
#include "reduce/report/encode.h"
#include "reduce/report/program.h"
#include "reduce/summary/record.h"
#include "reduce/summary/stored.h"
#include <stdlib.h>

enum { DATA_LIMIT_BYTES = 19 * 1000 * 1000 };

static json_t *read_diagnosis(const char *directory)
{
    struct error ignored;
    char *text = record_read_diagnosis(directory, &ignored);
    json_t *diagnosis = json_text(text);
    free(text);
    return diagnosis;
}

json_t *entry_describe_region(const struct run_regions *regions, size_t number)
{
    const struct run_region *region = &regions->at[number - 1];
    double weights = 0;
    for (size_t i = 0; i < regions->count; i++)
        weights += (double)regions->at[i].weight;
    return json_pack("{sI sI sI sf sf sI sI}", "number", (json_int_t)number, "of", (json_int_t)regions->count,
                     "interval", (json_int_t)region->interval, "weight", (double)region->weight / weights, "share",
                     region->share, "cycles", (json_int_t)region->cycles, "retired_instructions",
                     (json_int_t)region->instructions);
}

static void add_cause(json_t *region, const char *directory)
{
    struct error ignored;
    struct table *diagnosis = stored_read(directory, "diagnosis", &ignored);
    if (diagnosis && diagnosis->row_count) {
        json_object_set_new(region, "cause", cell_to_json(table_get(diagnosis, 0, "cause")));
        json_object_set_new(region, "cause_share", cell_to_json(table_get(diagnosis, 0, "share")));
    }
    table_destroy(diagnosis);
}

static void list_regions(struct entry *entry)
{
    struct run_regions *regions = &entry->regions;
    if (regions->diagnosed < 1 || regions->diagnosed > regions->count)
        regions->diagnosed = 1;
    entry->region_list = json_array();
    for (size_t i = 0; i < regions->count; i++) {
        json_t *region = entry_describe_region(regions, i + 1);
        if (entry->analysed)
            add_cause(region, regions->at[i].directory);
        json_array_append_new(entry->region_list, region);
    }
    char *basis = extent_describe(regions->extent, regions->count, regions->instructions);
    json_object_update_new(entry->json, json_pack("{so sI ss}", "region_list", entry->region_list, "region",
                                                  (json_int_t)regions->diagnosed, "basis", basis));
    free(basis);
}

/* An archive of the first release may have neither a description nor MFIR. Only an in-order core is clocked by its
 * netlist. */
static json_t *read_trace(const char *window, const struct run_result *result)
{
    json_t *trace = detail_read_trace(window);
    if (trace || !clock_bases[result->clock_basis].whole_ticks)
        return trace;
    return json_pack("{sb sb}", "in_order", true, "replayable", false);
}

void entry_describe_recording(json_t *json, const struct run_result *result)
{
    if (result->retired_micro_ops > 0)
        json_object_set_new(json, "retired_micro_ops", json_integer(result->retired_micro_ops));
    if (result->wrong_path_inferred)
        json_object_set_new(json, "wrong_path_inferred", json_true());
}

struct entry entry_open(json_t *json, const char *directory, const struct run_result *result, bool analysed)
{
    struct error ignored;
    struct entry entry = {.json = json, .directory = directory, .analysed = analysed};
    json_object_set_new(json, "analysed", json_boolean(analysed));
    entry_describe_recording(json, result);
    if (result->region_count > 0 && run_regions_read(&entry.regions, directory, NULL, &ignored))
        list_regions(&entry);
    if (analysed) {
        const char *window = entry.region_list ? entry.regions.at[entry.regions.diagnosed - 1].directory : directory;
        json_object_update_new(
            json, json_pack("{so so*}", "diagnosis", read_diagnosis(directory), "trace", read_trace(window, result)));
        if (!stored_exists(directory, "findings"))
            json_object_set_new(json, "lacks_findings", json_true());
    }
    return entry;
}

void entry_close(struct entry *entry)
{
    run_regions_release(&entry->regions);
}

struct page_budget page_budget_of(const json_t *data)
{
    size_t bytes = json_dumpb(data, NULL, 0, ENCODE_STYLE);
    return (struct page_budget){.bytes = bytes < DATA_LIMIT_BYTES ? DATA_LIMIT_BYTES - bytes : 0};
}

/* Takes the members. Once some do not fit, no later ones do, so that what comes first is kept first. */
static bool add_if_it_fits(json_t *json, json_t *members, struct page_budget *budget)
{
    size_t bytes = json_dumpb(members, NULL, 0, ENCODE_STYLE);
    bool fits = bytes <= budget->bytes;
    budget->bytes = fits ? budget->bytes - bytes : 0;
    if (fits)
        json_object_update(json, members);
    else
        json_object_set_new(json, "left_out", json_true());
    json_decref(members);
    return fits;
}

static json_t *read_region(const char *directory, bool analysed)
{
    struct error ignored;
    json_t *tables =
        analysed ? data_stored_tables(directory, NULL, &ignored) : data_counted_tables(directory, &ignored);
    json_t *members = json_pack("{so*}", "tables", tables ? encode_packed(tables) : NULL);
    json_decref(tables);
    if (analysed)
        json_object_update_new(members, json_pack("{so so? so*}", "diagnosis", read_diagnosis(directory), "detail",
                                                  detail_read(directory), "trace", detail_read_trace(directory)));
    return members;
}

static bool add_region(struct entry *entry, size_t number, struct page_budget *budget)
{
    json_t *members = read_region(entry->regions.at[number - 1].directory, entry->analysed);
    return add_if_it_fits(json_array_get(entry->region_list, number - 1), members, budget);
}

/* Of the tables in a detail, the weighted whole has stored this one too. */
static void add_whole_objects(struct entry *entry, struct page_budget *budget)
{
    struct error ignored;
    struct table *objects = stored_read(entry->directory, "objects", &ignored);
    if (!objects)
        return;
    json_t *tables = json_pack("{so}", "objects", program_encode_objects(objects));
    add_if_it_fits(entry->json, json_pack("{so}", "whole_detail", encode_packed(tables)), budget);
    json_decref(tables);
    table_destroy(objects);
}

void entry_add_detail(struct entry *entry, struct page_budget *budget)
{
    if (entry->region_list && entry->analysed)
        add_whole_objects(entry, budget);
    if (entry->region_list)
        budget->runs_left_out += !add_region(entry, entry->regions.diagnosed, budget);
    else if (entry->analysed)
        budget->runs_left_out +=
            !add_if_it_fits(entry->json, json_pack("{so?}", "detail", detail_read(entry->directory)), budget);
}

void entry_add_other_regions(struct entry *entry, struct page_budget *budget)
{
    for (size_t number = 1; number <= entry->regions.count; number++)
        if (number != entry->regions.diagnosed)
            budget->regions_left_out += !add_region(entry, number, budget);
}
