/* The files that a program's arguments name, for a program that runs in a directory of its own. */
#ifndef RUNNER_CAMPAIGN_NAMED_FILES_H
#define RUNNER_CAMPAIGN_NAMED_FILES_H

#include "common/json.h"

/* The file that a word names as seen from `directory`: all of the word, or what follows its first '='. The result
 * points into the word, and is null if there is no such file. */
const char *named_file_in(const char *word, const char *directory);
/* An object with the path of each file that the words after the first name, under the name that its copy is to have.
 * That is the word's own where it stays below the program's directory; otherwise the word is changed. */
json_t *named_files_localise(json_t *words, const char *directory, bool absolute_too);
/* Makes the copies, but leaves a file that is there already. */
bool named_files_copy(const json_t *files, const char *into, struct error *err);

#endif
