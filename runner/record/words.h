/* The lists of a record_request, from the values of options. */
#ifndef RUNNER_RECORD_WORDS_H
#define RUNNER_RECORD_WORDS_H

#include "common/json.h"

/* From an array of strings, and from an object of them, which may be null. Each ends with a null pointer. */
char **record_words(const json_t *words);
char **record_environment(const json_t *variables);
void record_free_words(char **words);

#endif
