/* ELF programs: the Linux and bare-metal loaders, and the software layer. No instruction runs. */
#include "common/alloc.h"
#include "compiler/import/import.h"
#include "sim/linux/process.h"
#include "sim/workload/bare.h"
#include "tests/fuzz/fuzz.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void destroy(struct guest *guest)
{
    if (guest)
        guest->ops->destroy(guest);
}

static void describe_entry(const struct elf_image *image)
{
    struct error err;
    char *log = xformat("Kanata\t0004\nI\t0\t0\t0\nL\t0\t0\t%" PRIx64 ": nop\nR\t0\t0\t0\n", image->entry);
    fuzz_write("log", log, strlen(log));
    json_decref(import_log(&(struct import_options){"log", "run", "program", .width = 1, .thread = -1}, &err));
    free(log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct error err;
    struct elf_image image;
    fuzz_begin();
    fuzz_write("program", data, bytes);
    if (elf_read_traced(&image, "program", false, &err))
        describe_entry(&image);
    elf_release(&image);
    if (!elf_read(&image, "program", &err))
        return 0;
    elf_describe(&image, image.entry);
    struct process_options options = {&image, "program", .output_limit_bytes = UINT64_MAX};
    if (process_check_image(&image, "program", &err))
        destroy(process_create(&options, &err));
    if (bare_check_image(&image, "program", &err))
        destroy(bare_create(&image, &(struct bare_verdict){TRAP_NONE, BARE_DEFAULT_TOHOST, NULL}));
    elf_release(&image);
    return 0;
}
