#include "compiler/mfir/self_report.h"
#include "common/alloc.h"
#include "common/text.h"
#include <string.h>

static const struct {
    const char *word;
    enum status status;
} stops[] = {{"cycle-limit", STATUS_CYCLE_LIMIT}, {"instructions", STATUS_REGION}};

static bool is_phrase(const json_t *value)
{
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == 0x7f)
            return false;
    return length && length <= SELF_REPORT_LIMIT_PHRASE_BYTES;
}

static bool check_phrases(const json_t *phrases, struct error *err)
{
    if (phrases && (!json_is_array(phrases) || json_array_size(phrases) > SELF_REPORT_LIMIT_PHRASES))
        return error_set(err, "the trace's cannot_show must be an array of at most %d phrases",
                         SELF_REPORT_LIMIT_PHRASES);
    for (size_t i = 0; i < json_array_size(phrases); i++)
        if (!is_phrase(json_array_get(phrases, i)))
            return error_set(err, "the trace's cannot_show[%zu] must be one line of text, of 1 to %d bytes", i,
                             SELF_REPORT_LIMIT_PHRASE_BYTES);
    return true;
}

static bool check_numbers(const json_t *numbers, const char *name, struct error *err)
{
    if (numbers && !json_is_object(numbers))
        return error_set(err, "the trace's %s must be an object of whole numbers", name);
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)numbers, key, value)
        if (!json_is_integer(value) || json_integer_value(value) < 0)
            return error_set(err, "\"%.60s\" in the trace's %s must be a whole number, and not negative", key, name);
    return true;
}

static bool read_frequency(struct self_report *report, const json_t *given, struct error *err)
{
    report->frequency_mhz = json_number_value(given);
    return !given || (report->frequency_mhz >= 1 && report->frequency_mhz <= 1e6) ||
           error_set(err, "the trace's frequency_mhz must be a number from 1 to 1000000");
}

static bool read_stop(struct self_report *report, const json_t *given, struct error *err)
{
    for (size_t i = 0; json_is_string(given) && i < COUNT_OF(stops); i++)
        if (!strcmp(json_string_value(given), stops[i].word))
            report->stopped = stops[i].status;
    return !given || report->stopped != STATUS_PENDING ||
           error_set(err, "the trace's stopped must be \"cycle-limit\" or \"instructions\"");
}

bool self_report_read(struct self_report *report, const json_t *description, struct error *err)
{
    *report = (struct self_report){.cannot_show = json_object_get(description, "cannot_show"),
                                   .counters = json_object_get(description, "counters"),
                                   .settings = json_object_get(description, "settings")};
    bool ok = check_phrases(report->cannot_show, err) && check_numbers(report->counters, "counters", err) &&
              check_numbers(report->settings, "settings", err) &&
              read_frequency(report, json_object_get(description, "frequency_mhz"), err) &&
              read_stop(report, json_object_get(description, "stopped"), err);
    if (!ok)
        *report = (struct self_report){0};
    return ok;
}

char *self_report_describe_limits(const struct self_report *report)
{
    char *text = json_array_size(report->cannot_show) ? xstrdup("") : NULL;
    for (size_t i = 0; i < json_array_size(report->cannot_show); i++)
        text_append(&text, "%s%s", i ? "; " : "", json_string_value(json_array_get(report->cannot_show, i)));
    return text;
}
