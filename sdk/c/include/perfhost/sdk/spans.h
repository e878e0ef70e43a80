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

#include "declare.h"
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

/* For `configure`, in place of that loop: has `ph_status function(State *, const ph_span *, ph_host *)` get each as
 * soon as it is known, so that none piles up. [since 1.2] */
#define PH_ON_UNFINISHED(host, spans, function) \
    ph_spans_api_(host, (spans).api)->set_unfinished_handler(host, (spans).id, PH_CALLBACK_(ph_span, function))

/* A key of several integers. Two differ unless by a chance of about one in 2^64. [since 1.2] */
static inline uint64_t ph_span_key(const uint64_t *parts, size_t count)
{
    uint64_t key = 0;
    for (size_t at = 0; at < count; at++) {
        key = (key ^ parts[at]) + 0x9e3779b97f4a7c15ULL;
        key = (key ^ key >> 32) * 0xd6e8feb86659fd93ULL;
        key = (key ^ key >> 32) * 0xd6e8feb86659fd93ULL;
        key ^= key >> 32;
    }
    return key;
}

/* The same for unsigned integers that are listed, as in PH_SPAN_KEY(dev, sector). */
#define PH_SPAN_KEY(...)                                             \
    __extension__({                                                  \
        const uint64_t ph_parts_[] = {__VA_ARGS__};                  \
        ph_span_key(ph_parts_, sizeof ph_parts_ / sizeof(uint64_t)); \
    })

/* The task that a payload names, for a key by thread, process or name. `comm` may be NULL. [since 1.2] */
static inline ph_task ph_find_task(ph_host *host, int32_t tid, const char *comm)
{
    return *ph_spans_api_(host, NULL)->find_task(host, tid, comm);
}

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
