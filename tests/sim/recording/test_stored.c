/* tests/stored/recording-v1 never changes. The positions are those that tests/guests/x86/stored.S counts. */
#include "common/program_map.h"
#include "sim/recording/recording.h"
#include "tests/support/check.h"
#include <stdlib.h>

static void copy_allocation(void *context, const struct recorded_allocation *allocation)
{
    struct recorded_allocation *only = context;
    CHECK_EQUAL(only->bytes, 0);
    *only = *allocation;
}

static uint64_t find_function(struct recording *recording, const char *name)
{
    struct error err;
    size_t bytes = 0;
    uint64_t address = 0;
    const void *stored = recording_map(recording, &bytes, &err);
    struct program_map *map = stored ? program_map_parse(stored, bytes, "the map", &err) : NULL;
    REQUIRE_OK(map && program_map_find_function(map, name, &address, &err), &err);
    program_map_destroy(map);
    return address;
}

TEST(a_recording_of_version_1_gives_all_that_its_program_did)
{
    struct error err;
    struct recording *recording = recording_open(SOURCE_DIRECTORY "/tests/stored/recording-v1", &err);
    REQUIRE_OK(recording, &err);
    CHECK_EQUAL(recording_info(recording)->set, SET_X86_64);
    CHECK_EQUAL(recording_thread(recording, 1)->instructions, 413);

    struct recorded_allocation block = {0};
    REQUIRE_OK(recording_allocations(recording, 1, (struct recorded_range){0, 413}, copy_allocation, &block, &err),
               &err);
    CHECK_EQUAL(block.bytes, 800);
    CHECK_EQUAL(block.first, 2);
    CHECK_EQUAL(block.last, 409);

    struct recording_cursor *cursor = recording_cursor_create(recording, 1);
    struct recorded_step step;
    for (uint64_t word = 0; word < 100; word++) {
        REQUIRE(recording_cursor_seek(cursor, 7 + 4 * word) && recording_cursor_next(cursor, &step));
        CHECK_EQUAL(step.addresses[0], block.address + 8 * word);
    }
    recording_cursor_destroy(cursor);

    uint64_t *calls;
    size_t count, omitted;
    REQUIRE_OK(recording_calls(recording, 1, 200, &calls, &count, &omitted, &err), &err);
    CHECK_EQUAL(count + omitted, 1);
    CHECK_EQUAL(calls[0], find_function(recording, "_start") + 5 + 5 + 3 + 5);
    free(calls);
    recording_close(recording);
}
