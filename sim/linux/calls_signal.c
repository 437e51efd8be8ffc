/* System calls on signals, which a program can only send to itself. */
#include "sim/linux/calls.h"
#include <signal.h>

/* A handler is never run: that would change registers that the cores do not expect a call to change. */
static void deliver(struct process *p, int number)
{
    enum { DEFAULT_ACTION, IGNORE };
    uint64_t handler = p->state.actions[number - 1][0];
    bool harmless = number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
    const char *name = sigabbrev_np(number) ? sigabbrev_np(number) : "RT";
    if (handler == IGNORE || (handler == DEFAULT_ACTION && harmless))
        return;
    p->ending_signal = number;
    if (number == SIGABRT)
        process_stop(p, STATUS_FAILED, "the program aborted (SIGABRT; see its standard error)");
    else if (handler == DEFAULT_ACTION)
        process_stop(p, STATUS_FAILED, "the program killed itself with signal %d (SIG%s)", number, name);
    else
        process_stop(p, STATUS_UNSUPPORTED, "signal handlers are not run, and the program raises SIG%s, which has one",
                     name);
}

static int deliver_pending(struct process *p)
{
    uint64_t due = p->state.pending_signals & ~p->state.blocked_signals;
    p->state.pending_signals &= ~due;
    for (; due; due &= due - 1)
        deliver(p, __builtin_ctzll(due) + 1);
    return 0;
}

CALL(kill)
{
    uint32_t number = (uint32_t)arg[1];
    if (number > SIGNALS)
        return -EINVAL;
    if ((int32_t)arg[0] != GUEST_PID && (int32_t)arg[0] != 0)
        return -ESRCH;
    p->state.pending_signals |= number ? bit_at(number - 1) : 0;
    return deliver_pending(p);
}

CALL(tgkill)
{
    return call_kill(p, arg + 1);
}

CALL(rt_sigaction)
{
    uint32_t number = (uint32_t)arg[0];
    if (number < 1 || number > SIGNALS || (arg[1] && (number == SIGKILL || number == SIGSTOP)))
        return -EINVAL;
    uint64_t *action = p->state.actions[number - 1], old[3];
    memcpy(old, action, sizeof old);
    if (arg[1] && user_read(p, arg[1], action, sizeof old))
        return -EFAULT;
    return arg[2] ? user_write(p, arg[2], old, sizeof old) : 0;
}

CALL(rt_sigprocmask)
{
    uint64_t old = p->state.blocked_signals, set;
    if (arg[1]) {
        if (user_read(p, arg[1], &set, sizeof set))
            return -EFAULT;
        if (arg[0] > SIG_SETMASK)
            return -EINVAL;
        set = arg[0] == SIG_BLOCK ? old | set : arg[0] == SIG_UNBLOCK ? old & ~set : set;
        p->state.blocked_signals = set & ~(bit_at(SIGKILL - 1) | bit_at(SIGSTOP - 1));
    }
    return arg[2] && user_write(p, arg[2], &old, sizeof old) ? -EFAULT : deliver_pending(p);
}

CALL(sigaltstack)
{
    const uint64_t none[3] = {0, SS_DISABLE, 0};
    return arg[1] ? user_write(p, arg[1], none, sizeof none) : 0;
}
