#include "symbols/jit/jitdump.h"

#include "symbols/jit/jit_file.h"
#include "symbols/jit/jitdump_provider.h"

/* How much of a recording that is still going on may pass before a jitdump is looked at again. */
enum { POLL_NANOSECONDS = 1000 * 1000 };

struct dump {
    struct provider *provider;
    /* How many of its placements have been mapped. */
    size_t mapped;
    /* UINT64_MAX once the file can no longer grow. */
    uint64_t next_poll;
    const struct jit_records *records;
    /* When it has more to give, or UINT64_MAX. A turn for another time is out of date. */
    uint64_t due;
};

struct turn {
    uint64_t time;
    uint32_t dump;
};

struct jit_feed {
    struct symbolizer *symbolizer;
    struct machine *machine;
    ARRAY(struct dump) dumps;
    struct number_map dump_by_module;
    /* A heap, with the earliest first. */
    ARRAY(struct turn) turns;
};

void jit_settle_covered_code(struct symbolizer *symbolizer, struct machine *machine, const ph_mmap_record *record,
                             struct mapping covered)
{
    const struct thread *thread = machine_thread(machine, record->pid, record->tid);
    struct provider *map = symbolizer_provider(symbolizer, thread->process->perf_map);
    if (!perf_map_is_written(map) && !jitdump_is_written(map))
        machine_restore_code(machine, thread, covered);
}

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
    number_map_free(&feed->dump_by_module);
    free(feed->turns.items);
    free(feed);
}

static void schedule(struct jit_feed *feed, uint32_t dump, uint64_t time)
{
    feed->dumps.items[dump].due = time;
    if (time == UINT64_MAX)
        return;
    size_t at = feed->turns.count;
    (void)ARRAY_PUSH(&feed->turns);
    struct turn *turns = feed->turns.items;
    for (; at > 0 && turns[(at - 1) / 2].time > time; at = (at - 1) / 2)
        turns[at] = turns[(at - 1) / 2];
    turns[at] = (struct turn){time, dump};
}

static struct turn take_turn(struct jit_feed *feed)
{
    struct turn *turns = feed->turns.items;
    const struct turn first = turns[0];
    const struct turn last = turns[--feed->turns.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < feed->turns.count; at = child) {
        child += child + 1 < feed->turns.count && turns[child + 1].time < turns[child].time;
        if (turns[child].time >= last.time)
            break;
        turns[at] = turns[child];
    }
    turns[at] = last;
    return first;
}

void jit_feed_add(struct jit_feed *feed, const struct module *module, int32_t pid)
{
    /* A file tells of one process. Another that maps the same file has inherited it. */
    if (module->kind != MODULE_JITDUMP || pid != module->pid)
        return;
    uint32_t id = number_map_get(&feed->dump_by_module, module->view.id);
    if (id == NO_ID) {
        id = (uint32_t)feed->dumps.count;
        number_map_set(&feed->dump_by_module, module->view.id, id);
        *ARRAY_PUSH(&feed->dumps) = (struct dump){.provider = symbolizer_provider(feed->symbolizer, module)};
    } else if (machine_thread(feed->machine, pid, pid)->process->space.jit_code) {
        return;
    }
    /* A runtime that calls exec announces the file again, and has lost the code that was mapped. */
    feed->dumps.items[id].mapped = 0;
    schedule(feed, id, 0);
}

static void poll_dump(struct dump *dump, uint64_t time)
{
    /* Ask first, so that nothing is written between the last reading and the exit. */
    const bool is_alive = jit_writer_is_alive(dump->provider);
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
    for (; dump->mapped < dump->records->placements.count; dump->mapped++) {
        const struct jit_placement *placement = &dump->records->placements.items[dump->mapped];
        const struct jit_function *function = &dump->records->functions.items[placement->function];
        /* Without a common clock all the code is mapped at once. */
        const uint64_t made = jitdump_time_of(dump->provider, placement);
        if (made > time)
            return MIN(made, dump->next_poll);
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
    while (feed->turns.count && feed->turns.items[0].time <= time) {
        const struct turn turn = take_turn(feed);
        struct dump *dump = &feed->dumps.items[turn.dump];
        if (turn.time == dump->due)
            schedule(feed, turn.dump, advance_dump(feed, dump, time));
    }
    return feed->turns.count ? feed->turns.items[0].time : UINT64_MAX;
}

void jit_feed_keep(struct jit_feed *feed, const bool *module_marks)
{
    uint32_t count = 0;
    feed->turns.count = 0;
    number_map_free(&feed->dump_by_module);
    for (size_t at = 0; at < feed->dumps.count; at++) {
        const struct dump dump = feed->dumps.items[at];
        if (!module_marks[dump.provider->module->view.id])
            continue;
        feed->dumps.items[count] = dump;
        number_map_set(&feed->dump_by_module, dump.provider->module->view.id, count);
        schedule(feed, count++, dump.due);
    }
    feed->dumps.count = count;
}
