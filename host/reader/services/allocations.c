/* The memory that `resize` gives out. What is left is freed at the end. */
#include "services/services.h"

/* It stands before each piece, and keeps that aligned to 16 bytes. */
struct allocation {
    struct allocation *next;
    struct allocation **link;
    size_t size;
    const struct services *owner;
};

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
        free(old);
        return NULL;
    }
    if (bytes > PTRDIFF_MAX)
        out_of_memory();

    /* Fresh memory is zero without being touched. */
    const size_t kept = old ? old->size : bytes;
    struct allocation *piece = old ? must_resize(old, sizeof *old + bytes, 1) : must_allocate(sizeof *old + bytes, 1);
    if (bytes > kept)
        memset((char *)(piece + 1) + kept, 0, bytes - kept);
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
