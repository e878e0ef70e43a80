/* The memory that `resize` gives out. What is left is freed at the end. */
#include <sys/mman.h>

#include "services/services.h"

/* It stands before each piece, and keeps that aligned to 16 bytes. */
struct allocation {
    struct allocation *next;
    struct allocation **link;
    size_t size;
    const struct services *owner;
};

/* A piece that grows this large has pages of its own. They are zero without being touched, so room that a table has
 * reserved and not used costs nothing. */
static bool is_mapped(size_t bytes)
{
    return bytes >= 256 << 10;
}

static void release(struct allocation *piece)
{
    if (piece && is_mapped(piece->size))
        munmap(piece, sizeof *piece + piece->size);
    else
        free(piece);
}

static struct allocation *mapped(void *memory)
{
    if (memory == MAP_FAILED)
        out_of_memory();
    return memory;
}

/* What it gains is zero. */
static struct allocation *resized(struct allocation *old, size_t bytes)
{
    const size_t size = sizeof *old + bytes;
    const size_t kept = old ? MIN(old->size, bytes) : 0;
    if (old && is_mapped(old->size) && bytes >= old->size)
        return mapped(mremap(old, sizeof *old + old->size, size, MREMAP_MAYMOVE));
    struct allocation *piece =
        is_mapped(bytes) ? mapped(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
                         : must_allocate(size, 1);
    if (old)
        memcpy(piece + 1, old + 1, kept);
    release(old);
    return piece;
}

void *allocation_resize(ph_host *host, void *memory, uint64_t bytes)
{
    struct services *services = services_of(host);
    struct allocation *old = memory ? (struct allocation *)memory - 1 : NULL;
    if (old && old->owner != services) {
        host_misuse(host, "passed resize memory that did not come from it");
        old = NULL;
    }
    if (old && (*old->link = old->next))
        old->next->link = old->link;
    if (!bytes) {
        release(old);
        return NULL;
    }
    if (bytes > PTRDIFF_MAX)
        out_of_memory();

    struct allocation *piece = resized(old, bytes);
    *piece = (struct allocation){services->allocations, &services->allocations, bytes, services};
    if (piece->next)
        piece->next->link = &piece->next;
    services->allocations = piece;
    return piece + 1;
}

void allocations_free(struct services *services)
{
    while (services->allocations)
        allocation_resize(&services->host, services->allocations + 1, 0);
}
