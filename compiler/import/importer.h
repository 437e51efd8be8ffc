/* What the readers of the log formats share. */
#ifndef COMPILER_IMPORT_IMPORTER_H
#define COMPILER_IMPORT_IMPORTER_H

#include "common/input.h"
#include "compiler/import/import.h"
#include "compiler/import/infer.h"
#include "compiler/software/build.h"
#include <inttypes.h>

#define IMPORT_LIMIT_CYCLE (INT64_C(1) << 61)
#define IMPORT_LIMIT_SEQ ((INT64_C(1) << MFIR_KIND_SHIFT) - 1)

/* The row that a micro-op may continue. */
struct micro_op_chain {
    int64_t pc, micro_op;
    struct operands operands;
};

struct importer {
    const struct import_options *options;
    struct input *input;
    struct mfir_writer *writer;
    struct inference *inference;
    struct facts facts;
    struct operand_reader *operand_reader;
    struct software_texts texts;
    bool *text_is_telling; /* of each text: it is an access or a branch */
    size_t text_capacity, telling_capacity;
    json_t *description, *notes, *dropped;
    int64_t retired, squashed, incomplete; /* instructions */
    int64_t retired_rows, without_address, without_text, not_understood;
    struct micro_op_chain last_retired, last_fetched;
    int64_t last_seq;
    int64_t group_cycle, group, largest_group; /* of instructions that are dispatched together */
};

/* A reader takes the log a line at a time. `finish` hands on what it still holds. */
struct log_format {
    const char *name;
    bool (*recognise)(const char *line);
    void *(*create)(struct importer *importer, struct error *err);
    bool (*read_line)(void *reader, char *line, struct error *err);
    bool (*finish)(void *reader, struct error *err);
    void (*destroy)(void *reader);
};

extern const struct log_format o3pipeview_format, kanata_format;

/* Keeps the first disassembly of each address. With `may_replace`, an access or a branch takes the place of a text that
 * is neither, so that an instruction shows the micro-op that says most. */
struct operands importer_read_text(struct importer *importer, int64_t pc, const char *text, bool may_replace);
/* Numbers its micro-ops. Refuses an instruction whose stages, or whose seq, are out of order. */
bool importer_add(struct importer *importer, struct logged_instruction *instruction, struct error *err);
void importer_note(struct importer *importer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A note about something that the run lacks, though the log has it. */
void importer_drop(struct importer *importer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Reads a number that ends the text or is followed by `separator`, and moves `*text` past both. */
bool importer_field(char **text, char separator, int base, int64_t *value);

#endif
