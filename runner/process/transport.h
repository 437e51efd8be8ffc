/* How the scheduler reaches its slots: those of this process, or those of every MPI rank. slot.h lists the messages. */
#ifndef RUNNER_PROCESS_TRANSPORT_H
#define RUNNER_PROCESS_TRANSPORT_H

#include "runner/process/slot.h"

struct transport {
    int slot_count;
    bool leader; /* this process schedules; any other only closes the transport */
    /* Takes the message. */
    void (*send)(struct transport *transport, int slot, json_t *message);
    /* Null if nothing comes in time. The event "stop" says that a slot is gone or that its rank was told to stop. */
    json_t *(*receive)(struct transport *transport, int *slot, int microseconds);
    /* Ends the slots, and their tasks with them, and frees the transport. On a rank that does not lead, it first
     * relays messages until the leader closes. */
    void (*close)(struct transport *transport);
};

struct transport *transport_open_local(int slots, task_function *perform, struct error *err);

/* Whether mpirun or srun started this process as a rank. */
bool transport_has_launcher(void);
struct transport *transport_open_mpi(int slots_per_rank, task_function *perform, struct error *err);

#endif
