/* Which words of an event's rows are stored, and under what names. */
#include "common/alloc.h"
#include "tracer/domain.h"

/* A value takes its name from the row's own header, which then stays without one. */
static bool add_column(struct trace_table *table, struct trace_field value, struct error *err)
{
    int same = trace_field_find(&table->columns, value.name);
    if (same >= ROW_HEADER)
        return error_set(err, "two parameters are stored as '%s'", value.name);
    if (same >= 0)
        table->columns.field[same].name = NULL;
    if (table->columns.count == TRACE_MAX_FIELDS)
        return error_set(err, "more than the limit of %d columns", TRACE_MAX_FIELDS);
    table->columns.field[table->columns.count++] = value;
    return true;
}

static void begin_table(struct trace_table *table, const char *name, const char *role, const char *cycle_name)
{
    *table = (struct trace_table){.name = name, .role = role, .row_words = ROW_HEADER, .flow_kind = -1};
    table->columns.count = ROW_HEADER;
    table->columns.field[ROW_ID] = (struct trace_field){"id", TRACE_INTEGER, NULL, ROW_ID};
    table->columns.field[ROW_CYCLE] = (struct trace_field){cycle_name, TRACE_CYCLE, NULL, ROW_CYCLE};
    table->columns.field[ROW_FLOW] = (struct trace_field){"flow", TRACE_FLOW, NULL, ROW_FLOW};
    table->columns.field[ROW_RESOURCE] = (struct trace_field){"resource", TRACE_FLOW, NULL, ROW_RESOURCE};
}

static bool lay_out_event(const struct trace_domains *domains, const struct trace_event *event,
                          struct trace_table *table, struct error *err)
{
    begin_table(table, event->name, event->role, trace_column_name(event, "cycle", "cycle"));
    table->flow_kind = event->flow_kind;
    if (!event->written) {
        table->columns.count = 0;
        return true;
    }
    for (int i = 0; i < event->parameters.count; i++) {
        struct trace_field value = event->parameters.field[i];
        value.name = trace_column_name(event, value.name, value.name);
        if (value.name && value.type != TRACE_HANDLE && !add_column(table, value, err))
            return false;
    }
    table->row_words += event->parameters.count;
    if (!event->carries)
        return true;
    const struct trace_fields *kept = &domains->kinds[event->flow_kind].kept;
    for (int i = 0; i < kept->count; i++) {
        struct trace_field value = kept->field[i];
        value.at = table->row_words++;
        if (trace_field_find(&table->columns, value.name) < ROW_HEADER && !add_column(table, value, err))
            return false;
    }
    return true;
}

static void append(struct trace_table *table, const char *name, enum trace_type type, const json_t *words)
{
    table->columns.field[table->columns.count++] = (struct trace_field){name, type, words, table->row_words++};
}

bool trace_tables_lay_out(struct trace_domains *domains, struct error *err)
{
    domains->table_count = domains->event_count + 2;
    domains->tables = xcalloc((size_t)domains->table_count, sizeof *domains->tables);
    for (int i = 0; i < domains->event_count; i++)
        if (!lay_out_event(domains, &domains->events[i], &domains->tables[i], err))
            return error_wrap(err, "%s: event '%s'", domains->events[i].domain, domains->events[i].name);

    struct trace_table *tenancies = &domains->tables[trace_tenancy_table(domains)];
    begin_table(tenancies, "release_shared", "tenancy", "cycle");
    append(tenancies, "position", TRACE_INTEGER, NULL);
    append(tenancies, "start_cycle", TRACE_CYCLE, NULL);

    struct trace_table *dependences = &domains->tables[trace_dependence_table(domains)];
    begin_table(dependences, "depends", "dependence", "cycle");
    append(dependences, "src", TRACE_FLOW, NULL);
    append(dependences, "kind", TRACE_WORD, domains->edge_words);
    append(dependences, "binding", TRACE_INTEGER, NULL);
    return true;
}
