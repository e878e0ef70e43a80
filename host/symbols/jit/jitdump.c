#include "symbols/jit/jitdump.h"

#include <errno.h>
#include <signal.h>

#include "symbols/jit/jit_provider.h"

/* How much of a recording that is still going on may pass before a jitdump is looked at again. */
enum { POLL_NANOSECONDS = 1000 * 1000 };

struct dump {
    struct provider *provider;
    /* How many of its placements have been mapped. */
    size_t mapped;
    /* UINT64_MAX once the file can no longer grow. */
    uint64_t next_poll;
    const struct jit_records *records;
};

struct jit_feed {
    struct symbolizer *symbolizer;
    struct machine *machine;
    /* Those that have more to give. */
    ARRAY(struct dump) dumps;
    struct number_map announced;
};

struct jit_feed *jit_feed_new(struct symbolizer *symbolizer, struct machine *machine)
{
    struct jit_feed *feed = NEW(struct jit_feed);
    feed->symbolizer = symbolizer;
    feed->machine = machine;
    return feed;
}

void jit_feed_free(struct jit_feed *feed)
{
    if (!feed)
        return;
    free(feed->dumps.items);
    number_map_free(&feed->announced);
    free(feed);
}

void jit_feed_add(struct jit_feed *feed, const struct module *module, int32_t pid)
{
    /* A file tells of one process. Another that maps the same path has inherited it, or is in another container. */
    if (module->kind != MODULE_JITDUMP || pid != module->pid ||
        number_map_get(&feed->announced, module->view.id) != NO_ID)
        return;
    number_map_set(&feed->announced, module->view.id, 0);
    *ARRAY_PUSH(&feed->dumps) = (struct dump){.provider = symbolizer_provider(feed->symbolizer, module)};
}

static void poll_dump(struct dump *dump, uint64_t time)
{
    /* Ask first, so that nothing is written between the last reading and the exit. Signal 0 sends nothing. */
    const int32_t pid = dump->provider->module->pid;
    const bool is_alive = dump->provider->around->origin.is_stream && pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
    dump->records = jitdump_records(dump->provider);
    const bool may_grow = is_alive && (dump->records->state == JIT_OPEN || dump->records->state == JIT_AWAITS_HEADER);
    dump->next_poll = may_grow && time < UINT64_MAX - POLL_NANOSECONDS ? time + POLL_NANOSECONDS : UINT64_MAX;
    jitdump_pass(dump->provider, dump->next_poll);
}

/* Returns when there is more to do. */
static uint64_t advance_dump(struct jit_feed *feed, struct dump *dump, uint64_t time)
{
    if (time >= dump->next_poll)
        poll_dump(dump, time);
    const struct module *module = dump->provider->module;
    /* Without a common clock all the code is mapped at once, and the latest hides the rest. */
    const uint64_t until = jitdump_is_timed(dump->provider) ? time : UINT64_MAX;
    for (; dump->mapped < dump->records->placements.count; dump->mapped++) {
        const struct jit_placement *placement = &dump->records->placements.items[dump->mapped];
        const struct jit_function *function = &dump->records->functions.items[placement->function];
        if (placement->time > until)
            return MIN(placement->time, dump->next_poll);
        const struct mapping mapping = {.start = placement->address,
                                        .end = placement->address + function->size,
                                        .bias = function->offset - placement->address,
                                        .module = module};
        machine_jit_code(feed->machine, module->pid, mapping);
    }
    return dump->next_poll;
}

uint64_t jit_feed_advance(struct jit_feed *feed, uint64_t time)
{
    uint64_t next = UINT64_MAX;
    size_t kept = 0;
    for (size_t at = 0; at < feed->dumps.count; at++) {
        const uint64_t due = advance_dump(feed, &feed->dumps.items[at], time);
        next = MIN(next, due);
        if (due != UINT64_MAX)
            feed->dumps.items[kept++] = feed->dumps.items[at];
    }
    feed->dumps.count = kept;
    return next;
}
