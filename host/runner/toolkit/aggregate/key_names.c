/* Turning the ids in an aggregate's keys into names, which mean the same in every run. */
#include "toolkit/aggregate/aggregate.h"
#include "toolkit/system_names.h"

struct naming {
    struct toolkit *toolkit;
    const struct aggregate *aggregate;
    ph_text text;
};

static void add_frame(struct naming *naming, const char *name)
{
    ph_host *host = naming->toolkit->host;
    if (naming->text.length)
        ph_text_add_char(host, &naming->text, '\n');
    for (; *name; name++)
        ph_text_add_char(host, &naming->text, (char)(*name == '\n' ? '?' : *name));
}

static const char *stack_name(struct naming *naming, ph_stack_id stack)
{
    ph_host *host = naming->toolkit->host;
    uint32_t count = 0;
    const ph_frame_id *frames = host->stack_frames(host, stack, 0, &count);
    for (uint32_t at = 0; at < count; at++)
        add_frame(naming, ph_frame_name(host, frames[at]));
    if (!count || ph_stack_end_is_cut(host->stack_end(host, stack)))
        add_frame(naming, count ? PH_TRUNCATED_NAME : "[unknown]");
    return ph_text_string(host, &naming->text);
}

static const char *thread_name(struct naming *naming, ph_thread_id id)
{
    ph_host *host = naming->toolkit->host;
    const ph_thread *thread = host->thread(host, id);
    /* A thread without a name is called ":TID" already. */
    const char *comm = host->comm_name(host, thread->comm);
    const bool named = naming->toolkit->session->machine->threads.items[thread->id]->named;
    ph_text_printf(host, &naming->text, "%s:%" PRId32, named ? comm : "", thread->tid);
    return ph_text_string(host, &naming->text);
}

static const char *id_name(struct naming *naming, uint32_t kind, uint32_t id)
{
    ph_host *host = naming->toolkit->host;
    naming->text.length = 0;
    switch (kind) {
    case PH_COLUMN_EVENT:
        return ph_event_name(host, id);
    case PH_COLUMN_COMM:
        return host->comm_name(host, id);
    case PH_COLUMN_THREAD:
        return thread_name(naming, id);
    case PH_COLUMN_PROCESS:
        return thread_name(naming, host->thread(host, id)->process);
    case PH_COLUMN_MODULE:
        return ph_module_name(host, id);
    case PH_COLUMN_SYMBOL:
        return ph_symbol_name(host, id);
    default:
        return stack_name(naming, id);
    }
}

static uint64_t named_key(struct naming *naming, const struct key_part *part, uint64_t input)
{
    struct toolkit *toolkit = naming->toolkit;
    if (!is_named_kind(part->kind) || input == PH_NO_VALUE)
        return input;
    input = settled_key(toolkit, input);
    if (is_text_key(input) && (uint32_t)input < toolkit->texts.by_id.count)
        return input;
    if (part->kind == PH_COLUMN_SYSCALL)
        return native_syscall_key(toolkit, (int64_t)input);
    if (part->kind == PH_COLUMN_ERRNO)
        return error_key(toolkit, (int64_t)input);
    if (part->kind == PH_COLUMN_SIGNAL)
        return signal_key(toolkit, (int64_t)input);
    if (part->kind != PH_COLUMN_TEXT && input <= UINT32_MAX)
        return text_key(toolkit, id_name(naming, part->kind, (uint32_t)input));
    toolkit_misuse(toolkit, "gave the column \"%s\" of \"%s\" the input %#" PRIx64 ", which is no %s", part->name,
                   naming->aggregate->name, input, part->kind == PH_COLUMN_TEXT ? "text key" : "id");
    return PH_NO_VALUE;
}

void aggregate_name_keys(struct toolkit *toolkit, struct aggregate *aggregate)
{
    const struct columns *columns = &aggregate->columns;
    struct naming naming = {toolkit, aggregate};
    struct rows named = rows_new(columns);
    for (uint32_t index = 0; index < aggregate->rows.count; index++) {
        const struct row *row = row_at(&aggregate->rows, index);
        uint64_t key[PH_MAX_COLUMNS];
        for (uint32_t part = 0; part < columns->key_count; part++)
            key[part] = named_key(&naming, &columns->keys[part], row->key[part]);
        struct row *into = rows_find(&named, key, columns->key_count);
        into->count = saturating_add(into->count, row->count);
        for (uint32_t at = 0; at < columns->measure_count; at++) {
            struct statistics *statistics = &row_statistics(&aggregate->rows, row)[at];
            statistics_merge(&row_statistics(&named, into)[at], statistics);
            free(statistics->histogram);
            statistics->histogram = NULL;
        }
    }
    ph_text_free(toolkit->host, &naming.text);
    rows_free(&aggregate->rows);
    aggregate->rows = named;
}
