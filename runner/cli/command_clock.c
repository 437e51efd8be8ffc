#include "runner/cli/print.h"
#include "sim/netlist/bundle.h"
#include "sim/netlist/certificate.h"
#include <string.h>

static const struct option_spec clock_options[] = {
    {"core", .type = OPTION_TEXT, .placeholder = "CORE", .group = "Machine", .help = "single, baseline or advanced"},
    INORDER_MACHINE_OPTIONS,
    {"fidelity", .type = OPTION_TEXT, .placeholder = "NAME", .help = "no effect: one certificate serves both"},
    {"period", .type = OPTION_TEXT, .placeholder = "auto|TICKS", .group = "Checks",
     .help = "judge this period: below the safe one, the status is timing-violation"},
    {"export", .type = OPTION_PATH, .placeholder = "DIRECTORY",
     .help = "also write Verilog, a testbench, and Liberty files and constraints for OpenSTA"},
    {0},
};

static bool print_certificate(struct invocation *call, json_t *certificate)
{
    cli_print_json(certificate);
    if (strcmp(json_get_text(certificate, "status", ""), "safe-under-contracts") != 0)
        call->exit_status = EXIT_NOT_PASSED;
    json_decref(certificate);
    return true;
}

static bool run_clock(struct invocation *call, struct error *err)
{
    const char *core = json_get_text(call->options, "core", NULL),
               *directory = json_get_text(call->options, "export", NULL);
    if (!core)
        return error_set(err, "--core is needed: single, baseline or advanced");
    if (!strcmp(core, "ooo")) {
        if (json_object_size(call->given) > 1)
            return error_set(err, "--core ooo has no netlist, so no other option applies to it");
        return print_certificate(call, certificate_without_netlist(core));
    }
    struct inorder_config config;
    if (!inorder_config_choose(&config, call->options, err))
        return false;
    json_t *certificate = certificate_create(&config);
    if (config.period_ticks == PERIOD_AUTO)
        config.period_ticks = certificate_safe_period(certificate);
    else
        certificate_judge_period(certificate, config.period_ticks);
    if (directory && !bundle_write(&config, directory, err)) {
        json_decref(certificate);
        return false;
    }
    return print_certificate(call, certificate);
}

const struct command clock_command = {
    .name = "clock",
    .operands = "",
    .summary = "certify an in-order core's clock period",
    .details = "Analyses the timing of the netlist that sim --fidelity reference runs, and prints the certificate as "
               "JSON. The exit status is 1 unless its status is safe-under-contracts.",
    .example = "microflow clock --core advanced --predictor two-bit --predictor-entries 64\n"
               "microflow clock --core baseline --export baseline-netlist",
    .options = OPTION_TABLES(clock_options),
    .run = run_clock,
};
