#include "sim/inorder/cycle.h"

static json_t *address(uint32_t value)
{
    return json_sprintf("0x%x", value);
}

static json_t *port_to_json(const struct port_pins *pins, bool waits, uint32_t word)
{
    json_t *port = json_pack("{sb}", "valid", pins->valid);
    if (!pins->valid)
        return port;
    json_object_update_new(
        port, json_pack("{so sb sb}", "address", address(pins->address), "ready", !waits, "release", pins->release));
    if (pins->write_mask)
        json_object_update_new(
            port, json_pack("{si sI}", "write_mask", pins->write_mask, "write_value", (json_int_t)store_value(pins)));
    else if (!waits)
        json_object_set_new(port, "word", json_integer(word));
    return port;
}

static json_t *retire_to_json(const struct cycle *cycle)
{
    const struct cycle_report *report = &cycle->report;
    json_t *retire = json_pack("{sb}", "valid", report->retire.valid);
    if (!report->retire.valid)
        return retire;
    json_object_set_new(retire, "pc", address(report->retire.pc));
    if (report->retire.trap)
        json_object_set_new(retire, "trap", json_string(trap_name((enum trap)report->retire.trap)));
    if (report->retire.rd)
        json_object_update_new(
            retire, json_pack("{si sI}", "rd", report->retire.rd, "value", (json_int_t)report->retire.value));
    if (cycle->store.write_mask)
        json_object_set_new(retire, "store",
                            json_pack("{so si sI}", "address", address(cycle->store.address), "bytes",
                                      (int)store_bytes(&cycle->store), "value",
                                      (json_int_t)store_value(&cycle->store)));
    return retire;
}

json_t *cycle_to_json(const struct cycle *cycle)
{
    const struct cycle_report *report = &cycle->report;
    json_t *stages = json_object();
    for (enum stage stage = STAGE_IF; stage < STAGE_COUNT; stage++)
        json_object_set_new(stages, stage_name(stage), report->valid[stage] ? address(report->pc[stage]) : json_null());
    json_t *control = json_pack("{sb sb sb sb sb sb sb}", "stall", report->stall, "flush", report->flush, "halt",
                                report->halt, "resolve", report->resolve, "conditional", report->conditional, "taken",
                                report->taken, "mispredict", report->mispredict);
    return json_pack("{sI so so so so so}", "cycle", (json_int_t)cycle->number, "stages", stages, "control", control,
                     "fetch", port_to_json(&report->fetch, cycle->fetch_wait, cycle->fetch_word), "data",
                     port_to_json(&report->data, cycle->data_wait, cycle->data_word), "retire", retire_to_json(cycle));
}
