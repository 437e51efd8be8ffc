#include "reduce/summary/combine.h"
#include "common/alloc.h"
#include "reduce/summary/stored.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const summed_keys[] = {"cycles", "retired_instructions", "instruction_attempts",
                                          "tma",    "scheduled_time_ticks", "modeled_time_ticks"};
static const char *const copied_keys[] = {"verified", "core",    "clock_basis", "period_ticks",
                                          "inputs",   "machine", "simulator"};

struct part {
    char *directory;
    int64_t weight;
    struct record record;
};

struct parts {
    struct part *parts;
    size_t count, heaviest; /* the region with the most weighted cycles */
};

static int64_t weighted_cycles(const struct part *part)
{
    return part->weight * json_get_integer(part->record.result, "cycles", 0);
}

static void add_member(json_t *sums, const char *key, json_t *value, int64_t weight)
{
    if (json_is_integer(value))
        json_object_set_new(sums, key,
                            json_integer(json_get_integer(sums, key, 0) + weight * json_integer_value(value)));
    if (json_is_object(value) && !json_is_object(json_object_get(sums, key)))
        json_object_set_new(sums, key, json_object());
    const char *name;
    json_t *member;
    json_object_foreach(value, name, member)
        add_member(json_object_get(sums, key), name, member, weight);
}

static void add_figures(json_t *result, const struct parts *all, const json_t *regions)
{
    json_t *listed = json_deep_copy(regions);
    for (size_t i = 0; i < all->count; i++) {
        json_t *own = all->parts[i].record.result;
        for (size_t k = 0; k < COUNT_OF(summed_keys); k++)
            add_member(result, summed_keys[k], json_object_get(own, summed_keys[k]), all->parts[i].weight);
        json_object_set(json_array_get(listed, i), "cpi", json_object_get(own, "cpi"));
    }
    json_t *first = record_file(all->parts[0].directory, RESULT_FILE);
    for (size_t k = 0; k < COUNT_OF(copied_keys); k++)
        json_object_set(result, copied_keys[k], json_object_get(first, copied_keys[k]));
    json_decref(first);
    double cycles = (double)json_get_integer(result, "cycles", 0);
    double retired = (double)json_get_integer(result, "retired_instructions", 0);
    json_object_update_new(result, json_pack("{so so? so? sI so}", "reason",
                                             json_sprintf("estimated from %zu weighted regions", all->count), "cpi",
                                             json_real(cycles / retired), "ipc", json_real(retired / cycles),
                                             "region_count", (json_int_t)all->count, "regions", listed));
    json_object_set_new(result, "diagnosed_region", json_integer((json_int_t)all->heaviest + 1));
}

/* How the rows of one module's tables merge. */
struct merging {
    const char *module;
    const char *keys[4];
    const char *order, *amount; /* `amount` is the column from which the share follows */
};

static const struct merging mergings[] = {
    {"tma", {"level", "node"}, NULL, "slots"},
    {"symptoms", {"pc", "function"}, "-total,pc", NULL},
    {"causes", {"pc", "function", "cause"}, "-cycles,pc", "cycles"},
};

static bool is_summed(const struct table_column *column)
{
    return column->type == CELL_INTEGER && strcmp(column->name, "level") != 0 && strcmp(column->name, "rank") != 0 &&
           strncmp(column->name, "worst_", 6) != 0;
}

static size_t find_row(const struct table *sum, const struct table *own, size_t row, const char *const *keys)
{
    size_t at = 0;
    for (; at < sum->row_count; at++) {
        const char *const *key = keys;
        while (*key && !cell_compare(table_get(sum, at, *key), table_get(own, row, *key)))
            key++;
        if (!*key)
            break;
    }
    return at;
}

/* A symptom keeps the worst instance of any region, with its class. */
static void merge_row(struct table *sum, size_t at, struct table *own, size_t row)
{
    struct cell *into = table_row(sum, at), *from = table_row(own, row);
    int worst = table_find_column(sum, "worst_cycles");
    bool worse = worst >= 0 && cell_compare(from[worst], into[worst]) > 0;
    for (size_t i = 0; i < sum->column_count; i++) {
        if (is_summed(&sum->columns[i]) && from[i].type == CELL_INTEGER) {
            into[i] = cell_integer((into[i].type == CELL_INTEGER ? into[i].integer : 0) + from[i].integer);
        } else if (worse && !is_summed(&sum->columns[i])) {
            struct cell former = into[i]; /* swapped, since each table frees its own text */
            into[i] = from[i];
            from[i] = former;
        }
    }
}

static void merge_table(struct table *sum, struct table *own, const struct merging *merging, int64_t weight)
{
    for (size_t row = 0; row < own->row_count; row++) {
        struct cell *cells = table_row(own, row);
        for (size_t i = 0; i < own->column_count; i++)
            if (is_summed(&own->columns[i]) && cells[i].type == CELL_INTEGER)
                cells[i].integer *= weight;
        size_t at = find_row(sum, own, row, merging->keys);
        if (at == sum->row_count)
            table_add_row(sum, cells, own->column_count);
        else
            merge_row(sum, at, own, row);
    }
}

