#include "stacks/window.h"

#include "record/sample.h"
#include "stacks/window_workers.h"

enum {
    /* So few stacks are found sooner than a worker starts. */
    ASKS_BEFORE_OPENING = 32,
    FEWEST_ASKS_BETWEEN_FILLS = 16,
    LEAST_BYTES = 4 << 20,
    BYTES_FOR_A_WORKER = 512 << 10,
    MOST_BYTES = 32 << 20,
    /* Processes share the entries of two tables. That can only keep a sample from being prepared. */
    TABLE_SIZE = 1024,
    /* After so many of its samples in a row that nobody asked about, those of a process and event are left alone. */
    MOST_IGNORED = 32,
    /* A position is a span's number, and in these bits the word of that span. */
    SPAN_BITS = 24,
};

/* What only the reader's thread knows of a job. */
struct ticket {
    /* Where its record starts and ends. */
    uint64_t position;
    uint64_t end;
    /* The position of the latest record before it that changes the mappings of its process. */
    uint64_t change;
    uint64_t time;
    /* NULL when the next job keeps the same block. */
    struct block *block;
    int32_t pid;
    uint16_t kind;
    bool was_asked;
};

struct window {
    struct window_job jobs[WINDOW_JOBS];
    struct ticket tickets[WINDOW_JOBS];
    /* Counts of jobs: those whose memory is free again, those that delivery has passed, and all. */
    size_t retired;
    size_t passed;
    size_t made;
    /* The jobs whose address space is yet to come, by number. */
    size_t held[WINDOW_JOBS];
    size_t held_count;
    struct window_job *ready[WINDOW_JOBS];
    size_t ready_count;

    struct stacks *stacks;
    struct window_workers *workers;
    struct window_feed feed;
    size_t most_bytes;
    size_t asks_until_fill;

    /* The span being looked through, and its next record. That is NULL when the window has yet to find its place. */
    struct span span;
    uint64_t span_number;
    const record_header *next;
    /* By pid: the position of the latest change that was seen. */
    uint64_t changes[TABLE_SIZE];
    /* By kind of sample. */
    uint8_t ignored[TABLE_SIZE];
};

static uint64_t position_in(const struct span *span, uint64_t number, const void *inside)
{
    return number << SPAN_BITS | ((uintptr_t)inside - (uintptr_t)span->begin) / sizeof(record_header);
}

static uint16_t kind_of(int32_t pid, ph_event_id event)
{
    return hash_pair((uint32_t)pid, event) % TABLE_SIZE;
}

/* False if a worker has it, or has had it. */
static bool take_back(struct window_job *job)
{
    return atomic_compare_exchange_strong(&job->state, &(unsigned){JOB_READY}, JOB_IDLE);
}

static unsigned state_of(struct window_job *job)
{
    return atomic_load_explicit(&job->state, memory_order_acquire);
}

static void retire_passed_jobs(struct window *window)
{
    for (; window->retired < window->passed; window->retired++) {
        struct window_job *job = &window->jobs[window->retired % WINDOW_JOBS];
        if (state_of(job) == JOB_READY)
            take_back(job);
        if (state_of(job) == JOB_RUNNING)
            break;
        atomic_store_explicit(&job->state, JOB_IDLE, memory_order_relaxed);
        space_clear(&job->user);
        block_release(window->tickets[window->retired % WINDOW_JOBS].block);
    }
}

static void drop_all_jobs(void *context)
{
    struct window *window = context;
    window_workers_stop(window->workers);
    window->passed = window->made;
    retire_passed_jobs(window);
    window->held_count = 0;
    window->next = NULL;
    memset(window->changes, 0, sizeof window->changes);
}

void window_forget_rules(struct window *window)
{
    drop_all_jobs(window);
    window_workers_forget(window->workers);
}

struct window *window_new(struct stacks *stacks, struct background *background, struct window_feed feed)
{
    const size_t worker_count = background_spare_cpus(background);
    const struct layouts *layouts = order_layouts(feed.order);
    bool has_copies = false;
    for (size_t at = 0; at < layouts->all.count; at++)
        has_copies |= (layouts->all.items[at]->attr.sample_type & PH_FIELD_STACK_USER) != 0;
    if (!worker_count || !has_copies)
        return NULL;
    struct window *window = stacks->window = NEW(struct window);
    window->stacks = stacks;
    window->workers = window_workers_new(stacks, background);
    window->feed = feed;
    window->most_bytes = MIN(LEAST_BYTES + worker_count * BYTES_FOR_A_WORKER, MOST_BYTES);
    window->asks_until_fill = ASKS_BEFORE_OPENING;
    /* Workers read the recording's events. */
    order_before_metadata(feed.order, drop_all_jobs, window);
    return window;
}

