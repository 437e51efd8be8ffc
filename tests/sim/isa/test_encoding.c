#include "common/number.h"
#include "sim/isa/encoding.h"
#include "tests/support/check.h"

static bool overlap(const struct encoding *a, const struct encoding *b)
{
    return a->isas & b->isas && !((a->bits ^ b->bits) & a->mask & b->mask);
}

TEST(no_word_matches_two_encodings)
{
    for (size_t i = 0; i < OP_ILLEGAL; i++) {
        CHECK_EQUAL(encodings[i].bits & ~encodings[i].mask, 0);
        for (size_t k = 0; k < i; k++)
            if (overlap(&encodings[i], &encodings[k]))
                CHECK_TEXT(encodings[i].mnemonic, "no overlap with an earlier encoding");
    }
}

TEST(an_encoding_with_a_bit_missing_from_its_mask_is_found_to_overlap)
{
    struct encoding careless = encodings[OP_ADD];
    careless.mask &= ~(1U << 30);
    CU_ASSERT(overlap(&careless, &encodings[OP_SUB]));
}

static size_t search_table(uint32_t word, enum isa isa)
{
    size_t op = 0;
    while (op < OP_ILLEGAL && !(encodings[op].isas >> isa & 1 && (word & encodings[op].mask) == encodings[op].bits))
        op++;
    return op;
}

TEST(the_decoder_finds_what_a_search_of_the_table_finds)
{
    uint64_t state = 1;
    for (size_t i = 0; i < 40 * (size_t)OP_ILLEGAL; i++) {
        const struct encoding *near = &encodings[i % OP_ILLEGAL];
        uint32_t word = near->bits | ((uint32_t)random_next(&state) & ~near->mask);
        word ^= random_next(&state) % 2 ? 4U << random_next(&state) % 30 : 0;
        for (enum isa isa = ISA_RV32I; isa <= ISA_RV64GC; isa++) {
            struct insn insn;
            insn_decode(&insn, word, isa);
            size_t op = search_table(word, isa);
            unsigned rounding = word >> 12 & 7;
            bool reserved = op < OP_ILLEGAL && encodings[op].fields & FIELD_RM && (rounding == 5 || rounding == 6);
            CHECK_EQUAL(insn.op, reserved ? OP_ILLEGAL : op);
        }
    }
}
