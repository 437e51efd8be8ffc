/* PNG encoding and decoding with the stb libraries (Debian's libstb-dev). */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include "case.h"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
enum { SIDE = 64 };
static unsigned char pixels[SIDE * SIDE * 3];

int main(void)
{
    uint64_t state = 99;
    int size, width, height, channels;
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = i / 3 % SIDE + i / 700 + next_random(&state) % 3;
    roi_begin();
    unsigned char *png = stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, 3, &size);
    unsigned char *back = stbi_load_from_memory(png, size, &width, &height, &channels, 3);
    if (!back || memcmp(back, pixels, sizeof pixels))
        return 1;
    return finish(size);
}