void window_free(struct window *window)
{
    if (!window)
        return;
    order_before_metadata(window->feed.order, NULL, NULL);
    window->stacks->window = NULL;
    drop_all_jobs(window);
    window_workers_free(window->workers);
    for (size_t at = 0; at < MIN(window->made, WINDOW_JOBS); at++)
        free(window->jobs[at].words.items);
    free(window);
}

/* Makes a job ready, unless its address space will change before its turn. */
static bool offer(struct window *window, size_t number, uint64_t now, enum unmapped_addresses unmapped)
{
    const struct machine *machine = window->stacks->machine;
    const struct ticket *ticket = &window->tickets[number % WINDOW_JOBS];
    const struct thread *leader = ticket->change < now ? machine_find_thread(machine, ticket->pid) : NULL;
    if (!leader || (leader->process->space.jit_code && ticket->time >= *window->feed.next_jit_time))
        return false;
    struct window_job *job = window->ready[window->ready_count++] = &window->jobs[number % WINDOW_JOBS];
    space_copy(&job->user, &leader->process->space);
    job->context = chain_context_of(&job->user, &machine->kernel, unmapped);
    atomic_store_explicit(&job->state, JOB_READY, memory_order_release);
    return true;
}

static void offer_held_jobs(struct window *window, uint64_t now, enum unmapped_addresses unmapped)
{
    size_t kept = 0;
    for (size_t at = 0; at < window->held_count; at++)
        if (window->held[at] > window->passed && !offer(window, window->held[at], now, unmapped))
            window->held[kept++] = window->held[at];
    window->held_count = kept;
}

/* For a new job. Jobs retire in order, so it can take over the share of the one before it. */
static struct block *share_block(struct window *window)
{
    struct ticket *latest = &window->tickets[(window->made - 1) % WINDOW_JOBS];
    if (window->made == window->retired || latest->block != window->span.block)
        return block_share(window->span.block);
    latest->block = NULL;
    return window->span.block;
}

static void see_sample(struct window *window, const struct layouts *layouts, const record_header *record)
{
    const struct layout *layout = layouts_of_record(layouts, record);
    const uint64_t needed = PH_FIELD_STACK_USER | PH_FIELD_TID;
    if (!layout || (layout->attr.sample_type & needed) != needed || record->size < layout->head_size)
        return;
    const int32_t pid = sample_pid(layout, record);
    const uint16_t kind = kind_of(pid, layout->event);
    if (window->ignored[kind] >= MOST_IGNORED)
        return;
    struct block *block = share_block(window);
    const size_t number = window->made++;
    window->jobs[number % WINDOW_JOBS].record = record;
    window->jobs[number % WINDOW_JOBS].event = layout->event;
    window->tickets[number % WINDOW_JOBS] = (struct ticket){
        .position = position_in(&window->span, window->span_number, record),
        .end = position_in(&window->span, window->span_number, record_after(record)),
        .change = window->changes[(uint32_t)pid % TABLE_SIZE],
        .time = record_time(layouts, record),
        .block = block,
        .pid = pid,
        .kind = kind,
    };
}

/* Each of these records starts with the pid that it is about. A fork goes on with the parent's. */
static void see_other_record(struct window *window, const record_header *record)
{
    struct cursor body = record_body(record, false);
    const uint32_t pid = cursor_u32(&body);
    if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2 ||
        (record->type == RECORD_COMM && record->misc & MISC_COMM_EXEC) ||
        (record->type == RECORD_FORK && cursor_u32(&body) != pid))
        window->changes[pid % TABLE_SIZE] = position_in(&window->span, window->span_number, record);
}

static void look_ahead(struct window *window)
{
    struct order *order = window->feed.order;
    const struct layouts *layouts = order_layouts(order);
    while (window->made - window->retired < WINDOW_JOBS) {
        if (window->next >= window->span.end) {
            if (!order_look_ahead(order, window->feed.span, window->span_number + 1, window->most_bytes, &window->span))
                return;
            window->span_number++;
            window->next = window->span.begin;
        }
        const record_header *record = window->next;
        prefetch_ahead(record, record->size);
        window->next = record_after(record);
        if (record->type == RECORD_SAMPLE)
            see_sample(window, layouts, record);
        else
            see_other_record(window, record);
    }
}

