/* An ELF file with its separate debug file. The binary cache owns it, and shares it between threads. */
#ifndef PERFHOST_BINARY_BINARY_H
#define PERFHOST_BINARY_BINARY_H

#include "input/format.h"

struct binary;

/* Its size is 0 when the file has none. */
const struct build_id *binary_build_id(const struct binary *binary);
/* Such as EM_X86_64. */
uint16_t binary_machine(const struct binary *binary);
/* Through the program headers. False for an offset that no loaded segment covers. */
bool binary_link_address(const struct binary *binary, uint64_t file_offset, uint64_t *link_address);

/* Hold the lock to use the attachments. */
void binary_lock(struct binary *binary);
void binary_unlock(struct binary *binary);

/* What other parts work out from a binary, kept with it and released just before it. */
struct attachment {
    void *data;
    void (*release)(void *data);
    /* Keeps what later runs can use. It may be NULL. */
    void (*save)(void *data);
};

enum attachment_kind { ATTACHMENT_DEBUG_FRAMES, ATTACHMENT_UNWIND, ATTACHMENT_KINDS };

struct attachment *binary_attachment(struct binary *binary, enum attachment_kind kind);

#endif
