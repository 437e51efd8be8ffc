/* With -DTIMED, the window of a program in ../cases is gem5's work item. */
#include "markers.h"

void roi_begin(void)
{
    work_begin();
}

void roi_end(void)
{
    work_end();
}