/* In a tree, the first level is the whole. */
static void share_out(struct table *sum, const char *amount)
{
    int level = table_find_column(sum, "level"), share = table_find_column(sum, "share");
    int64_t whole = 0;
    for (size_t row = 0; row < sum->row_count; row++)
        if (level < 0 || table_row(sum, row)[level].integer == 1)
            whole += table_get(sum, row, amount).integer;
    for (size_t row = 0; row < sum->row_count; row++)
        if (table_get(sum, row, amount).type == CELL_INTEGER)
            table_row(sum, row)[share] = cell_share(table_get(sum, row, amount).integer, whole);
}

static void finish_table(struct table *sum, const struct merging *merging)
{
    if (merging->order)
        table_sort(sum, merging->order);
    if (table_find_column(sum, "rank") >= 0)
        table_number_rows(sum, "rank");
    if (merging->amount)
        share_out(sum, merging->amount);
}

static bool combine_table(const char *directory, const struct parts *all, const struct merging *merging,
                          struct error *err)
{
    struct table *sum = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++) {
        struct table *own = stored_read(all->parts[i].directory, merging->module, err);
        if (!(ok = own))
            break;
        if (!sum)
            sum = table_create(own->columns, own->column_count);
        merge_table(sum, own, merging, all->parts[i].weight);
        for (size_t note = 0; note < own->note_count; note++)
            table_note(sum, "region %zu: %s", i + 1, own->notes[note]);
        table_destroy(own);
    }
    if (ok && sum) {
        finish_table(sum, merging);
        ok = stored_write(directory, merging->module, sum, err);
    }
    table_destroy(sum);
    return ok;
}

/* A chain of causes lies within one window, so the diagnosis is that of the region that weighs most. */
static bool adopt_diagnosis(const char *directory, const struct parts *all, int64_t cycles, struct error *err)
{
    const struct part *heaviest = &all->parts[all->heaviest];
    char *own = record_read_diagnosis(heaviest->directory, err);
    struct table *row = own ? stored_read(heaviest->directory, "diagnosis", err) : NULL;
    bool ok = row;
    if (ok) {
        char *caveat = xformat("region %zu of %zu, which stands for %.0f%% of the cycles", all->heaviest + 1,
                               all->count, 100 * (double)weighted_cycles(heaviest) / (double)cycles);
        char *text = xformat("This is %s. The others are in regions/.\n\n%s", caveat, own);
        table_note(row, "the diagnosis is of %s", caveat);
        ok = stored_write(directory, "diagnosis", row, err) && record_write_diagnosis(directory, text, err);
        free(text);
        free(caveat);
    }
    table_destroy(row);
    free(own);
    return ok;
}

static bool take_failure(json_t *result, const struct parts *all)
{
    for (size_t i = 0; i < all->count; i++) {
        const struct record *record = &all->parts[i].record;
        if (status_is_good(record->status))
            continue;
        enum status status = record->status == STATUS_PENDING ? STATUS_INTERRUPTED : record->status;
        json_object_set_new(result, "status", json_string(vocabulary_name(&status_words, status)));
        json_object_set_new(result, "reason", json_sprintf("regions/%zu: %s", i + 1, record->reason));
        json_object_set(result, "replay", json_object_get(record->run, "replay"));
        return true;
    }
    return false;
}

bool combine_regions(const char *directory, const json_t *regions, bool analysed, json_t *result, struct error *err)
{
    struct parts all = {xcalloc(json_array_size(regions), sizeof *all.parts), json_array_size(regions), 0};
    for (size_t i = 0; i < all.count; i++) {
        struct part *part = &all.parts[i];
        part->directory = record_region_directory(directory, i);
        part->weight = json_get_integer(json_array_get(regions, i), "weight", 0);
        part->record = record_read(part->directory, NULL, analysed);
        all.heaviest = weighted_cycles(part) > weighted_cycles(&all.parts[all.heaviest]) ? i : all.heaviest;
    }
    bool failed = take_failure(result, &all), ok = true;
    if (!failed)
        add_figures(result, &all, regions);
    for (size_t i = 0; ok && analysed && !failed && i < COUNT_OF(mergings); i++)
        ok = combine_table(directory, &all, &mergings[i], err);
    ok = ok && (failed || !analysed || adopt_diagnosis(directory, &all, json_get_integer(result, "cycles", 1), err)) &&
         record_write(directory, RESULT_FILE, result, err);
    for (size_t i = 0; i < all.count; i++) {
        record_free(&all.parts[i].record);
        free(all.parts[i].directory);
    }
    free(all.parts);
    return ok;
}
