/* Valgrind's interface for tools, and the few of its internals that the recorder uses. */
#ifndef RECORDER_CORE_H
#define RECORDER_CORE_H

#include <pub_tool_basics.h>
#include <pub_tool_vki.h>
#include <pub_tool_xarray.h>

#include <libvex_guest_amd64.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vkiscnums.h>

extern Bool VG_(clo_trace_children);
/* Moves a descriptor to where the program can neither see nor close it. It is closed on exec. */
Int VG_(safe_fd)(Int descriptor);
void VG_(discard_translations)(Addr start, ULong bytes, const HChar *who);

/* The linker sends Valgrind's calls of a function to its replacement, if cmake/recorder.cmake lists it. */
#define REPLACES(name) __asm__("__wrap_" #name)
#define ORIGINAL(name) __asm__("__real_" #name)

/* Valgrind has no call for futexes, locks or shared mappings. A failure is the negative of its errno. */
static inline Word core_syscall(Word number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f)
{
    register UWord r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#endif
