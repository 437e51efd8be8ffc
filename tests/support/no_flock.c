/* For LD_PRELOAD: a file system without flock, as Lustre is when it is mounted so. */
#include <errno.h>
#include <sys/file.h>

int flock(int descriptor, int operation)
{
    (void)descriptor, (void)operation;
    errno = ENOSYS;
    return -1;
}
