#include "recorder/threads.h"
#include "recorder/allocator.h"
#include "recorder/stream.h"

struct thread {
    UInt number;
    Bool has_run;
    struct watched_call call; /* while another thread runs */
};

static struct thread *threads; /* by Valgrind's ids, which it uses again */
static UInt thread_count;
static ThreadId running = VG_INVALID_THREADID;

static void create(ThreadId parent, ThreadId child)
{
    (void)parent;
    if (!threads)
        threads = VG_(calloc)("recorder.threads", VG_N_THREADS, sizeof *threads);
    threads[child] = (struct thread){.number = ++thread_count, .call.stack_pointer = ALLOCATOR_NO_CALL};
    if (running == child)
        running = VG_INVALID_THREADID;
}

static void send_stack(ThreadId id)
{
    Addr end = VG_(thread_get_stack_max)(id) + 1;
    SizeT bytes = VG_(thread_get_stack_size)(id);
    if (bytes)
        stream_send(MESSAGE_STACK, 0, (const uint64_t[]){end - bytes, end}, 2);
}

static void resume(ThreadId id, ULong blocks)
{
    (void)blocks;
    if (id == running)
        return;
    threads[running].call = allocator_call;
    running = id;
    allocator_call = threads[id].call;
    stream_send(MESSAGE_THREAD, threads[id].number, NULL, 0);
    if (!threads[id].has_run)
        send_stack(id);
    threads[id].has_run = True;
}

static void pause(ThreadId id, ULong blocks)
{
    (void)blocks;
    stream_cut_block(VG_(get_IP)(id));
    if (!stream_sends())
        stream_flush();
}

/* A fault's handler is set up before the thread pauses, which changes its pc. */
static void take_signal(ThreadId id, Int number, Bool on_signal_stack)
{
    (void)number, (void)on_signal_stack;
    stream_cut_block(VG_(get_IP)(id));
}

void threads_track(void)
{
    VG_(track_pre_thread_ll_create)(create);
    VG_(track_start_client_code)(resume);
    VG_(track_stop_client_code)(pause);
    VG_(track_pre_deliver_signal)(take_signal);
}

void threads_restart(ThreadId survivor)
{
    thread_count = 0;
    create(VG_INVALID_THREADID, survivor);
}
