#include "sim/crack/crack.h"
#include "sim/crack/crackers.h"
#include <assert.h>

static const struct {
    bool (*decode)(uint64_t pc, const uint8_t *bytes, size_t byte_count, struct decoded *decoded, char *text,
                   size_t text_bytes);
    bool (*crack)(uint64_t pc, const uint8_t *bytes, size_t byte_count, const struct access_shape *accesses,
                  size_t access_count, struct cracked *cracked);
    enum register_role (*role)(unsigned name); /* null if all registers are ordinary */
    bool uses_vector_units;
} crackers[SET_COUNT] = {
    [SET_X86_64] = {x86_decode, x86_crack, x86_register_role, true},
    [SET_RV64GC] = {riscv_decode, riscv_crack, NULL, false},
};

bool crack_instruction(enum instruction_set set, uint64_t pc, const uint8_t *bytes, size_t byte_count,
                       const struct access_shape *accesses, size_t access_count, struct cracked *cracked)
{
    assert(set < SET_COUNT);
    access_count = access_count < CRACK_LIMIT_ACCESSES ? access_count : CRACK_LIMIT_ACCESSES;
    return crackers[set].crack(pc, bytes, byte_count, accesses, access_count, cracked);
}

bool crack_decode(enum instruction_set set, uint64_t pc, const uint8_t *bytes, size_t byte_count,
                  struct decoded *decoded, char *text, size_t text_bytes)
{
    assert(set < SET_COUNT);
    return crackers[set].decode(pc, bytes, byte_count, decoded, text_bytes ? text : NULL, text_bytes);
}

bool crack_uses_vector_units(enum instruction_set set)
{
    assert(set < SET_COUNT);
    return crackers[set].uses_vector_units;
}

enum register_role crack_register_role(enum instruction_set set, unsigned name)
{
    assert(set < SET_COUNT);
    return crackers[set].role ? crackers[set].role(name) : ROLE_ORDINARY;
}
