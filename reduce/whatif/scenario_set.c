#include "reduce/whatif/scenario_set.h"
#include "common/alloc.h"
#include "common/text.h"
#include <stdlib.h>
#include <string.h>

static bool add_row(struct scenario_set *set, char *words, struct error *err)
{
    if (set->count < WHATIF_MAX_SCENARIOS) {
        set->rows[set->count++].words = words;
        return true;
    }
    free(words);
    return error_set(err, "more than the limit of %d scenarios", WHATIF_MAX_SCENARIOS);
}

static void add_part(struct scenario_set *set, size_t row, size_t part)
{
    set->rows[row].parts[set->rows[row].part_count++] = part;
}

static bool has_word_starting(const char *words, const char *start, size_t start_length)
{
    size_t length;
    for (const char *word = words; (word = scenario_word(word, &length)); word += length)
        if (!strncmp(word, start, start_length))
            return true;
    return false;
}

static bool mentions(const char *words, const char *start)
{
    return has_word_starting(words, start, strlen(start));
}

static bool has_scope(const char *words)
{
    return mentions(words, "ideal.at=") || mentions(words, "ideal.from_pc=") || mentions(words, "ideal.to_pc=");
}

/* A scope means nothing alone, so settings with one stay together. */
static bool add_settings(struct scenario_set *set, const json_t *settings, struct error *err)
{
    char *all = xstrdup("");
    size_t count = json_array_size(settings);
    for (size_t i = 0; i < count; i++)
        text_append(&all, "%s%s", i ? " " : "", json_string_value(json_array_get(settings, i)));
    bool separable = count > 1 && !has_scope(all), added = add_row(set, all, err);
    for (size_t i = 0; added && separable && i < count; i++)
        if ((added = add_row(set, xstrdup(json_string_value(json_array_get(settings, i))), err)))
            add_part(set, 0, set->count - 1);
    return added;
}

/* A machine has one value for a key, and one scope for all of ideal.*. */
static bool can_combine(const char *left, const char *right)
{
    size_t length;
    for (const char *word = left; (word = scenario_word(word, &length)); word += length)
        if (has_word_starting(right, word, strcspn(word, "=") + 1))
            return false;
    return !((has_scope(left) || has_scope(right)) && mentions(left, "ideal.") && mentions(right, "ideal."));
}

static bool add_pairs(struct scenario_set *set, struct error *err)
{
    size_t first = set->rows[0].part_count ? 1 : 0, end = set->count;
    for (size_t a = first; a < end; a++) {
        for (size_t b = a + 1; b < end; b++) {
            const char *left = set->rows[a].words, *right = set->rows[b].words;
            if (!can_combine(left, right))
                continue;
            if (!add_row(set, xformat("%s %s", left, right), err))
                return false;
            add_part(set, set->count - 1, a);
            add_part(set, set->count - 1, b);
        }
    }
    return true;
}

struct scenario_set *scenario_set_create(const json_t *settings, const json_t *further, bool pairs, struct error *err)
{
    struct scenario_set *set = xcalloc(1, sizeof *set);
    bool ok = (!json_array_size(settings) && json_array_size(further)) || add_settings(set, settings, err);
    for (size_t i = 0; ok && i < json_array_size(further); i++)
        ok = add_row(set, xstrdup(json_string_value(json_array_get(further, i))), err);
    if (ok && (!pairs || add_pairs(set, err)))
        return set;
    scenario_set_destroy(set);
    return NULL;
}

void scenario_set_destroy(struct scenario_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++) {
        free(set->rows[i].words);
        scenario_free(&set->scenarios[i]);
    }
    free(set);
}

int64_t scenario_set_interaction(const struct scenario_set *set, size_t row, int64_t baseline_cycles)
{
    int64_t saved = baseline_cycles - set->predictions[row].cycles;
    for (size_t i = 0; i < set->rows[row].part_count; i++)
        saved -= baseline_cycles - set->predictions[set->rows[row].parts[i]].cycles;
    return saved;
}
