/* Whether a filter keeps each id, so that a name is compared once. */
#ifndef PERFHOST_FILTER_VERDICTS_H
#define PERFHOST_FILTER_VERDICTS_H

#include "util/memory.h"

enum { UNJUDGED, KEPT, DROPPED };

typedef ARRAY(uint8_t) verdicts;

static inline bool is_judged(const verdicts *known, uint32_t id)
{
    return LIKELY(id < known->count && known->items[id] != UNJUDGED);
}

static inline bool remember(verdicts *known, uint32_t id, bool is_kept)
{
    *ARRAY_REACH(known, id) = is_kept ? KEPT : DROPPED;
    return is_kept;
}

/* `judgement` is evaluated the first time only. */
#define RECALL(known, id, judgement) \
    (is_judged(known, id) ? (known)->items[id] == KEPT : remember(known, id, judgement))

#endif
