#include "common/alloc.h"
#include "common/json.h"
#include "sim/machine/settings.h"
#include "tests/support/check.h"
#include <stdlib.h>
#include <string.h>

/* The machine of a run on `small`, as the first release stored it. The file never changes. */
static json_t *first_release(void)
{
    struct error err;
    json_t *stored = json_read_file(SOURCE_DIRECTORY "/tests/sim/machine/first_release_small.json", &err);
    REQUIRE_OK(stored, &err);
    return stored;
}

TEST(every_setting_since_the_first_release_says_what_came_before_it)
{
    json_t *stored = first_release();
    for (const struct setting *setting = machine_settings; setting->key; setting++) {
        bool is_original = json_object_get(stored, setting->key) != NULL;
        CHECK_TEXT(is_original == !setting->before_it_existed ? "" : setting->key, "");
    }
    json_decref(stored);
}

TEST(a_machine_of_the_first_release_is_read_value_for_value)
{
    json_t *stored = first_release(), *value;
    struct machine machine;
    struct error err;
    REQUIRE_OK(machine_read_stored(&machine, stored, &err), &err);
    json_t *again = machine_to_json(&machine);
    const char *key;
    json_object_foreach(stored, key, value)
        CHECK_TEXT(json_equal(value, json_object_get(again, key)) ? "" : key, "");
    CHECK_EQUAL(machine.l2.size, 256 * 1024);
    json_decref(again);
    json_decref(stored);
}

TEST(a_setting_that_the_run_lacks_is_as_before_it_existed_whatever_the_presets_say)
{
    /* A release in which fetch.ftq is new. Its default preset has 24. */
    size_t count = 0;
    while (machine_settings[count].key)
        count++;
    struct setting *later = xcalloc(count + 1, sizeof *later);
    struct error err;
    memcpy(later, machine_settings, count * sizeof *later);
    later[setting_find("fetch.ftq", &err) - machine_settings].before_it_existed = "1";

    json_t *stored = first_release();
    struct machine machine;
    REQUIRE_OK(settings_read_stored(later, &machine, stored, &err), &err);
    CHECK_EQUAL(machine.fetch.ftq, 8);
    json_object_del(stored, "fetch.ftq");
    REQUIRE_OK(settings_read_stored(later, &machine, stored, &err), &err);
    CHECK_EQUAL(machine.fetch.ftq, 1);
    json_decref(stored);
    free(later);
}

static void check_refused(const char *key, json_t *value, enum error_kind kind, const char *words)
{
    json_t *stored = first_release();
    if (value)
        json_object_set_new(stored, key, value);
    else
        json_object_del(stored, key);
    struct machine machine;
    struct error err;
    REQUIRE(!machine_read_stored(&machine, stored, &err));
    CHECK_EQUAL(err.kind, kind);
    CHECK_CONTAINS(err.text, words);
    json_decref(stored);
}

TEST(an_unknown_missing_or_impossible_setting_is_named)
{
    check_refused("l4.size", json_integer(64), ERROR_INPUT, "'l4.size', which this release does not know");
    check_refused("core.rob", NULL, ERROR_DAMAGED, "core.rob is missing");
    check_refused("core.rob", json_integer(0), ERROR_DAMAGED, "core.rob must be 1 to 8192");
    check_refused("ideal.l1d", json_array(), ERROR_DAMAGED, "ideal.l1d must be true or false");
    struct machine machine;
    struct error err;
    REQUIRE(!machine_read_stored(&machine, NULL, &err));
    CHECK_CONTAINS(err.text, "does not record its machine");
}

TEST(a_run_is_simulated_again_on_its_stored_machine)
{
    /* The first release read l1d.size=64K as 64,000 bytes. This run's preset also had another reorder buffer. */
    json_t *stored = first_release(), *changes = json_pack("{ss ss}", "l1d.size", "64K", "l2.size", "256KiB");
    json_object_set_new(stored, "l1d.size", json_integer(64000));
    json_object_set_new(stored, "core.rob", json_integer(100));
    struct machine then, now;
    struct error err;
    REQUIRE_OK(machine_pin_stored(stored, "small", changes, &err), &err);
    CHECK_TEXT(json_get_text(changes, "l1d.size", ""), "64000");
    CHECK_TEXT(json_get_text(changes, "core.rob", ""), "100");
    CHECK_TEXT(json_get_text(changes, "l2.size", ""), "256KiB");
    REQUIRE_OK(machine_read_stored(&then, stored, &err) && machine_load(&now, "small", &err) &&
                   machine_apply(&now, changes, &err),
               &err);
    json_t *wanted = machine_to_json(&then), *found = machine_to_json(&now);
    CU_ASSERT(json_equal(wanted, found));
    json_decref(wanted);
    json_decref(found);
    json_decref(changes);
    json_decref(stored);
}
