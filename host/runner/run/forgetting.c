#include "run/forgetting.h"

#include "delivery/forgetting.h"
#include "plugin/toolkit_parts.h"
#include "run/recorded_files.h"

/* A few megabytes. Less is not worth the caches that go with it. */
enum { LEAST_GROWTH = 1 << 15 };

struct forgetting forgetting_new(void)
{
    return (struct forgetting){LEAST_GROWTH, *(getenv("PERFHOST_FORGET_ALWAYS") ?: "")};
}

static size_t weight_of(const struct run *run)
{
    size_t weight = reader_weight(run->reader);
    EACH_INSTANCE(instance, run)
        weight += strings_in_use(&instance->toolkit.texts);
    return weight;
}

bool forgetting_is_due(const struct forgetting *forgetting, const struct run *run)
{
    return (forgetting->is_always_due || weight_of(run) >= forgetting->next_weight) && reader_can_forget(run->reader);
}

void run_forget(struct run *run, struct forgetting *forgetting)
{
    spare_recorded_code(run->session);
    if (run->before_forgetting)
        run->before_forgetting(run->forgetting_context, run->session);
    struct number_map kept = {0};
    EACH_INSTANCE(instance, run)
        toolkit_list_kept(&instance->toolkit, &kept);
    reader_forget(run->reader, &kept);
    EACH_INSTANCE(instance, run)
        toolkit_forget(&instance->toolkit, &kept);
    number_map_free(&kept);
    /* Its cost follows what stays, so it waits for growth in proportion to that. */
    const size_t weight = weight_of(run);
    forgetting->next_weight = weight + MAX(weight / 2, LEAST_GROWTH);
}
