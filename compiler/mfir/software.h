/* The software layer of a run: the functions that its trace touches, their blocks, loops, calls and instructions.
 * A run without an ELF has an empty layer, or only the disassembly that its log gave. Every pointer that comes from
 * here is valid until software_close. */
#ifndef COMPILER_MFIR_SOFTWARE_H
#define COMPILER_MFIR_SOFTWARE_H

#include "compiler/mfir/reader.h"

/* In these rows, `function`, `block`, `loop` and `parent` are row numbers or MFIR_NULL, and ranges leave out their
 * `end_pc`. Each table is in the order of its first member. */
struct software_function {
    int64_t pc, end_pc;
    const char *name;   /* demangled; in a stripped program, "fn_" and the address */
    const char *symbol; /* as the ELF has it, or null */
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
};

struct software_tables {
    struct software_function *functions;
    struct software_block *blocks;
    struct software_loop *loops;
    struct software_call *calls;
    struct software_site *sites;
    size_t function_count, block_count, loop_count, call_count, site_count;
};

struct software;

/* Fails only if the stored layer is missing or damaged. `mfir` must outlive it. */
struct software *software_open(struct mfir *mfir, struct error *err);
void software_close(struct software *software);
const struct software_tables *software_tables(const struct software *software);

/* Each of these is null where the layer does not say. */
const struct software_site *software_site(const struct software *software, int64_t pc);
/* The function of the site at `pc`. */
const struct software_function *software_function(const struct software *software, int64_t pc);
/* The enclosing function symbol, never a label. */
const char *software_function_name(const struct software *software, int64_t pc);
/* The innermost loop. */
const struct software_loop *software_loop(const struct software *software, int64_t pc);

/* Which iteration of its innermost loop a dynamic instruction belongs to: how often the loop's header ran on the path
 * from the trace's start up to and including it. So the first whole iteration is 1, the count goes on when the loop is
 * entered again, and a wrong path continues the count of the path that it left. MFIR_NULL outside loops. Cheap when
 * near an earlier `seq`. Damage shows in mfir_status. */
int64_t software_iteration(struct software *software, int64_t seq);
/* A C++ function answers to its symbol, its whole name, and its name without the parameters and return type. */
bool software_is_named(const struct software_function *function, const char *name);

#endif
