#include "common/alloc.h"
#include "common/file.h"
#include "common/input.h"
#include "common/number.h"
#include "tests/support/check.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_BYTES = 700000 };
static const char *const compressors[] = {"gzip", "xz -1", "bzip2 -1", "zstd -q"};

/* A file of what `command` prints, given the file `from` as $f. Its exit status is left to the checks on the file. */
static const char *produce(const char *command, const char *from)
{
    const char *path = check_scratch_path("input");
    char *line = xformat("f='%s'; (%s) >'%s' 2>/dev/null; true", from, command, path);
    CHECK_EQUAL(system(line), 0);
    free(line);
    return path;
}

static const char *filter(const char *tool, const char *options, const char *from)
{
    char command[200];
    snprintf(command, sizeof command, "%s %s <$f", tool, options);
    return produce(command, from);
}

static const char *sample(void)
{
    char *text = xmalloc(SAMPLE_BYTES);
    uint64_t seed = 1;
    for (size_t i = 0; i < SAMPLE_BYTES; i++)
        text[i] = (char)('a' + random_next(&seed) % 16);
    struct error err;
    const char *path = check_scratch_path("sample");
    CU_ASSERT(file_write(path, text, SAMPLE_BYTES, &err));
    free(text);
    return path;
}

/* Checks that `path` starts with the bytes of `expected`, and returns how many more it has. `err` then says what is
 * wrong with its end, or is empty. */
static size_t surplus(const char *path, const char *expected, struct error *err)
{
    size_t bytes;
    struct input *input = input_open(path, err);
    REQUIRE_OK(input, err);
    char *wanted = file_read(expected, 1 << 24, &bytes, err), *found = xmalloc(4 * SAMPLE_BYTES);
    REQUIRE_OK(wanted, err);
    CU_ASSERT(bytes > 0);
    CHECK_EQUAL(input_read(input, found, bytes), bytes);
    CU_ASSERT(!memcmp(found, wanted, bytes) && input_status(input, err));
    size_t more = input_read(input, found, SAMPLE_BYTES);
    if (input_status(input, err))
        err->text[0] = '\0';
    input_close(input);
    free(found);
    free(wanted);
    return more;
}

TEST(every_format_is_recognised_by_content_and_may_hold_several_streams)
{
    const char *raw = sample(), *twice = produce("cat $f $f", raw);
    struct error err;
    CHECK_EQUAL(surplus(raw, raw, &err), 0);
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        CHECK_EQUAL(surplus(produce("cat $f $f", filter(compressors[i], "", raw)), twice, &err), 0);
        CHECK_TEXT(err.text, "");
    }
}

TEST(a_cut_file_gives_as_much_as_its_own_tool_recovers_and_then_an_error)
{
    const char *raw = sample();
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        const char *cut = produce("head -c 250000 $f", filter(compressors[i], "", raw));
        struct error err;
        surplus(cut, filter(compressors[i], "-d", cut), &err);
        CHECK_CONTAINS(err.text, "is cut off");
    }
}

TEST(a_wrong_gzip_checksum_is_named)
{
    const char *raw = sample();
    struct error err;
    surplus(produce("gzip <$f | head -c -8; printf 12345678", raw), raw, &err);
    CHECK_CONTAINS(err.text, "bad CRC checksum");
}

TEST(empty_files_and_archives_are_named)
{
    static const char *const cases[][2] = {
        {"true", "is empty"}, {"true | xz", "is empty"}, {"tar czf - $f", "is a tar archive"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        REQUIRE(!input_open(produce(cases[i][0], produce("echo text", "")), &err));
        CHECK_CONTAINS(err.text, cases[i][1]);
    }
}

TEST(lines_lose_their_mark_and_endings)
{
    struct error err;
    size_t length;
    struct input *input = input_open(produce("printf '\\357\\273\\277one\\r\\n\\ntwo\\nlast'", ""), &err);
    REQUIRE_OK(input, &err);
    static const char *const lines[] = {"one", "", "two", "last"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        CHECK_TEXT(input_line(input, &length), lines[i]);
        CHECK_EQUAL(length, strlen(lines[i]));
    }
    CU_ASSERT(!input_line(input, &length) && input_status(input, &err));
    CHECK_EQUAL(input_line_number(input), 4);
    input_close(input);
}

TEST(an_endless_line_is_refused_with_its_number)
{
    struct error err;
    size_t length;
    struct input *input = input_open(produce("echo first; cat $f", sample()), &err);
    REQUIRE_OK(input, &err);
    CU_ASSERT(input_line(input, &length) && !input_line(input, &length) && !input_status(input, &err));
    CHECK_CONTAINS(err.text, ":2: the line is longer");
    input_close(input);
}
