/* What a run lacks that its findings would need, and what the user can do about it. */
#ifndef REDUCE_FINDINGS_LACKS_H
#define REDUCE_FINDINGS_LACKS_H

#include "reduce/findings/mechanism.h"

/* Notes the lack of symbols, lines and callers. */
void lacks_note_software(const struct window_facts *facts);
/* Once the mechanisms have run: notes if their misses may be a cold start that the run cannot show. */
void lacks_note_cold_start(const struct window_facts *facts);
/* Notes what another simulator says that it cannot show, and that its run cannot be replayed. */
void lacks_note_simulator(const struct window_facts *facts);

#endif
