/* HDF5 files that live in memory alone, so that writes are atomic, no lock is taken, and what is read is what was
 * checked. */
#ifndef COMPILER_MFIR_IMAGE_H
#define COMPILER_MFIR_IMAGE_H

#include <hdf5.h>

/* Both are negative on failure, which HDF5's own functions then pass on. */
hid_t image_create(size_t expected_bytes);
hid_t image_open(void *image, size_t bytes);
/* Closes the file and returns its bytes, or null. */
void *image_finish(hid_t file, size_t *bytes);
/* Ends the process unless HDF5 can have `bytes` and its own working memory. Call it after any large allocation. */
void image_require_memory(size_t bytes);

/* Creation properties that leave out the time, which is no part of a result. */
hid_t image_properties(hid_t class);
hbool_t image_set_text(hid_t object, const char *attribute, const char *text);

#endif
