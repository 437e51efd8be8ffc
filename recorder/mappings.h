/* The address space: which files the code comes from, which code may change, and the program break. */
#ifndef RECORDER_MAPPINGS_H
#define RECORDER_MAPPINGS_H

#include "recorder/core.h"

void mappings_track(void);
/* Starts a stream with what is known already. `entry` is an address in the executable's code. */
void mappings_begin(Addr entry);
/* Before code is translated: tells the reader of its file, once. */
void mappings_announce(Addr pc);
/* The program has mapped code that it may write through another mapping. */
void mappings_note_shared(Addr start, SizeT bytes);

#endif
