// An instruction's kind in MFIR's words, from the flags and classes that all of gem5's instruction sets share.
#ifndef MICROFLOW_CLASSIFY_HH
#define MICROFLOW_CLASSIFY_HH

#include "cpu/static_inst.hh"

#include <cstdint>

namespace gem5::microflow
{

uint64_t unit_of(const StaticInst &instruction);
// A branch inside an instruction's microcode is none.
uint64_t control_of(const StaticInst &instruction);
// `lacked_target`: it was taken, and the BTB did not have it.
uint64_t misprediction_of(const StaticInst &instruction, bool lacked_target);

} // namespace gem5::microflow

#endif
