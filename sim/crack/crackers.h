/* What each instruction set provides behind crack.h. */
#ifndef SIM_CRACK_CRACKERS_H
#define SIM_CRACK_CRACKERS_H

#include "sim/crack/crack.h"

bool riscv_decode(uint64_t pc, const uint8_t *bytes, size_t byte_count, struct decoded *decoded, char *text,
                  size_t text_bytes);
bool riscv_crack(uint64_t pc, const uint8_t *bytes, size_t byte_count, const struct access_shape *accesses,
                 size_t access_count, struct cracked *cracked);
bool x86_decode(uint64_t pc, const uint8_t *bytes, size_t byte_count, struct decoded *decoded, char *text,
                size_t text_bytes);
bool x86_crack(uint64_t pc, const uint8_t *bytes, size_t byte_count, const struct access_shape *accesses,
               size_t access_count, struct cracked *cracked);
enum register_role x86_register_role(unsigned name);

#endif
