# The guest workloads, built with the RISC-V cross-compiler.
