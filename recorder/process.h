/* Follows the command's processes through fork and exec, and decides which of them sends its stream. */
#ifndef RECORDER_PROCESS_H
#define RECORDER_PROCESS_H

#include "recorder/core.h"

/* False if the option is not the recorder's. */
Bool process_take_option(const HChar *option);
void process_begin(void);
/* Around an exec, which returns only if it fails. */
void process_prepare_exec(Addr path, Addr arguments);
void process_cancel_exec(void);
/* The program has come to an instruction that Valgrind cannot decode. */
void process_note_lacking(Addr pc);

#endif
