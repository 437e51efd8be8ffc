#include "recorder/process.h"
#include "recorder/disguise.h"
#include "recorder/instrument.h"
#include "recorder/mappings.h"
#include "recorder/stream.h"
#include "recorder/threads.h"

#define CHANNEL_OPTION "--channel="
#define NUMBER_OPTION "--process="
#define ARGUMENT_OPTION "--first-argument="
#define FILE_OPTION "--file="
#define LOG_OPTION "--log-fd="

static struct {
    Int descriptor;
    UInt number, child_number;
    const HChar *first_argument;
    Addr entry;
    HChar name[PROCESS_NAME_BYTES];
} process = {.descriptor = -1};

static const HChar *value_of(const HChar *option, const HChar *prefix)
{
    SizeT length = VG_(strlen)(prefix);
    return VG_(strncmp)(option, prefix, length) == 0 ? option + length : NULL;
}

Bool process_take_option(const HChar *option)
{
    const HChar *value;
    if ((value = value_of(option, CHANNEL_OPTION)))
        process.descriptor = (Int)VG_(strtoll10)(value, NULL);
    else if ((value = value_of(option, NUMBER_OPTION)))
        process.number = (UInt)VG_(strtoll10)(value, NULL);
    else if ((value = value_of(option, ARGUMENT_OPTION)))
        process.first_argument = value;
    return value || value_of(option, FILE_OPTION);
}

void split_arguments(Int count, HChar **words) ORIGINAL(vgPlain_split_up_argv);
void split_arguments_and_take_file(Int count, HChar **words) REPLACES(vgPlain_split_up_argv);

/* The program is loaded before options are taken. */
void split_arguments_and_take_file(Int count, HChar **words)
{
    split_arguments(count, words);
    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i--;) {
        const HChar *file = value_of(*(HChar **)VG_(indexXA)(VG_(args_for_valgrind), i), FILE_OPTION);
        if (file)
            VG_(args_the_exename) = file;
    }
}

/* Sets an option of the recorder that an exec starts. */
static void pass_on(const HChar *prefix, const HChar *value)
{
    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i--;)
        if (value_of(*(HChar **)VG_(indexXA)(VG_(args_for_valgrind), i), prefix))
            VG_(removeIndexXA)(VG_(args_for_valgrind), i);
    if (!value)
        return;
    HChar *option = VG_(malloc)("recorder.option", VG_(strlen)(prefix) + VG_(strlen)(value) + 1);
    VG_(sprintf)(option, "%s%s", prefix, value);
    VG_(addToXA)(VG_(args_for_valgrind), &option);
}

static void pass_on_number(const HChar *prefix, UInt number)
{
    HChar digits[16];
    VG_(sprintf)(digits, "%u", number);
    pass_on(prefix, digits);
}

static struct channel_process *own_row(void)
{
    return &channel->processes[process.number < CHANNEL_PROCESSES ? process.number : 0];
}

static void copy_name(HChar *name, const HChar *path)
{
    const HChar *slash = VG_(strrchr)(path, '/');
    VG_(strncpy)(name, slash ? slash + 1 : path, PROCESS_NAME_BYTES - 1);
}

static void offer_name(const HChar *path)
{
    HChar name[PROCESS_NAME_BYTES] = "";
    uint32_t nobody = 0;
    copy_name(name, path);
    if (VG_(strcmp)(name, channel->wanted_name) == 0)
        atomic_compare_exchange_strong(&channel->chosen, &nobody, process.number);
}

static void begin_image(void)
{
    VG_(strcpy)(own_row()->name, process.name);
    own_row()->lacking_pc = 0;
    pass_on_number(NUMBER_OPTION, process.number);
    stream_begin(own_row(), channel->chosen == process.number);
    if (stream_sends())
        mappings_begin(process.entry);
}

/* The parent numbers its child, so that the numbers do not depend on which of them runs first. */
static void before_fork(ThreadId thread)
{
    (void)thread;
    process.child_number = ++channel->process_count;
}

