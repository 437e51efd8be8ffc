#include "runner/record/processes.h"
#include "common/alloc.h"
#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_PROCESSES = 6, MESSAGE_BYTES = 400 };

struct process {
    uint32_t number;
    struct channel_process row; /* with all its instructions */
};

struct review {
    const struct transcript *transcript;
    struct process *processes; /* the busiest first */
    size_t count;
    const struct process *chosen; /* or null */
    uint64_t recorded, total;
    char messages[MESSAGE_BYTES];
};

static int compare_work(const void *left, const void *right)
{
    const struct process *a = left, *b = right;
    if (a->row.instructions != b->row.instructions)
        return a->row.instructions > b->row.instructions ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void gather(struct review *review, const struct channel *channel)
{
    uint32_t started = channel->process_count, chosen = channel->chosen;
    review->count = started < CHANNEL_PROCESSES ? started : CHANNEL_PROCESSES - 1;
    review->processes = xcalloc(review->count + 1, sizeof *review->processes);
    review->total = channel->processes[0].instructions;
    for (uint32_t number = 1; number <= review->count; number++) {
        struct process *process = &review->processes[number - 1];
        *process = (struct process){number, channel->processes[number]};
        process->row.name[PROCESS_NAME_BYTES - 1] = '\0';
        if (number == chosen)
            process->row.instructions += review->recorded + review->transcript->earlier_instructions;
        review->total += process->row.instructions;
    }
    qsort(review->processes, review->count, sizeof *review->processes, compare_work);
    for (size_t i = 0; i < review->count; i++)
        if (review->processes[i].number == chosen)
            review->chosen = &review->processes[i];
}

static double percent(const struct review *review, uint64_t instructions)
{
    return review->total ? 100.0 * (double)instructions / (double)review->total : 0;
}

static void list_processes(const struct review *review, struct record_summary *summary)
{
    FILE *text = fmemopen(summary->process_list, sizeof summary->process_list - 1, "w");
    if (!text)
        alloc_fail();
    for (size_t i = 0; i < review->count && i < LISTED_PROCESSES; i++) {
        const struct process *process = &review->processes[i];
        fprintf(text, "%s%" PRIu32 " %s", i ? ", " : "", process->number, process->row.name);
        if (process->row.is_native)
            fputs(" (not followed)", text);
        else
            fprintf(text, " (%.0f%%)", percent(review, process->row.instructions));
    }
    if (review->count > LISTED_PROCESSES)
        fprintf(text, " and %zu more", (size_t)summary->processes - LISTED_PROCESSES);
    fclose(text);
}

static bool is_avx512(const ZydisDecodedInstruction *instruction)
{
    return !strncmp(ZydisISAExtGetString(instruction->meta.isa_ext), "AVX512", 6);
}

/* Null unless the process came to an instruction that a real core could run. The caller frees it. */
static char *describe_lacking(const struct review *review, const struct process *process)
{
    const struct channel_process *row = &process->row;
    ZydisDisassembledInstruction decoded;
    if (!row->lacking_pc || ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, row->lacking_pc,
                                                              row->lacking_code, sizeof row->lacking_code, &decoded)))
        return NULL;
    ZydisMnemonic mnemonic = decoded.info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 || mnemonic == ZYDIS_MNEMONIC_UD2 ||
        decoded.info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
        return NULL;
    char *place = process == review->chosen
                      ? transcript_describe(review->transcript, row->lacking_pc)
                      : xformat("0x%" PRIx64 " in process %" PRIu32, row->lacking_pc, process->number);
    char *text =
        xformat("%s uses the %s instruction '%s' at %s, which Valgrind cannot run; build it for no more than "
                "AVX2, as -march=x86-64-v3 does",
                row->name, is_avx512(&decoded.info) ? "AVX-512" : ZydisISAExtGetString(decoded.info.meta.isa_ext),
                decoded.text, place);
    free(place);
    return text;
}

static bool check_chosen(const struct review *review, const struct record_summary *summary, struct error *err)
{
    const struct record_plan *plan = review->transcript->plan;
    if (!review->count || (review->chosen && !review->recorded && !review->chosen->row.is_native))
        return error_set(err, "Valgrind could not start the program, and ended with %s %d%s%s",
                         summary->signal ? "signal" : "status", summary->signal ? summary->signal : summary->exit_code,
                         *review->messages ? ": " : "", review->messages);
    if (!review->chosen && plan->process_name)
        return error_set(err, "--process: no process ran a program called '%s'; there were %s", plan->process_name,
                         summary->process_list);
    if (!review->chosen)
        return error_set(err, "--process: there was no process %" PRIu32 "; there were %s", plan->process,
                         summary->process_list);
    return !review->chosen->row.is_native ||
           error_set(err,
                     "process %" PRIu32 " went on to run %s, which cannot be recorded: it is a 32-bit program, is for "
                     "another machine, cannot be read, or is set-user-ID or set-group-ID",
                     review->chosen->number, review->chosen->row.name);
}

/* A program may try an instruction on purpose, and do without it. If it then succeeds, a warning is enough. */
static bool check_instructions(const struct review *review, struct record_summary *summary, struct error *err)
{
    for (size_t i = 0; i < review->count; i++) {
        char *text = describe_lacking(review, &review->processes[i]);
        if (!text)
            continue;
        bool ok = (!summary->signal && !summary->exit_code) || error_set(err, "%s", text);
        snprintf(summary->warning, sizeof summary->warning, "%s", text);
        free(text);
        return ok;
    }
    return true;
}

static void find_warning(const struct review *review, struct record_summary *summary)
{
    const struct process *busiest = review->processes;
    double share = percent(review, review->recorded);
    if (*review->messages && summary->exit_code)
        snprintf(summary->warning, sizeof summary->warning, "the program failed, and Valgrind said: %s",
                 review->messages);
    else if (share >= 50 || review->transcript->plan->is_process_given)
        return;
    else if (busiest != review->chosen)
        snprintf(summary->warning, sizeof summary->warning,
                 "most of the work was in other processes: the recording has %.0f%% of the instructions, and %s ran "
                 "%.0f%%; for that one, give --process %" PRIu32,
                 share, busiest->row.name, percent(review, busiest->row.instructions), busiest->number);
    else
        snprintf(summary->warning, sizeof summary->warning,
                 "the recording has %.0f%% of the instructions: the rest ran before %s started, or in other processes",
                 share, busiest->row.name);
}

bool processes_review(const struct channel_reader *reader, const struct transcript *transcript,
                      struct record_summary *summary, struct error *err)
{
    struct review review = {transcript, .recorded = recording_writer_instructions(transcript->image.writer)};
    gather(&review, reader->channel);
    channel_reader_messages(reader, review.messages, sizeof review.messages);
    summary->processes = reader->channel->process_count;
    summary->process = reader->channel->chosen;
    list_processes(&review, summary);
    bool ok = check_instructions(&review, summary, err) && check_chosen(&review, summary, err);
    if (ok && !*summary->warning)
        find_warning(&review, summary);
    free(review.processes);
    return ok;
}
