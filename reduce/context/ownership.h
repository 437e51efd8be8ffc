/* Which code is the user's, and which a library's.
 *
 * Code with a source line is the user's unless its file is a system header, or it was linked from the language's own
 * libraries. Code without one is a library's if the user's code has lines. In a program without any, it is the user's
 * unless it was linked from those libraries, or has a name that the language reserves for them.
 *
 * In a recording, code is known to be the language's by its module, so a name with one leading underscore says nothing
 * against the rest. And a few stray lines, from a library that was linked into a stripped program, do not count. */
#ifndef REDUCE_CONTEXT_OWNERSHIP_H
#define REDUCE_CONTEXT_OWNERSHIP_H

#include "compiler/mfir/software.h"

struct ownership;

struct ownership *ownership_create(const struct software *software);
void ownership_destroy(struct ownership *ownership);

/* Whether a line of `file` is the user's, where it is part of `function`. Both are the layer's, and may be null. */
bool ownership_is_users(struct ownership *ownership, const struct software_function *function, const char *file);
/* The same for a real function as a whole. */
bool ownership_has_function(struct ownership *ownership, const struct software_function *function);

#endif
