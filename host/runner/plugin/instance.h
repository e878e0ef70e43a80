/* One running plugin: its state, its services and its fate. */
#ifndef PERFHOST_PLUGIN_INSTANCE_H
#define PERFHOST_PLUGIN_INSTANCE_H

#include "system/messages.h"
#include "toolkit/toolkit.h"

enum instance_phase {
    INSTANCE_NEW,
    INSTANCE_CONFIGURING,
    INSTANCE_RUNNING,
    /* It wants no more records, and still gets its `end`. */
    INSTANCE_STOPPED,
    INSTANCE_FAILED,
};

struct probe_request {
    /* As "FILE:FUNCTION". */
    const char *text;
    bool follows_jumps;
};

/* What a plugin asked for in `configure`. The strings belong to the instance. */
struct requests {
    uint64_t needs;
    uint64_t wants;
    /* Each as `perf record -e` spells it. Typed handlers add theirs. */
    string_list events;
    string_list record_arguments;
    ARRAY(struct probe_request) probes;
    const char *itrace;
    bool file_order;
};

/* What the slots for records have in common: they differ only in the type of the record. */
typedef ph_status (*record_callback)(void *state, const void *record, ph_host *host);

struct named_callback {
    record_callback call;
    const char *name;
};

struct instance {
    /* First, so that a service can find its instance. */
    struct services services;
    struct toolkit toolkit;
    const struct settings *settings;
    struct session *session;
    const struct plugin_choice *choice;
    const char *name;
    /* Its own copy, from which unsubscribed slots are removed. */
    ph_script script;
    /* With spans or locals: the slots that get records whatever the filters say, by PH_RECORD_ kind. */
    struct named_callback paired_slots[PH_RECORD_CONTEXT_SWITCH + 1];
    void *state;
    enum instance_phase phase;
    struct requests requests;
    /* NULL until it adds a typed handler. */
    struct handlers *handlers;
    struct output *output;
    /* The message of its last `fail`, or NULL. */
    char *message;
    /* Set by a service that was misused or could not write; it ends the plugin when the callback returns. */
    struct error *fault;
    /* Its reader went away, as `head` does. */
    bool output_closed;
    /* Its result is merged with those of other recordings. */
    bool reads_a_part;
    enum exit_code outcome;
    /* The values of its options that are times, as it gets them. */
    struct strings durations;
    /* Of its present life; and of its first, once it has had another. */
    struct arena arena;
    struct arena first_arena;
};

_Static_assert(offsetof(struct instance, toolkit) == sizeof(struct services),
               "toolkit_of looks right behind the services");

static inline struct instance *instance_of(ph_host *host)
{
    return (struct instance *)host;
}

/* The instance borrows `output`. */
struct instance *instance_new(const struct settings *settings, struct session *session,
                              const struct plugin_choice *choice, struct output *output);
void instance_free(struct instance *instance);
/* Between two intervals: the first destroys the plugin, and the second configures it again with a state of zeros. */
void instance_end_life(struct instance *instance);
void instance_start_life(struct instance *instance);

void instance_set_output(struct instance *instance, struct output *output);
/* Makes a failed write the plugin's fault. */
void instance_check_output(struct instance *instance);

/* It reports the misuse when it returns false. */
bool instance_check_configuring(struct instance *instance, const char *service);

/* The steps of its life, each with the toolkit's share. One that has failed takes no more steps. */
void instance_configure(struct instance *instance);
void instance_begin(struct instance *instance);
void instance_finish(struct instance *instance);
void instance_save(struct instance *instance);
/* `path` names the state in messages. */
void instance_merge(struct instance *instance, const char *path, struct bytes payload, uint32_t version);
/* These may also answer PH_CHECK_FAILED. */
void instance_end(struct instance *instance);
void instance_run(struct instance *instance);
/* In the place of `finish` and `end`, for a plugin that lives on into the next interval. */
void instance_end_interval(struct instance *instance);
/* Reports the error, and ends the plugin. */
void instance_fail(struct instance *instance, struct error *error);
/* Acts on a callback's answer, other than PH_UNSUBSCRIBE. */
void instance_settle(struct instance *instance, ph_status status);

#endif
