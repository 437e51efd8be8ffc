#include "common/embedded.h"
#include <stdio.h>

int main(void)
{
    printf("microflow %s\n", microflow_version);
    return 0;
}
