/* The memory that a plugin takes from the host, which frees what is left. */
#include "plugin/services.h"

/* It stands before each piece of a plugin's memory, and keeps that aligned to 16 bytes. */
struct allocation {
    struct allocation *next;
    struct allocation **link;
    size_t size;
    const struct instance *owner;
};

static void *resize(ph_host *host, void *memory, uint64_t bytes)
{
    struct instance *instance = instance_of(host);
    struct allocation *old = memory ? (struct allocation *)memory - 1 : NULL;
    if (old && old->owner != instance) {
        instance_misuse(instance, "passed resize memory that did not come from it");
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
    *piece = (struct allocation){instance->allocations, &instance->allocations, bytes, instance};
    if (piece->next)
        piece->next->link = &piece->next;
    instance->allocations = piece;
    return piece + 1;
}

void instance_free_allocations(struct instance *instance)
{
    while (instance->allocations)
        resize(&instance->host, instance->allocations + 1, 0);
}

void offer_memory_services(ph_host *host)
{
    host->resize = resize;
}
