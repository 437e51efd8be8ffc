#include "runner/record/finish.h"
#include "common/alloc.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

json_t *record_notes(const struct record_request *request, const struct record_summary *summary)
{
    json_t *command = json_array();
    for (const char *const *word = request->command; *word; word++)
        json_array_append_new(command, json_text(*word));
    return json_pack("{so si si si}", "command", command, "process", (int)summary->process, "exit_code",
                     summary->exit_code, "signal", summary->signal);
}

bool record_finish(struct recording_writer *writer, struct map_builder *map, const json_t *notes, struct error *err)
{
    recording_writer_end(writer);
    for (size_t i = 0; i < recording_writer_block_count(writer); i++) {
        const struct recorded_block *block = recording_writer_block_at(writer, i);
        map_builder_add_code(map, block->pc, block->code, block->code_bytes);
    }
    size_t count, bytes;
    uint64_t *returns = recording_writer_return_addresses(writer, &count);
    for (size_t i = 0; i < count; i++)
        map_builder_add_return(map, returns[i]);
    free(returns);
    void *stored = map_builder_finish(map, &bytes, err);
    bool ok = stored && recording_writer_finish(writer, stored, bytes, notes, err);
    free(stored);
    return ok;
}

void record_warn_of_markers(const struct recording_writer *writer, const struct record_plan *plan,
                            struct record_summary *summary)
{
    for (enum recording_marker i = 0; i < MARKER_COUNT; i++) {
        const struct record_marker *marker = &plan->markers[i];
        if (!marker->is_given || recording_writer_has_reached(writer, i))
            continue;
        char *place = marker->symbol ? xstrdup(marker->symbol) : xformat("0x%" PRIx64, marker->address);
        snprintf(summary->unreached, sizeof summary->unreached, "%s: %.400s was not reached, so the window never %s",
                 marker->option, place, i == MARKER_STOP ? "closes" : "opens");
        free(place);
        return;
    }
}
