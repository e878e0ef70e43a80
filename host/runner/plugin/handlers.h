/* The typed handlers of one running plugin. */
#ifndef PERFHOST_PLUGIN_HANDLERS_H
#define PERFHOST_PLUGIN_HANDLERS_H

#include "plugin/instance.h"

extern const ph_trace_api trace_services;

/* Binds the instance's handlers to the recording's formats, before `begin`. `*any` tells whether it has one to call. */
MUST_USE struct error *handlers_bind(struct instance *instance, bool *any);
/* Calls the handlers of the sample's event. It deals with PH_UNSUBSCRIBE, and returns any other answer. */
ph_status handlers_call(struct instance *instance, const ph_sample *sample);
/* `handlers` may be NULL. */
void handlers_free(struct handlers *handlers);

#endif
