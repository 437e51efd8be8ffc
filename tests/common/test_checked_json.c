#include "common/checked_json.h"
#include "common/file.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

/* The checksum is that of: printf '{"a":"x y","b":[12,true],' | xxhsum -H3 */
static const char sample[] = "{\n  \"a\": \"x y\",\n  \"b\": [\n    12,\n    true\n  ],\n"
                             "  \"checksum\": \"xxh3-4857d8b13ddec5d1\"\n}\n";

static json_t *sample_value(void)
{
    return json_pack("{ss s[ib]}", "a", "x y", "b", 12, true);
}

static const char *store(const char *text, size_t bytes)
{
    const char *path = check_scratch_path("file.json");
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fwrite(text, 1, bytes, file);
    fclose(file);
    return path;
}

static bool reads_as_the_sample(const char *text)
{
    struct error err;
    json_t *read = checked_json_read(store(text, strlen(text)), &err), *wanted = sample_value();
    bool same = json_equal(read, wanted);
    json_decref(read);
    json_decref(wanted);
    return same;
}

TEST(a_checked_file_ends_with_the_checksum_of_its_tokens)
{
    struct error err;
    const char *path = check_scratch_path("file.json");
    json_t *value = sample_value();
    REQUIRE_OK(checked_json_write(path, value, &err), &err);
    char *text = file_read(path, 1000, NULL, &err);
    CHECK_TEXT(text, sample);
    free(text);
    json_decref(value);
}

/* printf '{"a":1,"host":{' | xxhsum -H3 */
TEST(the_checksum_joins_what_depends_on_the_host)
{
    json_t *value = json_pack("{s{} si}", "host", "a", 1);
    char *text = checked_json_format(value);
    CHECK_TEXT(text, "{\n  \"a\": 1,\n  \"host\": {\n    \"checksum\": \"xxh3-a59d0c1b2efe8021\"\n  }\n}\n");
    struct error err;
    json_t *read = checked_json_read(store(text, strlen(text)), &err);
    CU_ASSERT(json_equal(read, value));
    json_decref(read);
    json_decref(value);
    free(text);
}

TEST(line_ends_do_not_matter_and_an_older_file_has_no_checksum)
{
    CU_ASSERT(reads_as_the_sample(
        "{\r\n\t\"a\": \"x y\", \"b\": [12, true],\r\n\"checksum\": \"xxh3-4857d8b13ddec5d1\"}\r\n"));
    CU_ASSERT(reads_as_the_sample("{\"a\": \"x y\", \"b\": [12, true]}"));
}

TEST(every_flipped_bit_and_every_cut_is_damage)
{
    struct error err;
    for (size_t bit = 0; bit < 8 * strlen(sample); bit++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
        REQUIRE(!checked_json_read_text(store(text, strlen(sample)), &err));
        CHECK_EQUAL(err.kind, ERROR_DAMAGED);
    }
    for (size_t bytes = 0; bytes < strlen(sample) - 1; bytes++)
        REQUIRE(!checked_json_read_text(store(sample, bytes), &err));
}
