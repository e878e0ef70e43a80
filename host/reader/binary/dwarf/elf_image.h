/* Lays out an ELF file in memory that has nothing but named sections. */
#ifndef PERFHOST_BINARY_DWARF_ELF_IMAGE_H
#define PERFHOST_BINARY_DWARF_ELF_IMAGE_H

#include <gelf.h>

struct image_section {
    const char *name;
    size_t size;
    size_t offset;
};

/* Sets each section's offset, and returns the size of the image. */
size_t elf_image_lay_out(struct image_section *sections, size_t count);
/* Writes all but the sections' contents into zeroed memory, for the class, byte order and machine of `like`. */
void elf_image_write_headers(uint8_t *image, const GElf_Ehdr *like, const struct image_section *sections, size_t count);

#endif
