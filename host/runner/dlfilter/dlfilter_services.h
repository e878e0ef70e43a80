/* What a dlfilter is shown of a sample, and what it can ask about it. */
#ifndef PERFHOST_DLFILTER_DLFILTER_SERVICES_H
#define PERFHOST_DLFILTER_DLFILTER_SERVICES_H

#include "dlfilter/dlfilter_abi.h"
#include "session/session.h"

/* The filter passes it back to each service. */
struct dlfilter_context {
    struct session *session;
    /* Copies, since a filter may write to them. */
    ARRAY(char *) arguments;
    /* NULL outside the filter functions. */
    const ph_sample *sample;
    bool doomed;
    struct dlfilter_sample shown;
    /* Each has a size of 0 until it is asked for. */
    struct dlfilter_location ip;
    struct dlfilter_location addr;
    /* For each module, its ELF class plus one; 0 until it is asked for. */
    ARRAY(uint8_t) classes;
};

extern const struct dlfilter_services dlfilter_services;

void dlfilter_context_init(struct dlfilter_context *context, struct session *session, const string_list *arguments);
void dlfilter_context_free(struct dlfilter_context *context);

/* Makes a sample the current one, and fills in `shown`. */
void dlfilter_context_show(struct dlfilter_context *context, const ph_sample *sample, bool doomed);

#endif
