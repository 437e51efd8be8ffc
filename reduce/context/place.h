/* The user's place: the function and line that the user would edit to change what an instruction costs.
 *
 * A frame is a function, real or inlined, at one of its lines. An instruction has a stack of them: those inlined at its
 * address, then those at each call of its context. Its place is the innermost frame that is the user's. Every text
 * here is valid until the software layer is closed, and names are short. */
#ifndef REDUCE_CONTEXT_PLACE_H
#define REDUCE_CONTEXT_PLACE_H

#include "reduce/context/context.h"

struct place {
    const char *function; /* null if the layer does not know the address */
    const char *file;     /* null without debug information */
    int64_t line;         /* or MFIR_NULL */
    const char *via;      /* the library's function that this line calls, in which the cost was spent; or null */
    int64_t pc;           /* the instruction itself, or the call that led to it */
    int64_t context;      /* the one that `pc` ran in; MFIR_NULL for a place from return addresses */
    bool user;            /* false if no frame is the user's: the place is then the instruction's own */
    const char *module;   /* of `function`: "liblzma.so.5.4.1"; null unless the run is of a recording */
};

/* With CONTEXT_ROOT, only the frames that are inlined at `pc` count, and no pass over the trace is made. */
struct place place_of(struct contexts *contexts, int64_t context, int64_t pc);
/* The same, but a callback counts as part of the library that called it: this is the user's line that makes the
 * context's `library_call`. For the comparison of a qsort, it is the line that calls qsort. */
struct place place_of_library_call(struct contexts *contexts, int64_t context, int64_t pc);
/* For a call stack, innermost first. `via` is null if the innermost call is the user's own. */
struct place place_of_returns(struct contexts *contexts, const int64_t *return_addresses, size_t count);

struct frame {
    const char *function, *file;
    int64_t line;
    bool inlined, user;
    const char *module;
};

enum { LIMIT_INLINED_FRAMES = 64 };

/* The frames at one address, innermost first; the last is the real function. There is at least one. */
size_t frames_at(const struct contexts *contexts, int64_t pc, struct frame frames[LIMIT_INLINED_FRAMES]);

#endif
