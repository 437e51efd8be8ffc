#include "runner/record/check.h"
#include "common/file.h"
#include "common/file_copy.h"
#include "runner/record/plan.h"
#include "sim/recording/layout.h"
#include <stdlib.h>
#include <string.h>

bool record_check(const struct record_request *request, struct record_target *target, struct error *err)
{
    struct record_plan plan;
    if (!record_plan_read(&plan, request->options, err) || !record_find_target(request, target, err))
        return false;
    char *recorder = target->set == SET_X86_64 ? record_find_recorder(err) : NULL;
    bool ok = recorder || target->set != SET_X86_64;
    free(recorder);
    return ok;
}

bool record_is_recording(const char *path)
{
    char magic[sizeof RECORDING_MAGIC] = "";
    return file_read_start(path, magic, sizeof magic - 1) && !strcmp(magic, RECORDING_MAGIC);
}
