/* Adds to each of Valgrind's translations the code that reports its runs. */
#ifndef RECORDER_INSTRUMENT_H
#define RECORDER_INSTRUMENT_H

#include "recorder/core.h"

/* Forgets every translation and block, as a new stream needs. */
void instrument_restart(void);
IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout, const VexGuestExtents *extents,
                 const VexArchInfo *host, IRType guest_word, IRType host_word);

#endif
