/* The two files of SimPoint: lines of "INTERVAL CLUSTER", and lines of "WEIGHT CLUSTER". */
#include "common/alloc.h"
#include "common/input.h"
#include "common/number.h"
#include "sim/regions/regions.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* SimPoint prints six digits of each weight. */
enum { WEIGHT_RESOLUTION = 1000000 };
/* A program need not end, so the search for its end has a limit, which depends on the regions alone. */
enum { MEASURED_MULTIPLE = 10, MEASURED_INSTRUCTIONS = 100000000 };

struct line {
    double value;
    long long cluster;
    uint64_t number;
};

struct lines {
    const char *path;
    struct line lines[REGIONS_LIMIT];
    size_t count;
};

static const struct line *find_cluster(const struct lines *file, long long cluster)
{
    for (size_t i = 0; i < file->count; i++)
        if (file->lines[i].cluster == cluster)
            return &file->lines[i];
    return NULL;
}

static bool add_line(struct lines *file, char *text, uint64_t number, bool whole, struct error *err)
{
    text[strcspn(text, "#")] = '\0';
    if (!text[strspn(text, " \t")])
        return true;
    char *middle, *end;
    struct line line = {.value = strtod(text, &middle), .number = number};
    line.cluster = strtoll(middle, &end, 10);
    if (middle == text || end == middle || end[strspn(end, " \t")] || !(line.value >= 0 && line.value < 0x1p53) ||
        (whole && line.value != floor(line.value)))
        return error_set(err, "expected %s and a cluster's number", whole ? "an interval's number" : "a weight");
    if (find_cluster(file, line.cluster))
        return error_set(err, "cluster %lld comes twice", line.cluster);
    if (file->count == REGIONS_LIMIT)
        return error_set(err, "there are more regions than the limit of %d", REGIONS_LIMIT);
    file->lines[file->count++] = line;
    return true;
}

/* input_line has taken an LF or a CRLF away, and a CR alone ends a line too. */
static bool add_lines(struct lines *file, char *text, uint64_t *number, bool whole, struct error *err)
{
    while (text)
        if (!add_line(file, strsep(&text, "\r"), ++*number, whole, err))
            return error_wrap(err, "%s:%" PRIu64, file->path, *number);
    return true;
}

static bool read_lines(struct lines *file, bool whole, struct error *err)
{
    struct input *input = input_open(file->path, err);
    if (!input)
        return false;
    bool ok = true;
    size_t length;
    uint64_t number = 0;
    for (char *text; ok && (text = input_line(input, &length));)
        ok = add_lines(file, text, &number, whole, err);
    ok = ok && input_status(input, err) && (file->count || error_set(err, "%s has no regions", file->path));
    input_close(input);
    return ok;
}

static bool check_covered(const struct lines *file, const struct lines *other, struct error *err)
{
    for (size_t i = 0; i < file->count; i++)
        if (!find_cluster(other, file->lines[i].cluster))
            return error_set(err, "%s:%" PRIu64 ": cluster %lld is not in %s", file->path, file->lines[i].number,
                             file->lines[i].cluster, other->path);
    return true;
}

/* The least whole of which every weight is a whole part, as far as its digits tell. It is no count of intervals: that
 * of SimPoint's own weights is a multiple of it, and that of other weights need have nothing to do with it. */
static double find_denominator(const struct lines *weights, double total)
{
    for (int count = 1; count < WEIGHT_RESOLUTION; count++) {
        bool whole = true;
        for (size_t i = 0; whole && i < weights->count; i++) {
            double share = weights->lines[i].value / total;
            whole = fabs(share - round(share * count) / count) <= 1.0 / WEIGHT_RESOLUTION;
        }
        if (whole)
            return count;
    }
    return WEIGHT_RESOLUTION;
}

static int compare_values(const void *a, const void *b)
{
    double first = ((const struct line *)a)->value, second = ((const struct line *)b)->value;
    return (first > second) - (first < second);
}

static json_t *join(struct lines *points, const struct lines *weights, struct error *err)
{
    double total = 0;
    for (size_t i = 0; i < weights->count; i++)
        total += weights->lines[i].value;
    if (total == 0) {
        error_format(err, ERROR_INPUT, 0, "%s: every weight is 0", weights->path);
        return NULL;
    }
    double denominator = find_denominator(weights, total);
    qsort(points->lines, points->count, sizeof *points->lines, compare_values);
    json_t *regions = json_array();
    for (size_t i = 0; i < points->count; i++) {
        json_int_t weight = llround(find_cluster(weights, points->lines[i].cluster)->value / total * denominator);
        if (weight)
            json_array_append_new(
                regions, json_pack("{sI sI}", "interval", (json_int_t)points->lines[i].value, "weight", weight));
    }
    return regions;
}

json_t *regions_read_simpoints(const char *path, struct error *err)
{
    const char *suffix = strrchr(basename(path), '.');
    char *weights_path = xformat("%.*s.weights", (int)(suffix ? (size_t)(suffix - path) : strlen(path)), path);
    struct lines *points = xcalloc(2, sizeof *points), *weights = points + 1;
    points->path = path;
    weights->path = weights_path;
    bool ok = read_lines(points, true, err) && read_lines(weights, false, err) && check_covered(points, weights, err) &&
              check_covered(weights, points, err);
    json_t *regions = ok ? join(points, weights, err) : NULL;
    free(points);
    free(weights_path);
    return regions;
}

json_t *regions_measure_program(const json_t *regions, uint64_t length, struct guest *guest)
{
    json_t *measured = json_deep_copy(regions);
    uint64_t last = (uint64_t)json_get_integer(json_array_get(regions, json_array_size(regions) - 1), "interval", 0);
    uint64_t end = min_u64((last + 1) * length, INT64_MAX / MEASURED_MULTIPLE);
    struct outcome outcome = {0};
    guest_fast_forward(guest, max_u64(MEASURED_MULTIPLE * end, MEASURED_INSTRUCTIONS), &outcome);
    for (size_t i = 0; outcome.status == STATUS_PASSED && i < json_array_size(measured); i++)
        json_object_set_new(json_array_get(measured, i), "program_instructions",
                            json_integer((json_int_t)guest->oracle.retired));
    return measured;
}

void region_set_window(const json_t *region, json_t *options)
{
    int64_t start = json_get_integer(region, "interval", 0) * json_get_integer(options, "instructions", 0);
    int64_t warmup = min_i64(start, json_get_integer(options, "warmup", 0));
    json_object_set_new(options, "skip", json_integer(start - warmup));
    json_object_set_new(options, "warmup", json_integer(warmup));
}
