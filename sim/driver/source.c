#include "sim/driver/source.h"
#include "common/archive.h"
#include "common/file.h"
#include "sim/driver/workload.h"
#include "sim/source/oracle.h"

bool source_stage_files(const json_t *files, const char *work, struct error *err)
{
    bool ok = file_make_directories(work, err);
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = archive_stage(json_string_value(json_array_get(files, i)), work, ARCHIVE_DEFAULT_LIMIT_BYTES, err);
    return ok;
}

bool source_open(const struct run_plan *plan, const char *directory, struct simulation *simulation, struct error *err)
{
    struct workload workload;
    if (!workload_open(&workload, plan, directory, err))
        return false;
    simulation->source = workload.source;
    simulation->guest = workload.source->guest;
    simulation->staging = workload.staging;
    return true;
}

bool source_verify(const struct run_plan *plan, struct error *err)
{
    return workload_verify(plan, err);
}

bool source_save_checkpoint(const struct run_plan *plan, struct guest *guest, struct error *err)
{
    return workload_save_checkpoint(&(struct workload){plan, &(struct source){&oracle_source_ops, guest}, NULL}, err);
}

void source_close(struct simulation *simulation)
{
    workload_close(&(struct workload){NULL, simulation->source, simulation->staging});
}
