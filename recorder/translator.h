/* How the recorder sets up Valgrind's translator. */
#ifndef RECORDER_TRANSLATOR_H
#define RECORDER_TRANSLATOR_H

#include "recorder/core.h"

enum { TRANSLATION_INSTRUCTIONS = 60 };

void translator_configure(void);
/* The optimiser drops loads whose values are not used, so it is put off until their addresses have been taken. */
IRSB *translator_optimize(IRSB *instrumented, Addr pc);

#endif
