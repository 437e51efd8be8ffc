/* A debug file is looked for beside the program and under /usr/lib/debug. One that .gnu_debuglink names must have the
 * CRC given there, and one found by the build id must have that id. So must the one that .gnu_debugaltlink names.
 *
 * A copy of a program carries its debug file: the program's bytes, a NUL, the debug file's, and a struct trailer. */
#include "common/elf_debug.h"
#include "common/alloc.h"
#include "common/file.h"
#include "common/text.h"
#include <elfutils/libdwelf.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define SYSTEM_FOLDER "/usr/lib/debug"
#define TRAILER_MAGIC "MFDEBUG1" /* the digit is the format's version */

struct trailer {
    uint64_t program_bytes; /* little-endian */
    char magic[8];
};

char *elf_copy(const struct elf_image *image, size_t *bytes)
{
    *bytes = image->bytes + 1 + image->debug_bytes + sizeof(struct trailer);
    if (!image->debug_data || *bytes > ELF_LIMIT_BYTES) {
        *bytes = image->bytes;
        return memcpy(xmalloc(*bytes), image->data, *bytes);
    }
    struct trailer trailer = {.program_bytes = htole64(image->bytes)};
    memcpy(trailer.magic, TRAILER_MAGIC, sizeof trailer.magic);
    char *joined = xmalloc(*bytes);
    memcpy(joined, image->data, image->bytes + 1);
    memcpy(joined + image->bytes + 1, image->debug_data, image->debug_bytes);
    memcpy(joined + *bytes - sizeof trailer, &trailer, sizeof trailer);
    return joined;
}

void elf_debug_split(struct elf_image *image)
{
    struct trailer trailer;
    if (image->bytes < sizeof trailer)
        return;
    size_t end = image->bytes - sizeof trailer;
    memcpy(&trailer, image->data + end, sizeof trailer);
    uint64_t bytes = le64toh(trailer.program_bytes);
    if (memcmp(trailer.magic, TRAILER_MAGIC, sizeof trailer.magic) != 0 || bytes >= end || image->data[bytes])
        return;
    image->bytes = bytes;
    image->debug_bytes = end - bytes - 1;
    image->debug_data = memcpy(xcalloc(image->debug_bytes + 1, 1), image->data + bytes + 1, image->debug_bytes);
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    for (Elf_Scn *section = NULL; !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section));) {
        const char *found = gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (found && !strcmp(found, name))
            return section;
    }
    return NULL;
}

bool elf_has_debug_information(Elf *elf)
{
    GElf_Shdr header;
    return elf_section_named(elf, ".debug_info", &header) || elf_section_named(elf, ".zdebug_info", &header);
}

/* As it is in a path, "ab/cdef"; or null. */
static char *spell_id(const void *id, ssize_t bytes)
{
    char *text = bytes > 1 && bytes <= 64 ? xstrdup("") : NULL;
    for (ssize_t i = 0; text && i < bytes; i++)
        text_append(&text, "%02x%s", ((const unsigned char *)id)[i], i ? "" : "/");
    return text;
}

static char *build_id(Elf *elf)
{
    const void *id = NULL;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &id);
    return spell_id(id, bytes);
}

static bool has_build_id(char *data, size_t bytes, const char *wanted)
{
    Elf *elf = elf_memory(data, bytes);
    char *id = elf ? build_id(elf) : NULL;
    bool same = id && !strcmp(id, wanted);
    free(id);
    elf_end(elf);
    return same;
}

struct search {
    const struct elf_image *image;
    char *data, *path; /* of the first file that matched */
    size_t bytes;
    bool stale;
};

/* Takes `path`. Without `id`, the file must have the CRC. */
static void try_file(struct search *search, char *path, const char *id, uint32_t crc)
{
    struct stat status;
    struct error ignored;
    size_t bytes;
    bool regular = !search->data && !stat(path, &status) && S_ISREG(status.st_mode);
    char *data = regular ? file_read(path, ELF_LIMIT_BYTES, &bytes, &ignored) : NULL;
    if (data && (id ? has_build_id(data, bytes, id) : crc32_z(0, (const Bytef *)data, bytes) == crc)) {
        *search = (struct search){search->image, data, realpath(path, NULL), bytes, search->stale};
    } else {
        search->stale |= data && (bytes != search->image->bytes || memcmp(data, search->image->data, bytes) != 0);
        free(data);
    }
    free(path);
}

static void try_id(struct search *search, const char *directory, const char *id)
{
    try_file(search, xformat("%s/.build-id/%s.debug", directory, id), id, 0);
    try_file(search, xformat(SYSTEM_FOLDER "/.build-id/%s.debug", id), id, 0);
}

/* The section holds a path, a NUL and a build id. */
static void find_shared(struct elf_image *image, Elf *elf, const char *path)
{
    GElf_Shdr header;
    Elf_Data *link = elf_getdata(elf_section_named(elf, ".gnu_debugaltlink", &header), NULL);
    const char *name = link ? link->d_buf : NULL, *end = name ? memchr(name, '\0', link->d_size) : NULL;
    char *id = end ? spell_id(end + 1, name + link->d_size - end - 1) : NULL;
    if (!id)
        return;
    struct search search = {.image = image};
    char *directory = path_directory(path);
    try_file(&search, path_join(directory, name), id, 0);
    try_id(&search, directory, id);
    image->shared_debug_data = (unsigned char *)search.data;
    image->shared_debug_bytes = search.bytes;
    free(search.path);
    free(directory);
    free(id);
}

/* Gives the file's real path, or null. */
static char *find_separate(struct elf_image *image, Elf *elf, const char *path)
{
    struct search search = {.image = image};
    char *directory = path_directory(path), *id = build_id(elf);
    GElf_Word crc;
    const char *name = dwelf_elf_gnu_debuglink(elf, &crc);
    if (name && !strchr(name, '/')) {
        try_file(&search, xformat("%s/%s", directory, name), NULL, crc);
        try_file(&search, xformat("%s/.debug/%s", directory, name), NULL, crc);
        try_file(&search, xformat(SYSTEM_FOLDER "%s/%s", directory, name), NULL, crc);
    }
    if (id)
        try_id(&search, directory, id);
    image->debug_data = (unsigned char *)search.data;
    image->debug_bytes = search.bytes;
    image->stale_debug_file = search.stale;
    free(id);
    free(directory);
    return search.path;
}

void elf_debug_find(struct elf_image *image, Elf *elf, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        return;
    char *separate = image->debug_data || elf_has_debug_information(elf) ? NULL : find_separate(image, elf, real);
    Elf *debug = image->debug_data ? elf_memory((char *)image->debug_data, image->debug_bytes) : NULL;
    find_shared(image, debug ? debug : elf, separate ? separate : real);
    elf_end(debug);
    free(separate);
    free(real);
}
