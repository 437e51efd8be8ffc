/* The recorder: a Valgrind tool that reports each block that a program runs, with its addresses, to `microflow record`.
 * It runs inside the program's process, with no C library. Its binary holds Valgrind, and so is under the GNU GPL,
 * version 2. */
#include "recorder/instrument.h"
#include "recorder/mappings.h"
#include "recorder/process.h"
#include "recorder/stream.h"
#include "recorder/threads.h"
#include "recorder/translator.h"

enum { TRANSLATION_USUAL_BYTES = 300 };

static void before_syscall(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)thread, (void)count;
    if (number == __NR_execve)
        process_prepare_exec(arguments[0], arguments[1]);
    else if (number == __NR_execveat)
        process_prepare_exec(arguments[1], arguments[2]);
}

static void after_syscall(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)thread, (void)count;
    if (number == __NR_execve || number == __NR_execveat)
        process_cancel_exec();
    else if (number == __NR_mmap && !sr_isError(result) && arguments[2] & VKI_PROT_EXEC &&
             arguments[3] & VKI_MAP_SHARED)
        mappings_note_shared(sr_Res(result), arguments[1]);
}

static void finish(Int exit_code)
{
    (void)exit_code;
    stream_flush();
}

static void print_no_usage(void)
{
}

static void prepare(void)
{
    VG_(details_name)("Microflow");
    VG_(details_version)(NULL);
    VG_(details_description)("the recorder");
    VG_(details_copyright_author)("By the Microflow developers. This binary is under the GNU GPL, version 2.");
    VG_(details_bug_reports_to)("the Microflow developers");
    VG_(details_avg_translation_sizeB)(TRANSLATION_USUAL_BYTES);

    VG_(basic_tool_funcs)(process_begin, instrument, finish);
    VG_(needs_command_line_options)(process_take_option, print_no_usage, print_no_usage);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    translator_configure();
    mappings_track();
    threads_track();
}

VG_DETERMINE_INTERFACE_VERSION(prepare)
