/* The instruction sets whose programs can be recorded. Recordings and program maps store these numbers. */
#ifndef COMMON_INSTRUCTION_SET_H
#define COMMON_INSTRUCTION_SET_H

enum instruction_set { SET_X86_64, SET_RV64GC, SET_COUNT };

enum { INSTRUCTION_LIMIT_BYTES = 15 };

#endif