static void begin_child(ThreadId thread)
{
    process.number = process.child_number;
    threads_restart(thread);
    if (channel->chosen == process.number)
        instrument_restart();
    begin_image();
}

void process_begin(void)
{
    if (process.descriptor < 0) {
        VG_(fmsg)("this is a part of Microflow; use 'microflow record'\n");
        VG_(exit)(1);
    }
    process.descriptor = stream_open(process.descriptor);
    pass_on_number(CHANNEL_OPTION, (UInt)process.descriptor);
    pass_on_number(LOG_OPTION, (UInt)process.descriptor);
    if (!process.number)
        process.number = ++channel->process_count;

    struct first_stack stack = disguise_first_stack(process.first_argument);
    process.entry = stack.entry;
    copy_name(process.name, VG_(args_the_exename));
    VG_(prctl)(VKI_PR_SET_NAME, (Addr)process.name, 0, 0, 0);
    offer_name(VG_(args_the_exename));
    offer_name(stack.arguments[0]);
    VG_(atfork)(before_fork, NULL, begin_child);
    begin_image();
}

static Bool is_readable(Addr address, SizeT bytes)
{
    return VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_READ);
}

/* Null if the program gave a bad pointer. */
static const HChar *text_at(Addr address)
{
    for (Addr end = address; is_readable(end, 1); end++)
        if (!*(const HChar *)end)
            return (const HChar *)address;
    return NULL;
}

/* Valgrind runs neither a program that gains privileges nor one for another machine. */
static Bool can_follow(const HChar *path)
{
    enum { CLASS_AT = 4, CLASS_64 = 2, MACHINE_AT = 18, MACHINE_X86_64 = 62 };
    struct vg_stat status;
    if (sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode))
        return True;
    Int file = status.mode & (VKI_S_ISUID | VKI_S_ISGID) ? -1 : VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (file < 0)
        return False;
    UChar start[MACHINE_AT + 1] = {0};
    VG_(read)(file, start, sizeof start);
    VG_(close)(file);
    return VG_(memcmp)(start, "\177ELF", 4) != 0 ||
           (start[CLASS_AT] == CLASS_64 && start[MACHINE_AT] == MACHINE_X86_64);
}

static void keep_across_exec(Bool keeps)
{
    core_syscall(__NR_fcntl, (UWord)process.descriptor, VKI_F_SETFD, keeps ? 0 : VKI_FD_CLOEXEC, 0, 0, 0);
}

/* Null unless the program runs itself again by a path that would lead to the recorder. */
static const HChar *own_file(const HChar *path)
{
    const NSegment *segment = VG_(am_find_nsegment)(process.entry);
    return path && segment && VG_(strcmp)(path, "/proc/self/exe") == 0 ? VG_(am_get_filename)(segment) : NULL;
}

void process_prepare_exec(Addr path_address, Addr arguments)
{
    const HChar *path = text_at(path_address);
    Bool follows = !channel->closed && (!path || can_follow(path));
    VG_(clo_trace_children) = follows;
    keep_across_exec(follows);
    pass_on(FILE_OPTION, own_file(path));
    pass_on(ARGUMENT_OPTION, is_readable(arguments, sizeof(Addr)) ? text_at(*(const Addr *)arguments) : NULL);
    if (!follows && path) {
        own_row()->is_native = True;
        copy_name(own_row()->name, path);
    }
    stream_flush();
}

void process_cancel_exec(void)
{
    keep_across_exec(False);
    own_row()->is_native = False;
    VG_(strcpy)(own_row()->name, process.name);
}

void process_note_lacking(Addr pc)
{
    struct channel_process *row = own_row();
    row->lacking_pc = pc;
    for (UInt i = 0; i < sizeof row->lacking_code; i++)
        row->lacking_code[i] = is_readable(pc + i, 1) ? *(const UChar *)(pc + i) : 0;
}
