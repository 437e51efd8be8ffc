/* The settings of an out-of-order machine. A preset or a user's file is a JSON object of keys. */
#ifndef SIM_MACHINE_MACHINE_H
#define SIM_MACHINE_MACHINE_H

#include "common/capabilities.h"
#include "common/error.h"
#include <jansson.h>
#include <stdint.h>

enum { MACHINE_NAME_BYTES = 24, LINE_BYTES = 64 };

enum ras_repair { RAS_REPAIR_NONE, RAS_REPAIR_POINTER, RAS_REPAIR_FULL };

struct cache_settings {
    uint32_t size, ways, latency, mshrs;
    uint32_t link; /* cycles that a miss in the level above spends travelling here and back */
    char prefetcher[MACHINE_NAME_BYTES], replacement[MACHINE_NAME_BYTES];
};

struct dram_settings {
    uint32_t ranks, banks, row_bytes, read_queue, write_queue;
    uint32_t tcl_ps, trcd_ps, trp_ps, tras_ps, trtp_ps, twr_ps, twtr_ps, burst_ps, trfc_ps, trefi_ps, controller_ps;
};

/* A member's path is its key. settings.c declares each with its unit, range and meaning. */
struct machine {
    struct {
        uint32_t frequency_mhz, width, rob, iq, lq, sq, int_registers, fp_registers, store_sets;
    } core;
    struct {
        uint32_t queue, ftq, throttle, redirect;
    } fetch;
    struct {
        char predictor[MACHINE_NAME_BYTES];
        uint32_t bimodal_entries, btb, ras, indirect_sets, indirect_ways, indirect_history;
        uint32_t ras_repair; /* enum ras_repair */
    } branch;
    struct {
        uint32_t alu, mul, fp_add, fp_mul, load, store, vector;
    } units;
    struct {
        uint32_t alu, mul, div, fp_add, fp_mul, fp_fused, fp_move, fp_div, fp_sqrt, forward;
        uint32_t short_div, vector_alu, vector_mul, vector_shuffle, vector_cross, vector_crypto;
    } latency;
    struct cache_settings l1i, l1d, l2, llc;
    struct dram_settings dram;
    struct {
        bool branch, l1i, l1d;
        uint64_t from_pc, to_pc;
    } ideal;
};

/* Whether one of the ideal.* flags holds for the instruction at `pc`. */
static inline bool machine_idealizes(const struct machine *machine, bool flag, uint64_t pc)
{
    return flag && (!machine->ideal.to_pc || (pc >= machine->ideal.from_pc && pc < machine->ideal.to_pc));
}

#define MACHINE_PRESET_FOLDER "campaigns/machines/"
#define MACHINE_DEFAULT_PRESET "golden-cove"

/* A preset's name, or the path of a file. A file starts from the preset in its "base", by default golden-cove. */
bool machine_load(struct machine *machine, const char *preset_or_path, struct error *err);
bool machine_is_preset(const char *name);
bool machine_set(struct machine *machine, const char *key, const char *value, struct error *err);
/* An object of keys with strings, numbers or booleans, such as machine_to_json makes. */
bool machine_apply(struct machine *machine, const json_t *settings, struct error *err);
/* The rules that tie several settings together. Predictors, prefetchers and policies are checked by their owners. */
bool machine_validate(const struct machine *machine, struct error *err);
/* Every key with its value. */
json_t *machine_to_json(const struct machine *machine);
/* The reverse, for a run of any release. No preset has a say: a setting that the run lacks gets the value that means
 * "as before it existed", and one that this release does not know is an error. */
bool machine_read_stored(struct machine *machine, const json_t *stored, struct error *err);
/* For simulating a stored run again. Adds to its `changes`, an object of strings, whatever is needed today for them and
 * its preset or file to give the stored machine. */
bool machine_pin_stored(const json_t *stored, const char *preset_or_path, json_t *changes, struct error *err);
/* Null if each key of `changes` (an object, as --set gives it, or null) can have an effect on a run of this source.
 * Else a sentence for each that cannot, with line ends between them; the caller frees it. `machine` has the changes. */
char *machine_describe_unused(const struct machine *machine, const json_t *changes,
                              const struct source_capabilities *source);
/* An array of {key, value, range, description}. */
json_t *machine_describe(const struct machine *machine);

#endif
