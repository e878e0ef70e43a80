/* State for each thread, process or CPU, which follows forks and exits whatever the filters say. [since 1.2]
 *
 *   self->depths = ph_locals_new(host, PH_PER_THREAD, 0, sizeof(int));
 *   ++*PH_LOCAL(host, self->depths, int);
 *
 * <perfhost/abi/locals.h> has the flags, and what each function promises. */
#ifndef PERFHOST_SDK_LOCALS_H
#define PERFHOST_SDK_LOCALS_H

#include "spans.h"

/* A handle, to be copied freely. */
typedef struct ph_locals {
    const ph_locals_api *api;
    ph_locals_id id;
} ph_locals;

/* For a handle that is still zero, the host gets to say what is wrong. */
static inline const ph_locals_api *ph_locals_api_(ph_host *host, const ph_locals_api *known)
{
    return __builtin_expect(known != NULL, 1) ? known
                                              : (const ph_locals_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_LOCALS);
}

/* For `configure`. `owner` is a PH_PER_ value, and `flags` are PH_LOCALS_ bits. */
static inline ph_locals ph_locals_new(ph_host *host, uint32_t owner, uint32_t flags, uint32_t size)
{
    const ph_locals_api *api = ph_locals_api_(host, NULL);
    const ph_locals locals = {api, api->create(host, owner, flags, size)};
    return locals;
}

/* A pointer to the `Type` of the current thread, process or CPU. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): Type is a type.
#define PH_LOCAL(host, locals, Type) ((Type *)ph_locals_api_(host, (locals).api)->get(host, (locals).id, sizeof(Type)))

/* As ph_select_task, for a plugin without spans: locals and filters then apply to that task. */
static inline ph_task ph_locals_select_task(ph_host *host, int32_t tid, const char *comm)
{
    return *ph_spans_api_(host, NULL)->select_task(host, tid, comm);
}

/* As ph_is_reported, for a plugin without spans. */
static inline bool ph_locals_is_reported(ph_host *host)
{
    return ph_spans_api_(host, NULL)->is_reported(host);
}

/* For `configure`: has `ph_status function(State *, const ph_ended_local *, ph_host *)` get each local as it ends. */
#define PH_ON_LOCAL_END(host, locals, function) \
    ph_locals_api_(host, (locals).api)->set_end_handler(host, (locals).id, PH_CALLBACK_(ph_ended_local, function))

#endif
