#include "common/thread.h"
#include <signal.h>

enum { STACK_BYTES = 256 << 10 };

bool thread_start_small(pthread_t *thread, void *(*run)(void *context), void *context, struct error *err)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &all);
    int number = pthread_create(thread, &attributes, run, context);
    pthread_attr_destroy(&attributes);
    return !number || error_system(err, ERROR_IO, number, "cannot start a thread; the host may be out of memory");
}
