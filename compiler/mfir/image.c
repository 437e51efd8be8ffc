#include "compiler/mfir/image.h"
#include "common/alloc.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* HDF5 probes the name of a file in memory on the disk; this one cannot exist. */
#define MEMORY_NAME "/dev/null/image"

/* Enough for the library's start, a file's metadata and the buffers of one chunk. */
enum { WORKING_BYTES = 4 << 20 };

/* HDF5 may crash when an allocation fails, or take it for a fault of the file. */
void image_require_memory(size_t bytes)
{
    alloc_require(bytes + WORKING_BYTES);
}

static hid_t memory_access(size_t increment_bytes)
{
    errno = 0;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, increment_bytes, 0);
    return access;
}

hid_t image_create(size_t expected_bytes)
{
    image_require_memory(expected_bytes);
    hid_t access = memory_access(expected_bytes + (1 << 19)), creation = image_properties(H5P_FILE_CREATE);
    /* A dataset has few chunks, and the default index node takes 2 KiB. */
    H5Pset_istore_k(creation, 4);
    hid_t file = H5Fcreate(MEMORY_NAME, H5F_ACC_TRUNC, creation, access);
    H5Pclose(creation);
    H5Pclose(access);
    return file;
}

hid_t image_open(void *image, size_t bytes)
{
    image_require_memory(2 * bytes); /* it copies the image twice */
    hid_t access = memory_access(bytes);
    H5Pset_file_image(access, image, bytes);
    hid_t file = H5Fopen(MEMORY_NAME, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file;
}

void *image_finish(hid_t file, size_t *bytes)
{
    ssize_t size = H5Fflush(file, H5F_SCOPE_LOCAL) >= 0 ? H5Fget_file_image(file, NULL, 0) : 0;
    void *image = size > 0 ? xmalloc((size_t)size) : NULL;
    if (image)
        image_require_memory(0);
    if (image && H5Fget_file_image(file, image, (size_t)size) != size) {
        free(image);
        image = NULL;
    }
    if (!image)
        alloc_check_errno();
    H5Fclose(file);
    *bytes = (size_t)size;
    return image;
}

hid_t image_properties(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    H5Pset_obj_track_times(properties, 0);
    return properties;
}

hbool_t image_set_text(hid_t object, const char *attribute, const char *text)
{
    hid_t type = H5Tcopy(H5T_C_S1), space = H5Screate(H5S_SCALAR);
    H5Tset_size(type, strlen(text) + 1);
    hid_t created = H5Acreate2(object, attribute, type, space, H5P_DEFAULT, H5P_DEFAULT);
    hbool_t ok = H5Awrite(created, type, text) >= 0;
    H5Aclose(created);
    H5Sclose(space);
    H5Tclose(type);
    return ok;
}
