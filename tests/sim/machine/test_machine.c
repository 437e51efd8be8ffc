#include "common/file.h"
#include "sim/machine/machine.h"
#include "sim/machine/settings.h"
#include "tests/support/check.h"
#include <string.h>

static struct machine preset(const char *name)
{
    struct machine machine;
    struct error err;
    REQUIRE_OK(machine_load(&machine, name, &err) && machine_validate(&machine, &err), &err);
    return machine;
}

TEST(every_preset_gives_every_setting_a_value_in_its_range)
{
    const char *names[] = {"golden-cove", "small", "champsim"};
    for (int i = 0; i < 3; i++) {
        struct machine machine = preset(names[i]), copy;
        memset(&copy, 0, sizeof copy);
        struct error err;
        json_t *settings = machine_to_json(&machine);
        REQUIRE_OK(machine_apply(&copy, settings, &err), &err);
        json_t *again = machine_to_json(&copy);
        CU_ASSERT(json_equal(settings, again));
        json_decref(settings);
        json_decref(again);
    }
    CHECK_EQUAL(preset("golden-cove").core.iq, 194);
    CHECK_EQUAL(preset("small").core.iq, 64);
}

TEST(a_file_starts_from_its_base_and_may_be_saved_on_windows)
{
    const char *path = check_scratch_path("m\xc3\xa1quina one.json");
    const char *text =
        "\xef\xbb\xbf{\"base\": \"small\",\r\n\r\n\"l1d\": {\"size\": \"16KiB\"}, \"core.rob\": 2e2,}\r\n";
    struct error err;
    REQUIRE_OK(file_write(path, text, strlen(text), &err), &err);
    struct machine machine = preset(path);
    CHECK_EQUAL(machine.l1d.size, 16384);
    CHECK_EQUAL(machine.core.rob, 200);
    CHECK_EQUAL(machine.core.iq, 64);
}

TEST(a_bad_setting_is_named_with_its_rule)
{
    struct machine machine = preset("golden-cove");
    struct error err;
    REQUIRE(!machine_set(&machine, "l1d.mshr", "4", &err));
    CHECK_CONTAINS(err.text, "did you mean 'l1d.mshrs'");
    REQUIRE(!machine_set(&machine, "core.rob", "0", &err));
    CHECK_TEXT(err.text, "core.rob must be 1 to 8192, not '0'");
    REQUIRE(!machine_set(&machine, "branch.ras_repair", "all", &err));
    CHECK_CONTAINS(err.text, "none, pointer or full");
    REQUIRE(machine_set(&machine, "l2.size", "1000", &err) && !machine_validate(&machine, &err));
    CHECK_CONTAINS(err.text, "l2.size (1000)");
    REQUIRE(!machine_load(&machine, "goldencove", &err));
    CHECK_CONTAINS(err.text, "champsim, golden-cove, small");
}
