/* Many recordings and saved states, merged into one result. */
#ifndef PERFHOST_RUN_FLEET_H
#define PERFHOST_RUN_FLEET_H

#include "run/run.h"
#include "system/messages.h"

enum { MAX_JOBS = 1024 };

/* Reads the recordings, several at once, and merges their states and the saved ones into the configured run `total`.
 * A recording that fails is reported and left out. A plugin that is left with nothing fails. */
enum exit_code fleet_merge(struct run *total, struct binary_cache *binary_cache, const string_list *recordings);

/* The same for the recordings and states of one plugin's --base. */
enum exit_code fleet_merge_base(struct run *total, size_t plugin, struct binary_cache *binary_cache,
                                const string_list *files);

/* One recording, and how to read it. */
struct fleet_member {
    const struct settings *settings;
    const char *path;
    /* Gets a configured run, and does what run_read does. False leaves the recording out. */
    bool (*read)(void *context, struct run *run);
    void *context;
};

/* Reads a recording, and merges it if it gave every plugin a result. A base goes only to the plugins that have one. */
enum exit_code fleet_merge_one(struct run *total, struct binary_cache *binary_cache, const struct fleet_member *member,
                               bool as_base, bool *is_merged);

#endif
