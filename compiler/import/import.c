#include "common/alloc.h"
#include "common/elf.h"
#include "common/file.h"
#include "common/json.h"
#include "compiler/import/importer.h"
#include "compiler/mfir/invariants.h"
#include "compiler/software/architecture.h"
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct log_format *const formats[] = {&kanata_format, &o3pipeview_format, NULL};

static bool check_directory(const char *directory, struct error *err)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return errno == ENOENT || error_system(err, ERROR_INPUT, errno, "cannot use %s", directory);
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(listing));)
        empty = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
    closedir(listing);
    return empty || error_set(err, "%s is not empty; import into a new directory", directory);
}

static bool check_program(const char *path, struct error *err)
{
    struct elf_image image;
    if (!path)
        return true;
    if (!elf_read_traced(&image, path, false, err))
        return false;
    bool ok = architecture_of(&image) || error_set(err, "%s is built for %s; only RISC-V, x86-64 and AArch64 are read",
                                                   path, elf_architecture_name(image.machine));
    elf_release(&image);
    return ok;
}

/* gem5 mixes its records with other output, so any number of lines may come first. */
static const struct log_format *recognise(struct importer *importer, char **line, struct error *err)
{
    size_t length;
    while ((*line = input_line(importer->input, &length)) && strlen(*line) == length)
        for (size_t i = 0; formats[i]; i++)
            if (formats[i]->recognise(*line))
                return formats[i];
    if (*line || input_status(importer->input, err))
        error_format(err, ERROR_INPUT, 0, "%s is neither a Kanata log nor gem5's O3PipeView%s", importer->options->path,
                     *line ? "; it is not text (a ChampSim trace goes to 'sim --champsim')" : "");
    return NULL;
}

static bool read_lines(struct importer *importer, const struct log_format *format, void *reader, char *line,
                       struct error *err)
{
    for (size_t length = strlen(line); line; line = input_line(importer->input, &length))
        if (!(strlen(line) == length ? format->read_line(reader, line, err)
                                     : error_set(err, "the line holds a NUL byte")))
            return error_wrap(err, "%s:%" PRIu64, importer->options->path, input_line_number(importer->input));
    return input_status(importer->input, err);
}

static bool read_log(struct importer *importer, struct error *err)
{
    const struct import_options *options = importer->options;
    char *line;
    const struct log_format *format = recognise(importer, &line, err);
    void *reader = format ? format->create(importer, err) : NULL;
    if (!reader)
        return false;
    json_object_set_new(importer->description, "source", json_string(format->name));
    bool ok = read_lines(importer, format, reader, line, err);
    bool log_is_bad = !ok && err->kind != ERROR_IO; /* the host's own trouble is no reason to keep a part */
    if (log_is_bad && options->allow_incomplete) {
        importer_drop(importer, "the rest of the log is left out: %s", err->text);
        json_object_set_new(importer->description, "status", json_string("prefix"));
        ok = true;
    } else if (log_is_bad) {
        size_t used = strlen(err->text);
        snprintf(err->text + used, sizeof err->text - used, " (--allow-incomplete keeps what comes before)");
    }
    ok = ok && (format->finish(reader, err) || error_wrap(err, "%s", options->path));
    format->destroy(reader);
    if (ok && !importer->retired)
        return error_set(err, "%s: no instruction retires in this %s log", options->path, format->name);
    if (ok && options->width && options->width < importer->largest_group)
        return error_set(err, "--width is %" PRId64 ", but %s dispatches %" PRId64 " instructions in one cycle",
                         options->width, options->path, importer->largest_group);
    return ok;
}

static bool annotate(struct mfir *mfir, const void *context, struct error *err)
{
    const struct importer *importer = context;
    if (!invariants_check_new(mfir, err)) {
        err->kind = ERROR_INPUT;
        return error_wrap(err, "%s is not the log of one in-order retirement", importer->options->path);
    }
    return software_build(mfir, importer->options->elf_path, &importer->texts, err);
}

