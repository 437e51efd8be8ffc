#include "reduce/findings/mechanism.h"
#include "reduce/data/objects.h"
#include <inttypes.h>
#include <stdlib.h>

static char *copy_if_any(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

void finding_move(struct finding *finding, struct place place)
{
    free(finding->function);
    free(finding->file);
    free(finding->via);
    finding->function = copy_if_any(place.function);
    finding->file = copy_if_any(place.file);
    finding->via = copy_if_any(place.via);
    finding->line = place.line;
    finding->place_pc = place.pc;
}

struct finding *finding_add(struct window_facts *facts, enum mechanism_kind mechanism, int64_t pc, int64_t seq,
                            int64_t cycles)
{
    struct contexts *contexts = facts->analysis->contexts;
    struct findings *findings = facts->findings;
    ARRAY_RESERVE(findings->at, findings->capacity, findings->count + 1);
    findings->at[findings->count] = (struct finding){
        mechanism,
        pc,
        seq,
        .from_pc = pc,
        .to_pc = pc >= 0 && pc < INT64_MAX ? pc + 1 : MFIR_NULL,
        .cycles = cycles,
        .saved_cycles = cycles,
        .needs = {LEVEL_COUNT, LEVEL_COUNT, UNIT_COUNT, UNIT_COUNT, BOUND_COUNT},
    };
    finding_move(&findings->at[findings->count], place_of(contexts, context_of(contexts, seq), pc));
    return &findings->at[findings->count++];
}

void finding_name_object(const struct window_facts *facts, struct finding *finding)
{
    struct mfir *mfir = facts->analysis->mfir;
    struct object_map *objects = object_map_of(facts->analysis);
    int64_t address = instruction_get(mfir, instruction_find(mfir, finding->seq), INSN_DATA_ADDRESS);
    size_t number = address == MFIR_NULL ? NO_OBJECT : object_map_find(objects, address, finding->seq);
    free(finding->object);
    finding->object = number == NO_OBJECT ? NULL : xstrdup(object_map_get(objects, number)->name);
}

void finding_remove_by(struct finding *finding, const char *ideal_key)
{
    if (finding->from_pc < 0 || finding->to_pc <= finding->from_pc)
        return;
    free(finding->removal);
    finding->removal = xformat("%s=true ideal.from_pc=0x%" PRIx64 " ideal.to_pc=0x%" PRIx64, ideal_key,
                               finding->from_pc, finding->to_pc);
}
