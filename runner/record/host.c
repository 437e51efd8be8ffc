#include "runner/record/host.h"
#include "common/stopwatch.h"
#include "runner/record/child.h"
#include "runner/record/finish.h"
#include "runner/record/markers.h"
#include "runner/record/processes.h"
#include "runner/record/program.h"
#include <stdlib.h>

#define LOOK_SECONDS 0.1

struct session {
    const struct record_request *request;
    struct channel_reader reader;
    struct transcript transcript;
    struct recorded_child child;
    struct held_signals signals;
    double looked_seconds;
};

static void look_around(struct session *session)
{
    const struct record_request *request = session->request;
    double now = stopwatch_seconds();
    if (now < session->looked_seconds + LOOK_SECONDS)
        return;
    session->looked_seconds = now;
    held_signals_forward(&session->signals, &session->child);
    if (request->progress)
        request->progress(request->context, recording_writer_instructions(session->transcript.image.writer));
}

/* Takes the chunks that are ready, but at most a ring of them. */
static bool take_chunks(struct session *session, struct error *err)
{
    struct channel_chunk chunk;
    for (size_t i = 0; i < CHANNEL_CHUNKS && channel_reader_peek(&session->reader, &chunk); i++) {
        if (!transcript_read(&session->transcript, chunk.words, chunk.count, err))
            return false;
        channel_reader_release(&session->reader);
    }
    return true;
}

/* The recording ends with the first process, so that one that it leaves behind cannot hold us up. */
static bool follow(struct session *session, struct error *err)
{
    for (;;) {
        bool has_ended = recorded_child_has_ended(&session->child);
        if (!take_chunks(session, err))
            return false;
        if (recording_writer_failed(session->transcript.image.writer))
            return true;
        if (has_ended)
            break;
        look_around(session);
        channel_reader_wait(&session->reader);
    }
    struct channel_chunk rest = channel_reader_rest(&session->reader);
    bool ok = transcript_read(&session->transcript, rest.words, rest.count, err);
    free(rest.words);
    return ok;
}

static bool finish(struct session *session, struct record_summary *summary, struct error *err)
{
    struct transcript *transcript = &session->transcript;
    summary->exit_code = session->child.exit_code;
    summary->signal = session->child.signal;
    summary->instructions = recording_writer_instructions(transcript->image.writer);
    summary->threads = transcript->image.thread_count;
    if (!recording_writer_failed(transcript->image.writer) &&
        !processes_review(&session->reader, transcript, summary, err))
        return false;
    json_t *notes = record_notes(session->request, summary);
    bool ok = transcript_finish(transcript, notes, err);
    summary->kept_instructions = ok ? recording_writer_kept_instructions(transcript->image.writer) : 0;
    record_warn_of_markers(transcript->image.writer, transcript->plan, summary);
    json_decref(notes);
    return ok;
}

static bool run(struct session *session, const char *recorder, const char *path, struct error *err)
{
    if (!recorded_child_start(&session->child, session->request, recorder, path, session->reader.descriptor, err))
        return false;
    bool ok = follow(session, err);
    channel_reader_stop(&session->reader);
    recorded_child_stop(&session->child);
    return ok;
}

bool record_on_host(const struct record_request *request, const struct record_plan *plan, const char *path,
                    struct record_summary *summary, struct error *err)
{
    struct session session = {.request = request};
    char *recorder = record_find_recorder(err);
    held_signals_hold(&session.signals, request->survives_interrupts);
    bool ok = recorder && record_check_markers(request, plan, path, err) &&
              channel_reader_open(&session.reader, plan->process, plan->process_name, err);
    if (ok) {
        ok = transcript_begin(&session.transcript, plan, request->output, session.reader.channel, err) &&
             run(&session, recorder, path, err) && finish(&session, summary, err);
        transcript_release(&session.transcript);
        channel_reader_close(&session.reader);
    }
    held_signals_release(&session.signals);
    summary->was_interrupted = session.signals.has_interrupted;
    free(recorder);
    return ok;
}
