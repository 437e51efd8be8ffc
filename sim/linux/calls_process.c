/* System calls on the process itself: its identity, limits, signals and end. */
#include "sim/linux/calls.h"
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

CALL(exit)
{
    views_write_back(p, 0, SPACE_BYTES, true);
    p->exited = p->end.status == STATUS_PENDING;
    p->exit_code = arg[0] & 255;
    return 0;
}

static int64_t refuse_clone(struct process *p, uint64_t flags)
{
    return process_stop(p, STATUS_UNSUPPORTED, "only one thread of one process is simulated, and the program starts %s",
                        flags & CLONE_THREAD ? "a thread (clone)" : "another process (fork or clone)");
}

CALL(clone)
{
    return refuse_clone(p, arg[0]);
}

CALL(clone3)
{
    uint64_t flags;
    return user_read(p, arg[0], &flags, sizeof flags) ? -EFAULT : refuse_clone(p, flags);
}

CALL(execve)
{
    return process_stop(p, STATUS_UNSUPPORTED, "the program starts another program (execve)");
}

CALL(getpid)
{
    return GUEST_PID;
}

CALL(getppid)
{
    return 1;
}

CALL(getuid)
{
    return GUEST_USER;
}

CALL(uname)
{
    static const char names[6][65] = {"Linux", "microflow", "6.6.0", "#1", "riscv64", "(none)"};
    return user_write(p, arg[0], names, sizeof names);
}

CALL(sched_getaffinity)
{
    return arg[1] < 8 ? -EINVAL : user_write(p, arg[2], &(uint64_t){1}, 8) ? -EFAULT : 8;
}

CALL(getcpu)
{
    const uint32_t zero = 0;
    return (arg[0] && user_write(p, arg[0], &zero, 4)) || (arg[1] && user_write(p, arg[1], &zero, 4)) ? -EFAULT : 0;
}

void process_fill_random(struct process *p, unsigned char *data, uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes; done += 8) {
        uint64_t word = random_next(&p->state.random_state);
        memcpy(data + done, &word, min_u64(bytes - done, 8));
    }
}

CALL(getrandom)
{
    unsigned char chunk[PAGE_BYTES];
    uint64_t bytes = min_u64(arg[1], 32 << 20);
    for (uint64_t done = 0, part; done < bytes; done += part) {
        part = min_u64(bytes - done, sizeof chunk);
        process_fill_random(p, chunk, part);
        if (user_write(p, arg[0] + done, chunk, part))
            return -EFAULT;
    }
    return (int64_t)bytes;
}

/* Only the stack's limit can change, and only upwards. */
CALL(prlimit64)
{
    uint32_t resource = (uint32_t)arg[1];
    uint64_t wanted[2] = {0}, limits[2] = {UINT64_MAX, UINT64_MAX};
    if (resource >= RLIM_NLIMITS)
        return -EINVAL;
    if (resource == RLIMIT_STACK)
        limits[0] = p->state.stack_bytes;
    if (resource == RLIMIT_NOFILE)
        limits[0] = limits[1] = DESCRIPTORS;
    if ((arg[2] && user_read(p, arg[2], wanted, sizeof wanted)) ||
        (arg[3] && user_write(p, arg[3], limits, sizeof limits)))
        return -EFAULT;
    uint64_t bytes = page_ceiling(min_u64(wanted[0], STACK_LIMIT_BYTES));
    if (resource == RLIMIT_STACK && bytes > p->state.stack_bytes) {
        EACH_SPACE(space, p) {
            space_protect(space, STACK_TOP - bytes, bytes - p->state.stack_bytes, MAY_READ | MAY_WRITE);
        }
        p->state.stack_bytes = bytes;
    }
    return 0;
}

CALL(getrlimit)
{
    return call_prlimit64(p, (const uint64_t[]){0, arg[0], 0, arg[1]});
}

CALL(setrlimit)
{
    return call_prlimit64(p, (const uint64_t[]){0, arg[0], arg[1], 0});
}

/* A handler is never run: that would change registers that the cores do not expect a call to change. */
static void deliver(struct process *p, int number)
{
    enum { DEFAULT_ACTION, IGNORE };
    uint64_t handler = p->state.actions[number - 1][0];
    bool harmless = number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
    const char *name = sigabbrev_np(number) ? sigabbrev_np(number) : "RT";
    if (handler == IGNORE || (handler == DEFAULT_ACTION && harmless))
        return;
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
