/* A reader in somebody else's program, with all that the runner would otherwise own. */
#ifndef PERFHOST_LIBRARY_GUEST_H
#define PERFHOST_LIBRARY_GUEST_H

#include "delivery/reader.h"
#include "services/services.h"

struct guest {
    /* First, so that a service finds the rest. */
    struct services services;
    ph_recording_reader *reader;
    struct read_settings settings;
    struct binary_cache *binary_cache;
    ph_read_error error;
    /* It holds the last answer of ph_recording_gaps. */
    struct arena gap_views;
    /* What is written here is dropped. */
    ph_output output;
    struct arena arena;
};

/* Fills in the services. Those that only a plugin has fail the reader. */
void guest_offer_services(struct guest *guest);
void guest_refuse(ph_host *host, const char *service);
const void *guest_extension(ph_host *host, const char *name);

#endif
