#include "compiler/import/importer.h"

#include "common/alloc.h"
#include "common/json.h"
#include "common/number.h"
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_TEXTS = 1 << 20 };

struct operands importer_read_text(struct importer *importer, int64_t pc, const char *text)
{
    struct software_texts *texts = &importer->texts;
    text += strspn(text, " \t");
    size_t length = strnlen(text, IMPORT_TEXT_BYTES - 1), number = numbering_find(&texts->addresses, pc);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (number != NUMBERING_NONE && !strncmp(texts->texts[number], text, length) && !texts->texts[number][length])
        return importer->operands[number];
    struct operands operands = operands_parse(text);
    if (number == NUMBERING_NONE && pc != MFIR_NULL && length && texts->addresses.count < LIMIT_TEXTS) {
        number = numbering_add(&texts->addresses, pc);
        ARRAY_RESERVE(texts->texts, importer->text_capacity, number + 1);
        ARRAY_RESERVE(importer->operands, importer->operand_capacity, number + 1);
        texts->texts[number] = xformat("%.*s", (int)length, text);
        importer->operands[number] = operands;
    }
    return operands;
}

bool importer_add(struct importer *importer, const struct logged_instruction *instruction, struct error *err)
{
    const struct mfir_column *columns = mfir_relations[MFIR_RETIRED].columns;
    const int64_t *values = instruction->values;
    if (values[INSN_SEQ] <= importer->last_seq || values[INSN_SEQ] > IMPORT_LIMIT_SEQ)
        return error_set(err, "instruction %" PRId64 " is repeated or out of order; a log must hold one core",
                         values[INSN_SEQ]);
    importer->last_seq = values[INSN_SEQ];
    for (int stage = INSN_DECODE, earlier = INSN_FETCH; stage <= INSN_COMMIT; stage++) {
        if (values[stage] == MFIR_NULL)
            continue;
        if (values[stage] < values[earlier])
            return error_set(err, "instruction %" PRId64 " has %s %" PRId64 " before %s %" PRId64, values[INSN_SEQ],
                             columns[stage].name, values[stage], columns[earlier].name, values[earlier]);
        earlier = stage;
    }
    if (values[INSN_DISPATCH] != MFIR_NULL) {
        importer->group = values[INSN_DISPATCH] == importer->group_cycle ? importer->group + 1 : 1;
        importer->group_cycle = values[INSN_DISPATCH];
        importer->largest_group = max_i64(importer->largest_group, importer->group);
    }
    int64_t instructions = values[INSN_MICRO_OP] == MFIR_NULL ? min_i64(max_i64(values[INSN_ROUNDS], 1), INT32_MAX) : 0;
    if (values[INSN_COMMIT] == MFIR_NULL)
        importer->squashed += instructions;
    else
        importer->retired += instructions;
    inference_add(importer->inference, instruction);
    return true;
}

void importer_note(struct importer *importer, const char *format, ...)
{
    char text[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_array_append_new(importer->notes, json_text(text));
}

bool importer_field(char **text, char separator, int base, int64_t *value)
{
    char *end;
    errno = 0;
    *value = base == 16 ? (int64_t)strtoull(*text, &end, base) : strtoll(*text, &end, base);
    if (end == *text || errno || (base == 10 && (*value > IMPORT_LIMIT_CYCLE || *value < -IMPORT_LIMIT_CYCLE)))
        return false;
    char *rest = end + strspn(end, " ");
    bool separated = *rest == separator || !*rest;
    *text = rest + (*rest && separated);
    /* An editor may have turned a tab into spaces. */
    return separated || (separator == '\t' && rest > end);
}