static void note_gaps(struct importer *importer)
{
    if (importer->incomplete)
        importer_drop(importer, "%" PRId64 " instructions neither retire nor are squashed in the log, and are left out",
                      importer->incomplete);
    if (importer->retired_rows > importer->retired)
        importer_note(importer, "%" PRId64 " instructions retire as %" PRId64 " micro-ops", importer->retired,
                      importer->retired_rows);
    if (importer->without_address)
        importer_note(importer, "the log gives no address for %" PRId64 " retired instructions",
                      importer->without_address);
    if (importer->without_text)
        importer_note(importer,
                      "the log gives no disassembly for %" PRId64
                      " retired instructions, so their loads, branches and mispredictions are not known",
                      importer->without_text);
    if (importer->not_understood)
        importer_drop(importer,
                      "the disassembly of %" PRId64 " retired instructions is not understood, so they have no unit "
                      "class or kind of branch (see --isa); unknown mnemonics include: %s",
                      importer->not_understood, operand_reader_unknown(importer->operand_reader));
}

static void note_facts(struct importer *importer)
{
    static const char *const sentences[] = {INFERRED_FACTS(WORD_NAME)};
    json_t *facts = json_array();
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (!importer->facts.rows[fact])
            continue;
        json_array_append_new(facts, json_string(sentences[fact]));
        importer_note(importer, "inferred %" PRId64 " time%s: %s", importer->facts.rows[fact],
                      importer->facts.rows[fact] == 1 ? "" : "s", sentences[fact]);
    }
    json_object_set_new(importer->description, "inferred_facts", facts);
}

static bool convert(struct importer *importer, struct error *err)
{
    importer->writer = mfir_writer_create(importer->options->run_directory, 0, err);
    if (!importer->writer)
        return false;
    importer->inference = inference_create(importer->writer, &importer->facts);
    bool ok = read_log(importer, err);
    inference_finish(importer->inference);
    if (!ok) {
        mfir_writer_abandon(importer->writer);
        return false;
    }
    if (importer->options->width)
        json_object_set_new(importer->description, "width", json_integer(importer->options->width));
    note_gaps(importer);
    note_facts(importer);
    json_object_set_new(importer->description, "retired_instructions", json_integer(importer->retired));
    json_object_set(importer->description, "notes", importer->notes);
    return mfir_writer_finish(importer->writer, importer->description, &(struct mfir_annotation){annotate, importer},
                              err);
}

static json_t *summarise(const struct importer *importer)
{
    return json_pack("{ss sO sI sI sI sO* ss* sO sO sO}", "schema", "microflow-import/1", "format",
                     json_object_get(importer->description, "source"), "retired", (json_int_t)importer->retired,
                     "squashed", (json_int_t)importer->squashed, "incomplete", (json_int_t)importer->incomplete,
                     "period_ticks", json_object_get(importer->description, "period_ticks"), "isa",
                     operand_reader_isa(importer->operand_reader), "inferred",
                     json_object_get(importer->description, "inferred_facts"), "dropped", importer->dropped, "notes",
                     importer->notes);
}

json_t *import_log(const struct import_options *options, struct error *err)
{
    if (!check_directory(options->run_directory, err) || !check_program(options->elf_path, err))
        return NULL;
    struct importer importer = {options, .last_seq = -1, .last_retired.pc = MFIR_NULL, .last_fetched.pc = MFIR_NULL};
    importer.operand_reader = operand_reader_create(options->isa, err);
    importer.input = importer.operand_reader ? input_open(options->path, err) : NULL;
    if (!importer.input) {
        operand_reader_destroy(importer.operand_reader);
        return NULL;
    }
    bool existed = path_exists(options->run_directory);
    importer.description = json_pack("{sb}", "inferred", true);
    importer.notes = json_array();
    importer.dropped = json_array();
    json_t *summary = convert(&importer, err) ? summarise(&importer) : NULL;
    if (!summary && !existed)
        rmdir(options->run_directory);
    for (size_t i = 0; i < importer.texts.addresses.count; i++)
        free(importer.texts.texts[i]);
    free(importer.texts.texts);
    numbering_release(&importer.texts.addresses);
    free(importer.text_is_telling);
    operand_reader_destroy(importer.operand_reader);
    json_decref(importer.dropped);
    json_decref(importer.description);
    json_decref(importer.notes);
    input_close(importer.input);
    return summary;
}
