#include "sim/isa/registers.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *const register_names[REGISTER_COUNT] = {
    "zero", "ra",  "sp",  "gp",  "tp",  "t0",  "t1",   "t2",   "s0",  "s1",  "a0",   "a1",  "a2",
    "a3",   "a4",  "a5",  "a6",  "a7",  "s2",  "s3",   "s4",   "s5",  "s6",  "s7",   "s8",  "s9",
    "s10",  "s11", "t3",  "t4",  "t5",  "t6",  "ft0",  "ft1",  "ft2", "ft3", "ft4",  "ft5", "ft6",
    "ft7",  "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4",  "fa5", "fa6", "fa7",  "fs2", "fs3",
    "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

int register_find(const char *name)
{
    if ((name[0] == 'x' || name[0] == 'f') && isdigit((unsigned char)name[1])) {
        char *end;
        long number = strtol(name + 1, &end, 10);
        return *end || number >= REGISTER_F0 ? -1 : (int)number + (name[0] == 'f' ? REGISTER_F0 : 0);
    }
    for (int i = 0; i < REGISTER_COUNT; i++)
        if (!strcmp(name, register_names[i]))
            return i;
    return -1;
}
