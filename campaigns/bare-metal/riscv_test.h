/* The environment that riscv-tests' rv32ui sources include. Link them with link.ld, and without start.S. */
#ifndef MICROFLOW_RISCV_TEST_H
#define MICROFLOW_RISCV_TEST_H

/* clang-format off */
#define TESTNUM gp
#define RVTEST_RV32U
#define RVTEST_RV64U

/* gp holds the number of the test, so the linker must not make addresses relative to it. */
#define RVTEST_CODE_BEGIN .option norelax; .section .text.start, "ax"; .globl _start; _start:
#define RVTEST_CODE_END ebreak
#define RVTEST_DATA_BEGIN .balign 16
#define RVTEST_DATA_END

#define MICROFLOW_VERDICT(value) la t1, tohost; sw value, 0(t1); ebreak
#define RVTEST_PASS li t0, 1; MICROFLOW_VERDICT(t0)
/* Before the first test has set its number, the failure is 1. */
#define RVTEST_FAIL seqz t0, TESTNUM; or t0, t0, TESTNUM; slli t0, t0, 1; ori t0, t0, 1; MICROFLOW_VERDICT(t0)
/* clang-format on */

#endif