/* Goes on after the record that holds `inside`, if delivery has overtaken the window. */
static void find_place(struct window *window, const void *inside, uint64_t now)
{
    if (window->next && position_in(&window->span, window->span_number, window->next) > now)
        return;
    const uint64_t number = now >> SPAN_BITS;
    if (!window->next || window->span_number != number) {
        window->span = *window->feed.span;
        window->span_number = number;
        window->next = window->span.begin;
    }
    while ((const void *)window->next < inside)
        window->next = record_after(window->next);
}

static __attribute__((noinline)) void fill(struct window *window, const void *inside, uint64_t now,
                                           enum unmapped_addresses unmapped)
{
    window->ready_count = 0;
    offer_held_jobs(window, now, unmapped);
    retire_passed_jobs(window);
    find_place(window, inside, now);
    const size_t first_new = window->made;
    look_ahead(window);
    for (size_t number = first_new; number < window->made; number++)
        if (!offer(window, number, now, unmapped))
            window->held[window->held_count++] = number;
    window_workers_add(window->workers, window->ready, window->ready_count, frames_depth_asked(window->stacks->frames));
    /* Each fill may cost a system call to wake a worker. */
    const size_t ahead = window->held_count ? 0 : window->made - window->passed;
    window->asks_until_fill = MAX(ahead / 4, FEWEST_ASKS_BETWEEN_FILLS);
}

/* Passes the jobs before a position, and returns the one whose record holds it, if there is one. */
static struct window_job *job_at(struct window *window, uint64_t now)
{
    for (; window->passed < window->made; window->passed++) {
        struct ticket *ticket = &window->tickets[window->passed % WINDOW_JOBS];
        if (ticket->position > now)
            break;
        if (now < ticket->end) {
            ticket->was_asked = true;
            window->ignored[ticket->kind] = 0;
            return &window->jobs[window->passed % WINDOW_JOBS];
        }
        window->ignored[ticket->kind] += !ticket->was_asked && window->ignored[ticket->kind] < MOST_IGNORED;
    }
    return NULL;
}

/* What a worker wrote, and the end of a record, would each keep delivery waiting for memory. */
static void prefetch_next_jobs(struct window *window)
{
    enum { SOON = 2, LATER = 4, WORDS_IN_A_LINE = 8 };
    if (window->passed + LATER >= window->made)
        return;
    const struct window_job *later = &window->jobs[(window->passed + LATER) % WINDOW_JOBS];
    __builtin_prefetch(later);
    __builtin_prefetch(&later->found);
    struct window_job *soon = &window->jobs[(window->passed + SOON) % WINDOW_JOBS];
    const struct ticket *ticket = &window->tickets[(window->passed + SOON) % WINDOW_JOBS];
    __builtin_prefetch(soon->record + (ticket->end - ticket->position) - 1);
    for (size_t at = 0; state_of(soon) == JOB_DONE && at < soon->found.chain.count; at += WORDS_IN_A_LINE)
        __builtin_prefetch(soon->found.chain.words + at);
}

const struct hashed_chain *window_take(struct window *window, const ph_sample *sample, struct chain_context context)
{
    /* A sample that waited for a deferred chain is a copy, and delivery has gone on past it. */
    const struct span *span = window->feed.span;
    const uintptr_t inside = (uintptr_t)sample->user_stack;
    if (inside < (uintptr_t)span->begin || inside >= (uintptr_t)span->end)
        return NULL;
    const uint64_t now = position_in(span, order_span_number(window->feed.order), sample->user_stack);
    struct window_job *job = job_at(window, now);
    if (!job)
        window->ignored[kind_of(sample->pid, sample->event)] = 0;
    if (!--window->asks_until_fill)
        fill(window, sample->user_stack, now, context.unmapped);
    prefetch_next_jobs(window);
    if (!job || job->context.user_generation != context.user_generation ||
        !chains_are_alike(&window->stacks->finder, job->event, sample->event))
        return NULL;

    unsigned state = state_of(job);
    if (state == JOB_READY && take_back(job))
        return NULL;
    /* Taking work from further on puts the worker ahead, where it is of use. */
    if (state != JOB_DONE && state != JOB_IDLE) {
        window_workers_help(window->workers);
        state = state_of(job);
    }
    if (state != JOB_DONE)
        return NULL;
    if (job->context.kernel_generation != context.kernel_generation || job->context.unmapped != context.unmapped) {
        job->context = context;
        job->found = hash_chain(job->found.chain, context);
    }
    return &job->found;
}
