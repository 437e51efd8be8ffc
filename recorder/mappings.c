#include "recorder/mappings.h"
#include "recorder/stream.h"

struct range {
    Addr start, end;
};

static XArray *announced; /* of struct range */
static struct range program_break, shared_code;

static void widen(struct range *range, Addr start, SizeT bytes)
{
    if (!range->end || start < range->start)
        range->start = start;
    if (start + bytes > range->end)
        range->end = start + bytes;
}

static void announce(Addr pc, Bool is_executable_file)
{
    for (Word i = VG_(sizeXA)(announced); i--;) {
        const struct range *range = VG_(indexXA)(announced, i);
        if (range->start <= pc && pc < range->end)
            return;
    }
    const NSegment *segment = VG_(am_find_nsegment)(pc);
    const HChar *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    if (!path || VG_(strlen)(path) > VKI_PATH_MAX)
        return;
    VG_(addToXA)(announced, &(struct range){segment->start, segment->end + 1});
    struct message_mapping *mapping = stream_reserve();
    *mapping =
        (struct message_mapping){segment->start, segment->end + 1, (uint64_t)segment->offset, is_executable_file};
    VG_(strcpy)(mapping->path, path);
    stream_commit(MESSAGE_MAPPING, 0, sizeof *mapping + VG_(strlen)(path) + 1);
    stream_synchronize();
}

void mappings_announce(Addr pc)
{
    announce(pc, False);
}

static void forget(Addr start, SizeT bytes)
{
    for (Word i = VG_(sizeXA)(announced); i--;) {
        const struct range *range = VG_(indexXA)(announced, i);
        if (range->start < start + bytes && start < range->end)
            VG_(removeIndexXA)(announced, i);
    }
}

static void replace(Addr start, SizeT bytes, Bool readable, Bool writable, Bool executable, ULong debug_information)
{
    (void)readable, (void)writable, (void)executable, (void)debug_information;
    forget(start, bytes);
}

static void send_break(void)
{
    stream_send(MESSAGE_BREAK, 0, (const uint64_t[]){program_break.start, program_break.end}, 2);
}

static void grow_break(Addr start, SizeT bytes, ThreadId thread)
{
    (void)thread;
    widen(&program_break, start, bytes);
    send_break();
}

void mappings_track(void)
{
    announced = VG_(newXA)(VG_(malloc), "recorder.announced", VG_(free), sizeof(struct range));
    VG_(track_new_mem_mmap)(replace);
    VG_(track_die_mem_munmap)(forget);
    VG_(track_new_mem_brk)(grow_break);
}

void mappings_begin(Addr entry)
{
    VG_(dropTailXA)(announced, VG_(sizeXA)(announced));
    announce(entry, True);
    if (program_break.end)
        send_break();
}

void mappings_note_shared(Addr start, SizeT bytes)
{
    widen(&shared_code, start, bytes);
}

/* Valgrind's own choice is to check either all code for changes, which is slow, or none that comes from a file. */
static UInt choose_checked(void *closure, VexRegisterUpdates *updates, const VexGuestExtents *extents)
{
    (void)closure, (void)updates;
    UInt checked = 0;
    for (UInt i = 0; i < extents->n_used; i++) {
        Addr pc = extents->base[i];
        const NSegment *segment = VG_(am_find_nsegment)(pc);
        Bool is_fixed = segment && segment->kind == SkFileC && !segment->hasW &&
                        pc + extents->len[i] <= segment->end + 1 && (pc < shared_code.start || pc >= shared_code.end);
        checked |= (UInt)!is_fixed << i;
    }
    return checked;
}

VexTranslateResult translate(VexTranslateArgs *arguments) ORIGINAL(LibVEX_Translate);
VexTranslateResult translate_checked(VexTranslateArgs *arguments) REPLACES(LibVEX_Translate);

VexTranslateResult translate_checked(VexTranslateArgs *arguments)
{
    arguments->needs_self_check = choose_checked;
    return translate(arguments);
}

/* Valgrind would now read the file's symbols and DWARF. That is slow, some DWARF makes it give up, and the reader does
 * it anyway. */
ULong skip_debug_information(void) REPLACES(vgPlain_di_notify_mmap);

ULong skip_debug_information(void)
{
    return 0;
}
