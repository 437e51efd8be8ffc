#include "compiler/software/program_file.h"

#include "common/alloc.h"
#include <errno.h>

static Elf *open_bytes(unsigned char *data, size_t bytes)
{
    return data ? elf_memory((char *)data, bytes) : NULL;
}

void program_file_open(struct program_file *file)
{
    errno = 0;
    elf_version(EV_CURRENT);
    file->elf = open_bytes(file->image.data, file->image.bytes);
    file->debug_elf = open_bytes(file->image.debug_data, file->image.debug_bytes);
    file->shared_debug_elf = open_bytes(file->image.shared_debug_data, file->image.shared_debug_bytes);
    alloc_check_errno();
}

void program_file_release(struct program_file *file)
{
    elf_end(file->shared_debug_elf);
    elf_end(file->debug_elf);
    elf_end(file->elf);
    elf_release(&file->image);
}
