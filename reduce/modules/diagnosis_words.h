/* The terms of the tables, for a reader who knows neither them nor the parts of a processor. */
#ifndef REDUCE_MODULES_DIAGNOSIS_WORDS_H
#define REDUCE_MODULES_DIAGNOSIS_WORDS_H

#include "reduce/analysis/cause.h"

/* Words that follow "the time goes to". */
const char *cause_in_plain_words(enum cause cause, bool in_order);
/* What became of the slots of a first-level node of `tma`: words that follow their share. */
const char *slots_in_plain_words(const char *node);

#endif
