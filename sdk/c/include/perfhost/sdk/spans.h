/* Spans pair a beginning with its end, rightly under filters, losses, exits and execs. [since 1.1]
 *
 *   self->calls = ph_spans_new(host, 0, sizeof(int64_t));
 *   PH_SPAN_BEGIN_WITH(host, self->calls, sample, 0, int64_t, fd);
 *   const ph_span *call = ph_span_end(host, self->calls, sample, 0);
 *
 * <perfhost/abi/spans.h> has the flags, and what each function promises. */
#ifndef PERFHOST_SDK_SPANS_H
#define PERFHOST_SDK_SPANS_H

#include <stdbool.h>

#include "extension.h"

/* A handle, to be copied freely. */
typedef struct ph_spans {
    const ph_spans_api *api;
    ph_spans_id id;
} ph_spans;

/* For a handle that is still zero, the host gets to say what is wrong. */
static inline const ph_spans_api *ph_spans_api_(ph_host *host, const ph_spans_api *known)
{
    return __builtin_expect(known != NULL, 1) ? known
                                              : (const ph_spans_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_SPANS);
}

/* For `configure`. `flags` are PH_SPANS_ bits. */
static inline ph_spans ph_spans_new(ph_host *host, uint32_t flags, uint32_t payload_size)
{
    const ph_spans_api *api = ph_spans_api_(host, NULL);
    const ph_spans spans = {api, api->create(host, flags, payload_size)};
    return spans;
}

/* For spans without a payload. The key is 0 where the thread is all that tells spans apart. */
static inline void ph_span_begin(ph_host *host, ph_spans spans, const ph_sample *sample, uint64_t key)
{
    ph_spans_api_(host, spans.api)->begin(host, spans.id, sample, key, NULL, 0);
}

/* The same with a payload, which is `value` as a `Type`. That must have the size that ph_spans_new was given. */
#define PH_SPAN_BEGIN_WITH(host, spans, sample, key, Type, value)                                           \
    __extension__({                                                                                         \
        const Type ph_payload_ = value;                                                                     \
        ph_spans_api_(host, (spans).api)->begin(host, (spans).id, sample, key, &ph_payload_, sizeof(Type)); \
    })

/* NULL when the filters leave the span out. One without a beginning has the duration PH_NO_VALUE. */
static inline const ph_span *ph_span_end(ph_host *host, ph_spans spans, const ph_sample *sample, uint64_t key)
{
    return ph_spans_api_(host, spans.api)->end(host, spans.id, sample, key);
}

/* The open span, or NULL. */
static inline const ph_span *ph_span_find(ph_host *host, ph_spans spans, const ph_sample *sample, uint64_t key)
{
    return ph_spans_api_(host, spans.api)->find(host, spans.id, sample, key);
}

static inline void ph_span_cancel(ph_host *host, ph_spans spans, const ph_sample *sample, uint64_t key)
{
    ph_spans_api_(host, spans.api)->cancel(host, spans.id, sample, key);
}

/* The next span that got no end, or NULL. */
static inline const ph_span *ph_span_unfinished(ph_host *host, ph_spans spans)
{
    return ph_spans_api_(host, spans.api)->unfinished(host, spans.id);
}

/* For `finish`: a loop in which `span` points to each of those in turn. */
#define PH_EACH_UNFINISHED(host, span, spans) \
    for (const ph_span *span; ((span) = ph_span_unfinished(host, spans));) /* NOLINT(bugprone-macro-parentheses) */

/* For a sample that is about another task, such as a wake-up. `spans` is any of the plugin's. */
static inline ph_task ph_select_task(ph_host *host, ph_spans spans, int32_t tid, const char *comm)
{
    return *ph_spans_api_(host, spans.api)->select_task(host, tid, comm);
}

/* False while the plugin handles a sample that it gets only for pairing. */
static inline bool ph_is_reported(ph_host *host, ph_spans spans)
{
    return ph_spans_api_(host, spans.api)->is_reported(host);
}

#endif
