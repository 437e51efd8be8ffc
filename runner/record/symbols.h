/* The functions in a mapped part of an ELF file, from the file's own tables. */
#ifndef RUNNER_RECORD_SYMBOLS_H
#define RUNNER_RECORD_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

struct code_mapping {
    char *path;
    uint64_t start, end, file_offset;
    bool is_executable_file;
};

struct mapped_function {
    const char *name;
    uint64_t address, bytes; /* in the process */
    /* Calls by this name come here: it is exported, or its program is static. */
    bool answers_to_name;
};

/* A file that cannot be read has none. A function may be visited twice. */
void code_mapping_functions(const struct code_mapping *mapping,
                            void (*visit)(void *context, const struct mapped_function *function), void *context);
/* False only if the file's tables show that it calls nothing that loads a library or runs another program. What a
 * library merely defines does not count. */
bool code_file_may_load_more(const char *path, bool is_library);

#endif
