#include "sim/inorder/config.h"
#include "common/alloc.h"
#include "common/number.h"
#include "common/text.h"
#include <stdlib.h>
#include <string.h>

static const char *const core_names[] = {INORDER_CORE_WORDS(WORD_NAME)};
static const char *const predictor_names[] = {INORDER_PREDICTOR_WORDS(WORD_NAME)};
static const char *const fidelity_names[] = {FIDELITY_WORDS(WORD_NAME)};
static const char *const technology_names[] = {TECHNOLOGY_WORDS(WORD_NAME)};

const struct vocabulary inorder_core_words = {core_names, COUNT_OF(core_names)};
const struct vocabulary inorder_predictor_words = {predictor_names, COUNT_OF(predictor_names)};
const struct vocabulary fidelity_words = {fidelity_names, COUNT_OF(fidelity_names)};
const struct vocabulary technology_words = {technology_names, COUNT_OF(technology_names)};

const struct inorder_core_traits inorder_core_traits[] = {
    [CORE_SINGLE] = {0},
    [CORE_BASELINE] = {.pipelined = true},
    [CORE_ADVANCED] = {.pipelined = true, .forwards = true, .predicts = true, .waits = true},
};

const struct technology_traits technology_traits[] = {
    [MEMORY_FF] = {0},
    [MEMORY_SRAM] = {.delayed = true},
    [MEMORY_DRAM] = {.delayed = true},
    [MEMORY_ROM] = {.delayed = true, .read_only = true},
    [MEMORY_NOR_FLASH] = {.delayed = true, .read_only = true},
};

static const char entries_rule[] = "--predictor-entries must be a power of two from 1 to 256";
static const char period_rule[] = "--period must be auto, or an even number of ticks from 4 to 1000000";

/* `*word` keeps its default when there is no text. */
static bool choose_word(const char *option, const char *text, const struct vocabulary *words, int *word,
                        struct error *err)
{
    if (!text || (*word = vocabulary_find(words, text)) >= 0)
        return true;
    char *list = xstrdup(words->names[0]);
    for (size_t i = 1; i < words->count; i++)
        text_append(&list, ", %s", words->names[i]);
    error_format(err, ERROR_INPUT, 0, "%s '%s' is not one of %s", option, text, list);
    free(list);
    return false;
}

static bool choose_number(const char *text, const char *rule, uint32_t *number, struct error *err)
{
    uint64_t value;
    if (!text)
        return true;
    if (!number_parse(text, &value, err) || value == 0 || value > UINT32_MAX)
        return error_set(err, "%s, not '%s'", rule, text);
    *number = (uint32_t)value;
    return true;
}

static bool validate(const struct inorder_config *config, struct error *err)
{
    uint32_t entries = config->predictor_entries, period = config->period_ticks;
    if (inorder_core_traits[config->core].predicts && (!is_power_of_two(entries) || entries > PREDICTOR_MAX_ENTRIES))
        return error_set(err, "%s, not %u", entries_rule, entries);
    if (period != PERIOD_AUTO && (period < 4 || period % 2 || period > PERIOD_MAX_TICKS))
        return error_set(err, "%s, not %u", period_rule, period);
    enum technology delayed =
        technology_traits[config->instruction_memory].delayed ? config->instruction_memory : config->data_memory;
    if (!inorder_core_traits[config->core].waits && technology_traits[delayed].delayed)
        return error_set(err,
                         "%s memory needs --core advanced: the %s core cannot wait, so it needs zero-wait ff memory",
                         technology_names[delayed], core_names[config->core]);
    if (technology_traits[config->data_memory].read_only)
        return error_set(err, "%s holds instructions only: data memory must be ff, sram or dram",
                         technology_names[config->data_memory]);
    return true;
}

bool inorder_config_choose(struct inorder_config *config, const json_t *options, struct error *err)
{
    const char *predictor_name = json_get_text(options, "predictor", NULL);
    const char *entries = json_get_text(options, "predictor_entries", NULL),
               *period = json_get_text(options, "period", "auto");
    int core = CORE_ADVANCED, predictor = PREDICT_TWO_BIT, fidelity = FIDELITY_BEHAVIORAL, memory = MEMORY_FF;
    if (!choose_word("--core", json_get_text(options, "core", NULL), &inorder_core_words, &core, err) ||
        !choose_word("--predictor", predictor_name, &inorder_predictor_words, &predictor, err) ||
        !choose_word("--fidelity", json_get_text(options, "fidelity", NULL), &fidelity_words, &fidelity, err) ||
        !choose_word("--memory", json_get_text(options, "memory", NULL), &technology_words, &memory, err))
        return false;
    int data_memory = technology_traits[memory].read_only ? MEMORY_SRAM : memory;
    if (!choose_word("--data-memory", json_get_text(options, "data_memory", NULL), &technology_words, &data_memory,
                     err))
        return false;
    if (!inorder_core_traits[core].predicts && (predictor_name || entries))
        return error_set(err, "%s needs --core advanced: the %s core has no predictor",
                         predictor_name ? "--predictor" : "--predictor-entries", core_names[core]);
    *config = (struct inorder_config){
        .core = (enum inorder_core)core,
        .predictor = inorder_core_traits[core].predicts ? (enum inorder_predictor)predictor : PREDICT_NOT_TAKEN,
        .predictor_entries = PREDICTOR_DEFAULT_ENTRIES,
        .fidelity = (enum fidelity)fidelity,
        .instruction_memory = (enum technology)memory,
        .data_memory = (enum technology)data_memory,
    };
    return choose_number(entries, entries_rule, &config->predictor_entries, err) &&
           choose_number(strcmp(period, "auto") != 0 ? period : NULL, period_rule, &config->period_ticks, err) &&
           validate(config, err);
}
