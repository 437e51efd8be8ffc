#include "compiler/mfir/complete.h"
#include "compiler/mfir/defaults.h"
#include "compiler/mfir/manifest.h"
#include "compiler/mfir/store.h"

static json_t *describe_relation(const struct mfir_relation *relation)
{
    json_t *columns = json_array();
    for (const struct mfir_column *column = relation->columns; column < relation->columns + relation->column_count;
         column++) {
        json_t *words = column->words ? json_array() : NULL;
        for (size_t i = 0; words && i < column->words->count; i++)
            json_array_append_new(words, json_string(column->words->names[i]));
        json_array_append_new(columns, json_pack("{ss ss so*}", "name", column->name, "type",
                                                 mfir_type_words.names[column->type], "words", words));
    }
    return json_pack("{ss so}", "name", relation->name, "columns", columns);
}

bool mfir_complete(const char *mfir_directory, const char *output_directory, const struct mfir_parts *parts,
                   struct error *err)
{
    json_t *events = json_array();
    for (int i = 0; i < parts->own_count; i++)
        json_array_append_new(events, describe_relation(&parts->own[i]));
    json_t *description = parts->description ? json_deep_copy(parts->description) : json_object();
    json_t *manifest = json_pack("{si so so sO s[]}", "version", MFIR_VERSION, "description", description, "events",
                                 events, "shards", parts->shards, "files");
    struct mfir *mfir = store_open(mfir_directory, manifest, err);
    bool ok = mfir && defaults_fill(mfir, description, err);
    if (ok) {
        store_read_info(mfir);
        mfir->output_directory = output_directory;
    }
    ok = ok && (!parts->annotation.add || parts->annotation.add(mfir, parts->annotation.context, err)) &&
         mfir_status(mfir, err) && manifest_write(output_directory, manifest, err);
    mfir_close(mfir);
    json_decref(manifest);
    return ok;
}
