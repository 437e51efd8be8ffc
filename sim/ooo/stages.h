/* The core's stages and what they ask of one another. A step returns whether it changed anything. */
#ifndef SIM_OOO_STAGES_H
#define SIM_OOO_STAGES_H

#include "sim/ooo/core.h"

/* core.c */
struct core *core_create(struct simulation *simulation, const struct machine *machine);
/* Takes the program's state, and points fetch at the source's next instruction. */
void core_start(struct core *core);
void core_destroy(struct core *core);

/* warm.c: comes before core_start. False if the source ends. */
bool warm_core(struct core *core);

/* predict.c: turns the source's instructions into fetch blocks. */
bool predict_step(struct core *core);
/* A serializing instruction has committed; the look-ahead interpreter catches up. */
void predict_resynchronize(struct core *core);

/* fetch.c */
bool fetch_step(struct core *core);
/* Prediction restarts at `pc` in `request_cycle`, and fetch an L1I look-up later. */
void fetch_redirect(struct core *core, uint64_t pc, uint64_t request_cycle, enum bound bound, uint64_t source);
void fetch_line_arrived(struct core *core, uint32_t token);
void fetch_branch_resolved(struct core *core, struct uop *branch);

/* dispatch.c: returns the number of uops dispatched. */
uint32_t dispatch_step(struct core *core);
/* One input of a uop that is being dispatched comes from the uop at `position`, which may have committed. */
void dispatch_depend(struct core *core, struct uop *uop, unsigned input, uint64_t position);
/* Takes back what dispatch did for the youngest uop of the reorder buffer. */
void dispatch_undo(struct core *core, struct uop *uop);

/* issue.c */
bool issue_step(struct core *core);
/* The next cycle in which issue_step has work that is already known. */
uint64_t issue_next_cycle(const struct core *core, uint64_t limit);
/* uop->ready is final. */
void issue_schedule(struct core *core, struct uop *uop);
void issue_cancel(struct core *core, struct uop *uop);
/* uop->writeback is now known. */
void issue_wake_consumers(struct core *core, struct uop *uop);
/* Schedules the oldest uop if it is serializing and its turn has come; `source` was the last obstacle. */
void issue_serializing_head(struct core *core, enum bound bound, uint64_t source);

/* execute.c: false for a load that has to wait after all. */
bool execute_uop(struct core *core, struct uop *uop);

/* lsq.c */
void lsq_dispatch(struct core *core, struct uop *uop);
void lsq_undo(struct core *core, struct uop *uop);
bool lsq_load(struct core *core, struct uop *uop, uint64_t address);
/* The same for a load whose addresses came with its record, and which has no value. */
bool lsq_load_addressed(struct core *core, struct uop *uop);
void lsq_store(struct core *core, struct uop *uop, uint64_t address, uint64_t data);
/* Both for a micro-op, whose address was recorded or is guessed. */
bool lsq_access_micro_op(struct core *core, struct uop *uop, uint64_t position);
void lsq_commit(struct core *core, struct uop *uop);
void lsq_access_done(struct core *core, const struct completion *completion);
void lsq_send(struct core *core, struct memory_op *op, enum access_kind kind, uint32_t token);
void lsq_release_store(struct core *core, struct store *store);

/* drain.c */
bool drain_step(struct core *core);
uint64_t drain_next_cycle(const struct core *core);

/* squash.c */
/* How a branch, still holding its prediction, was wrong. */
enum squash_cause squash_cause_of(const struct uop *uop, bool taken);
void squash_raise(struct core *core, const struct uop *source, uint64_t first, enum squash_cause cause);
bool squash_step(struct core *core);
/* The run is over: whatever is in flight is squashed. */
void squash_everything(struct core *core);

/* commit.c */
bool commit_step(struct core *core);
void commit_open_window(struct core *core);

/* verify.c: GUEST_HALTED also stands for a mismatch. */
enum guest_state verify_attempt(struct core *core, const struct uop *uop);
/* Whether the uop is the trap that ends a bare-metal program, and so no instruction that retires. */
bool verify_will_halt(const struct core *core, const struct uop *uop);
void verify_memory(struct core *core);

/* stalls.c: accounts for the slots that dispatch left empty in this cycle and the `cycles` - 1 idle ones after it. */
void stalls_account(struct core *core, uint32_t dispatched, uint64_t cycles);
void stalls_head_served(struct core *core, enum level level);
void stalls_finish(struct core *core);

/* record.c: the uops' side of the trace. */
void record_begin(struct core *core);
/* In a run with a tracer, an instruction is about to commit. */
void record_attempt(struct core *core, const struct uop *uop);
void record_retire(struct core *core, const struct uop *uop, bool measured, enum bound commit_bound);
/* A uop retires before the trace begins, or after it ends. */
void record_untraced(struct core *core, const struct uop *uop);
void record_squash(struct core *core, const struct uop *uop, bool dispatched, const struct squash *squash);

/* watchdog.c: ends the run as a deadlock. */
void watchdog_report_deadlock(struct core *core);

/* Until the next dispatch, empty slots are recovery from this squash, if `cause` is one. */
static inline void stalls_recover(struct core *core, enum squash_cause cause, uint64_t seq, uint64_t pc)
{
    core->stalls.recovery = cause;
    core->stalls.recovery_seq = seq;
    core->stalls.recovery_pc = pc;
}

static inline bool record_wanted(const struct core *core, uint64_t seq)
{
    return core->tracing && seq < core->tail_seq;
}

#endif
