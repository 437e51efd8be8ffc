#include "sim/driver/champsim_export.h"
#include "common/compress.h"
#include "sim/driver/setup.h"
#include "sim/driver/workload.h"
#include "sim/source/champsim_encode.h"
#include "sim/source/recorded.h"

enum { BATCH_RECORDS = 1024 };

static bool check_source(const struct source *source, struct error *err)
{
    const char *damage = source->ops->damage(source);
    return !damage || error_damaged(err, "%s", damage);
}

/* A source that ends first has no instructions left to give. */
static void fast_forward_source(struct source *source, const struct run_setup *setup)
{
    struct outcome outcome = {0};
    if (source->ops->skip(source, setup->skip, &outcome) && setup->skip_marker)
        source->ops->skip_to(source, setup->skip_pc, UINT64_MAX, &outcome);
}

static bool write_window(struct source *source, struct window *window, struct compressor *out,
                         struct champsim_export *written, struct error *err)
{
    enum instruction_set set = recording_info(recorded_recording(source))->set;
    struct champsim_record batch[BATCH_RECORDS];
    size_t count = 0;
    struct source_instruction instruction;
    while (window->phase != WINDOW_AFTER && written->instructions < window->plan.instructions &&
           source->ops->next_instruction(source, 1, &instruction)) {
        if (!window_attempt(window, instruction.code->pc, source_position(source)))
            continue;
        if (!written->instructions++)
            written->first = source_position(source) - 1;
        written->branches += instruction.code->control != CONTROL_NONE;
        written->dropped_addresses += champsim_encode(set, &instruction, &batch[count]);
        count = (count + 1) % BATCH_RECORDS;
        if (!count && !compressor_write(out, batch, sizeof batch, err))
            return false;
    }
    return check_source(source, err) && compressor_write(out, batch, count * sizeof *batch, err);
}

/* As in a run, a marker that is never reached is an error. */
static bool check_markers(const struct run_setup *setup, const struct window *window,
                          const struct champsim_export *written, struct error *err)
{
    if (!written->instructions && (setup->skip_marker || setup->start_marker))
        return error_set(err, "the recording ends before the window opens at %s",
                         setup->start_marker ? setup->start_marker : setup->skip_marker);
    if (!written->instructions)
        return error_set(err, "the window has no instructions");
    if (setup->stop_marker && window->phase != WINDOW_AFTER && written->instructions < window->plan.instructions)
        return error_set(err, "the recording ends before the window closes at %s", setup->stop_marker);
    return true;
}

static bool export_plan(const struct run_plan *plan, const char *path, struct champsim_export *written,
                        struct error *err)
{
    struct workload workload;
    if (!workload_open(&workload, plan, NULL, err))
        return false;
    *written = (struct champsim_export){.thread = (uint32_t)plan_count(plan, "thread", 0)};
    struct window window;
    window_init(&window, &plan->setup->window);
    struct compressor *out = compressor_create(path, err);
    if (out)
        fast_forward_source(workload.source, plan->setup);
    bool ok = out && write_window(workload.source, &window, out, written, err) &&
              check_markers(plan->setup, &window, written, err) && workload_verify(plan, err) &&
              compressor_finish(out, err);
    compressor_destroy(out);
    workload_close(&workload);
    return ok;
}

bool champsim_export(const json_t *options, const char *path, struct champsim_export *written, struct error *err)
{
    struct input_cache *cache = input_cache_create();
    struct run_plan *plan = driver_resolve(options, cache, err);
    bool ok = plan && export_plan(plan, path, written, err);
    run_plan_destroy(plan);
    input_cache_destroy(cache);
    return ok;
}
