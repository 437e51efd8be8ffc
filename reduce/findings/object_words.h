/* How findings name data. The caller frees each result. */
#ifndef REDUCE_FINDINGS_OBJECT_WORDS_H
#define REDUCE_FINDINGS_OBJECT_WORDS_H

#include "reduce/data/objects.h"

/* "`grid`", "the stack", "the 4 MiB array allocated in load (main.c:7)", or "the data" for NO_OBJECT. */
char *object_in_words(struct analysis *analysis, size_t object);
/* For an object that has been named already: "`grid`", "that array" or "those blocks". */
char *object_again_in_words(struct analysis *analysis, size_t object);

#endif
