/* The software layer of a run: the functions that its trace touches, their blocks, loops, calls and instructions,
 * and the program's global objects. A function that is only on a recorded call stack has just the sites of those calls.
 * A run without an ELF has an empty layer, or only the disassembly that its log gave. Every pointer that comes from
 * here is valid until software_close. */
#ifndef COMPILER_MFIR_SOFTWARE_H
#define COMPILER_MFIR_SOFTWARE_H

#include "compiler/mfir/reader.h"

/* In these rows, `function`, `block`, `loop`, `inlined` and `parent` are row numbers or MFIR_NULL, and ranges leave
 * out their `end_pc`. Each table is in the order of its first member. */
struct software_function {
    int64_t pc, end_pc;
    const char *name;   /* demangled; in a stripped program, "fn_" or its module, and the address */
    const char *symbol; /* as the ELF has it, or null */
    int64_t runtime;    /* 1 if it was linked from the language's own libraries; MFIR_NULL if that is not known */
    const char *module; /* the base name of its file, or "[jit]"; null unless the run is of a recording */
    /* These are not stored. */
    const char *short_name; /* as demangle_short gives it */
    const char *bare_name;  /* the shortest end of that, in whole scopes, that fits no function of another name */
    const char *stub_for;   /* of a stub such as "memcpy@plt", the short name of what it leads to; else null */
};

struct software_block {
    int64_t pc, end_pc, function;
    int64_t loop; /* the innermost */
};

/* A natural loop. */
struct software_loop {
    int64_t pc; /* of its header */
    int64_t function, parent;
    int64_t depth;        /* 1 for an outermost loop */
    int64_t instructions; /* with those of the loops inside it */
};

/* A call, or a jump to another function. */
struct software_call {
    int64_t pc, function;
    int64_t target_pc;
    const char *callee;
    int64_t count; /* retired in the trace */
};

/* A static instruction. */
struct software_site {
    int64_t pc, function, block, loop;
    const char *file; /* null without debug information */
    int64_t line;
    const char *disassembly;
    int64_t inlined; /* the innermost inlined call that it belongs to */
};

/* A call that the compiler replaced with the callee's code. */
struct software_inline {
    int64_t parent;   /* the inlined call that it lies in, which is an earlier row */
    const char *name; /* of the callee, short */
    const char *file; /* where the call is written, or null */
    int64_t line;
    const char *callee_file; /* where the callee is written, or null */
    const char *bare_name;   /* as a function's; not stored */
};

/* A variable or constant with a symbol. Objects are disjoint. In a recording, a stretch of a module's writable data
 * that has no symbol is one too, with this before the module's name. */
#define UNNAMED_GLOBALS "globals:"
struct software_object {
    int64_t address, bytes;
    const char *name; /* short */
};

struct software_tables {
    struct software_function *functions;
    struct software_block *blocks;
    struct software_loop *loops;
    struct software_call *calls;
    struct software_site *sites;
    struct software_inline *inlines; /* in no order */
    struct software_object *objects;
    size_t function_count, block_count, loop_count, call_count, site_count, inline_count, object_count;
    bool lacks_inlines_and_objects; /* it was stored before layers had them */
};

struct software;

/* Fails only if the stored layer is missing or damaged. `mfir` must outlive it. */
struct software *software_open(struct mfir *mfir, struct error *err);
void software_close(struct software *software);
const struct software_tables *software_tables(const struct software *software);

/* Each of these is null where the layer does not say. */
const struct software_site *software_site(const struct software *software, int64_t pc);
/* False for null, and for a call that is only on a call stack, which lacks its block and loop. */
static inline bool software_site_is_whole(const struct software_site *site)
{
    return site && (site->block != MFIR_NULL || site->function == MFIR_NULL);
}
/* The function of the site at `pc`. */
const struct software_function *software_function(const struct software *software, int64_t pc);
/* The enclosing function symbol, never a label. */
const char *software_function_name(const struct software *software, int64_t pc);
/* The same function's row, and its short name. */
const struct software_function *software_function_at(const struct software *software, int64_t pc);
const char *software_short_name(const struct software *software, int64_t pc);
/* The global object that holds the byte at `address`. */
const struct software_object *software_object_at(const struct software *software, int64_t address);
/* The innermost loop. */
const struct software_loop *software_loop(const struct software *software, int64_t pc);

/* Which iteration of its innermost loop a dynamic instruction belongs to: how often the loop's header ran on the path
 * from the trace's start up to and including it. So the first whole iteration is 1, the count goes on when the loop is
 * entered again, and a wrong path continues the count of the path that it left. MFIR_NULL outside loops. Cheap when
 * near an earlier `seq`. Damage shows in mfir_status. */
int64_t software_iteration(struct software *software, int64_t seq);
/* A function answers to its symbol, its whole name, its name without the parameters and return type, its short name,
 * and the ends of that down to its bare name. So a name also finds a function's clones, overloads and instances. */
bool software_is_named(const struct software_function *function, const char *name);
/* Whether the instruction at `pc` is of a function that answers to `name`, be that a real or an inlined one. */
bool software_is_within(const struct software *software, int64_t pc, const char *name);
/* Fails if no such function answers to `name`. The error lists those that it could mean, or suggests a near name. */
bool software_check_name(const struct software *software, const char *name, struct error *err);
/* The one real function that `name` means, for a user that takes only one: of a function's pieces, the main one. */
const struct software_function *software_require_function(const struct software *software, const char *name,
                                                          struct error *err);

#endif
