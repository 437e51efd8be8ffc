/* The selections that make an in-order machine. */
#ifndef SIM_INORDER_CONFIG_H
#define SIM_INORDER_CONFIG_H

#include "common/options.h"
#include "common/vocabulary.h"

/* clang-format off */
#define INORDER_CORE_WORDS(X) X(CORE_SINGLE, "single") X(CORE_BASELINE, "baseline") X(CORE_ADVANCED, "advanced")
#define INORDER_PREDICTOR_WORDS(X) \
    X(PREDICT_NOT_TAKEN, "not-taken") X(PREDICT_TAKEN, "taken") X(PREDICT_BACKWARD_TAKEN, "backward-taken") \
    X(PREDICT_ONE_BIT, "one-bit") X(PREDICT_TWO_BIT, "two-bit")
#define FIDELITY_WORDS(X) X(FIDELITY_BEHAVIORAL, "behavioral") X(FIDELITY_REFERENCE, "reference")
#define TECHNOLOGY_WORDS(X) \
    X(MEMORY_FF, "ff") X(MEMORY_SRAM, "sram") X(MEMORY_DRAM, "dram") X(MEMORY_ROM, "rom") \
    X(MEMORY_NOR_FLASH, "nor-flash")
enum inorder_core { INORDER_CORE_WORDS(WORD_CONSTANT) INORDER_CORE_COUNT };
enum inorder_predictor { INORDER_PREDICTOR_WORDS(WORD_CONSTANT) INORDER_PREDICTOR_COUNT };
enum fidelity { FIDELITY_WORDS(WORD_CONSTANT) FIDELITY_COUNT };
enum technology { TECHNOLOGY_WORDS(WORD_CONSTANT) TECHNOLOGY_COUNT };
/* clang-format on */

extern const struct vocabulary inorder_core_words, inorder_predictor_words, fidelity_words, technology_words;

struct inorder_core_traits {
    bool pipelined; /* five stages, and not one cycle */
    bool forwards;  /* a result can be used before its writeback */
    bool predicts;  /* it has a branch predictor */
    bool waits;     /* for a memory that is not ready */
};

struct technology_traits {
    bool delayed; /* it answers in a later cycle */
    bool read_only;
};

extern const struct inorder_core_traits inorder_core_traits[INORDER_CORE_COUNT];
extern const struct technology_traits technology_traits[TECHNOLOGY_COUNT];

enum { PREDICTOR_DEFAULT_ENTRIES = 16, PREDICTOR_MAX_ENTRIES = 256, PERIOD_AUTO = 0, PERIOD_MAX_TICKS = 1000000 };

struct inorder_config {
    enum inorder_core core;
    enum inorder_predictor predictor; /* only the advanced core looks at these two */
    uint32_t predictor_entries;
    enum fidelity fidelity;
    enum technology instruction_memory, data_memory;
    uint32_t period_ticks; /* PERIOD_AUTO until the certificate has supplied it; never so in a simulation */
};

/* clang-format off */
/* The rows of an option table that choose a core's predictor and memories. */
#define INORDER_MACHINE_OPTIONS \
    {"predictor", .type = OPTION_CHOICE, .choices = "not-taken|taken|backward-taken|one-bit|two-bit", \
     .placeholder = "NAME", .help = "advanced: not-taken, taken, backward-taken, one-bit or two-bit (default)"}, \
    {"predictor-entries", .type = OPTION_TEXT, .placeholder = "N", \
     .help = "advanced: a power of two from 1 to 256 (default: 16)"}, \
    {"memory", .type = OPTION_CHOICE, .choices = "ff|sram|dram|rom|nor-flash", .placeholder = "NAME", \
     .help = "ff (default), or on advanced sram, dram, rom or nor-flash"}, \
    {"data-memory", .type = OPTION_CHOICE, .choices = "ff|sram|dram|rom|nor-flash", .placeholder = "NAME", \
     .help = "ff, sram or dram for data (default: as --memory, and sram beside rom or nor-flash)"}
/* clang-format on */

/* From the values of those options, and of core, fidelity and period. Fills in the defaults and validates; an error
 * names the rule that is broken. */
bool inorder_config_choose(struct inorder_config *config, const json_t *options, struct error *err);

#endif
