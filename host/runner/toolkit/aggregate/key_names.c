/* Turning the ids in an aggregate's keys into names, which mean the same in every run. */
#include "stacks/variables.h"
#include "toolkit/aggregate/aggregate.h"
#include "toolkit/system_names.h"

enum { CACHE_BITS = 10, PAGE_BITS = 12 };

struct known_variable {
    uint64_t generation;
    uint64_t start;
    uint64_t length;
    uint64_t key;
};

struct known_name {
    uint32_t kind;
    uint64_t input;
    const char *name;
};

/* Recent answers, so that most samples need no work on strings. */
struct key_cache {
    /* By the address of a text: its id plus one. The bytes there may have changed since. */
    uint32_t texts[1 << CACHE_BITS];
    /* Each variable is here by its page, and by the address that was asked for. */
    struct known_variable variables[1 << CACHE_BITS];
    struct known_name names[1 << CACHE_BITS];
};

struct naming {
    struct toolkit *toolkit;
    ph_text text;
};

static inline struct key_cache *cache_of(struct toolkit *toolkit)
{
    if (UNLIKELY(!toolkit->key_cache))
        toolkit->key_cache = NEW(struct key_cache);
    return toolkit->key_cache;
}

static inline size_t cache_slot(uint64_t number)
{
    return number * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS);
}

uint64_t key_of_text(ph_host *host, const char *text)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (!text)
        return PH_NO_VALUE;
    /* A buffer has one address for all its texts, which then mostly differ in their first bytes. */
    const uint64_t start = *text ? (uint8_t)text[0] << 8 | (uint8_t)text[1] : 0;
    uint32_t *known = &cache_of(toolkit)->texts[cache_slot((uintptr_t)text ^ start << 32)];
    if (UNLIKELY(!*known || strcmp(text_of_key(toolkit, *known - 1), text) != 0))
        *known = (uint32_t)text_key(toolkit, text) + 1;
    return TEXT_KEY_TAG << 32 | (*known - 1);
}

static uint64_t memory_key(struct toolkit *toolkit, const struct module *module)
{
    if (!module)
        return text_key(toolkit, "[unknown]");
    if (module->file[0] == '[' || module->view.name[0] == '[')
        return text_key(toolkit, module->view.name[0] == '[' ? module->view.name : module->file);
    if (module->kind == MODULE_ANONYMOUS || module->kind == MODULE_PERF_MAP)
        return text_key(toolkit, "[anon]");
    AUTO_FREE char *name = must_format("[%s]", module->view.name);
    return text_key(toolkit, name);
}

uint64_t data_symbol_key(struct toolkit *toolkit, uint64_t address)
{
    struct session *session = toolkit->session;
    if (!session->current) {
        toolkit_misuse(toolkit, "used a data address outside a sample, where it has no process. Keep its name from "
                                "the sample, with ph_key_name (in Rust, Host::key_name)");
        return PH_NO_VALUE;
    }
    const struct thread *thread = session->machine->threads.items[session->current->thread];
    const uint64_t generation = hash_pair(thread->process->space.generation, session->machine->kernel.generation);
    struct known_variable *by_page = &cache_of(toolkit)->variables[cache_slot(generation + (address >> PAGE_BITS))];
    if (by_page->generation == generation && address - by_page->start < by_page->length)
        return by_page->key;
    struct known_variable *known = &toolkit->key_cache->variables[cache_slot(generation + address)];
    if (known->generation == generation && address - known->start < known->length)
        return known->key;
    services_of(toolkit->host)->aspects |= ASPECT_NAMES;
    const struct variable variable = variable_at(session->frames, thread, address);
    const uint64_t key = variable.name ? text_key(toolkit, variable.name) : memory_key(toolkit, variable.module);
    *known = *by_page = (struct known_variable){generation, variable.start, variable.length, key};
    return key;
}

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

static const char *frame_name(struct naming *naming, ph_frame_id id)
{
    ph_host *host = naming->toolkit->host;
    const ph_frame *frame = host->frame(host, id);
    const ph_symbol *symbol = host->symbol(host, host->frame_perf_symbol(host, id));
    if (symbol->id == PH_UNKNOWN)
        ph_text_printf(host, &naming->text, "%s+0x%" PRIx64, ph_module_name(host, frame->module), frame->address);
    else
        ph_text_printf(host, &naming->text, "%s+0x%" PRIx64, symbol->name, frame->address - symbol->start);
    return ph_text_string(host, &naming->text);
}

static const char *line_name(struct naming *naming, ph_frame_id id)
{
    ph_host *host = naming->toolkit->host;
    const ph_source *source = host->frame_source(host, id);
    if (!source->line)
        return ph_frame_name(host, id);
    ph_text_printf(host, &naming->text, "%s:%" PRIu32, source->file, source->line);
    return ph_text_string(host, &naming->text);
}

static const char *cgroup_name(struct naming *naming, uint64_t id)
{
    ph_host *host = naming->toolkit->host;
    const char *path = cgroups_path(&naming->toolkit->session->machine->cgroups, id);
    if (path || !id)
        return path ?: "";
    ph_text_printf(host, &naming->text, "cgroup_%" PRIu64, id);
    return ph_text_string(host, &naming->text);
}

static const char *data_source_name(uint32_t kind, uint64_t input)
{
    static const char *(*const decoders[])(uint64_t) = {ph_data_operation_name, ph_data_level_name, ph_data_hit_name,
                                                        ph_data_snoop_name,     ph_data_tlb_name,   ph_data_lock_name};
    return decoders[kind - PH_COLUMN_DATA_OPERATION](input);
}

static const char *id_name(struct naming *naming, uint32_t kind, uint32_t id)
{
    ph_host *host = naming->toolkit->host;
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
    case PH_COLUMN_FRAME:
        return frame_name(naming, id);
    case PH_COLUMN_LINE:
        return line_name(naming, id);
    default:
        return stack_name(naming, id);
    }
}

static bool is_known_text(const struct toolkit *toolkit, uint64_t input)
{
    return is_text_key(input) && (uint32_t)input < toolkit->texts.by_id.count;
}

/* False for an input that a key of this kind cannot take. */
static bool name_input(struct naming *naming, uint32_t kind, uint64_t input, uint64_t *key)
{
    struct toolkit *toolkit = naming->toolkit;
    naming->text.length = 0;
    input = settled_key(toolkit, input);
    if (is_known_text(toolkit, input)) {
        *key = input;
    } else if (kind == PH_COLUMN_SYSCALL) {
        *key = native_syscall_key(toolkit, (int64_t)input);
    } else if (kind == PH_COLUMN_ERRNO) {
        *key = error_key(toolkit, (int64_t)input);
    } else if (kind == PH_COLUMN_SIGNAL) {
        *key = signal_key(toolkit, (int64_t)input);
    } else if (kind == PH_COLUMN_CGROUP || kind >= PH_COLUMN_DATA_OPERATION) {
        const char *name = kind == PH_COLUMN_CGROUP ? cgroup_name(naming, input) : data_source_name(kind, input);
        *key = *name ? text_key(toolkit, name) : PH_NO_VALUE;
    } else if (kind == PH_COLUMN_DATA_SYMBOL) {
        /* Any other address was named when it was added. */
        *key = text_key(toolkit, "[unknown]");
    } else if (kind != PH_COLUMN_TEXT && input <= UINT32_MAX) {
        *key = text_key(toolkit, id_name(naming, kind, (uint32_t)input));
    } else {
        return false;
    }
    return true;
}

static const char *text_or_blank(const struct toolkit *toolkit, uint64_t key)
{
    return key == PH_NO_VALUE ? "" : text_of_key(toolkit, key);
}

const char *name_of_key(ph_host *host, uint32_t kind, uint64_t input)
{
    struct toolkit *toolkit = toolkit_of(host);
    input = settled_key(toolkit, input);
    if (is_named_kind(kind) && (input == PH_NO_VALUE || is_known_text(toolkit, input)))
        return text_or_blank(toolkit, input);
    if (kind == PH_COLUMN_SYSCALL || kind == PH_COLUMN_DATA_SYMBOL)
        return text_or_blank(toolkit, kind == PH_COLUMN_SYSCALL ? syscall_key(toolkit, (int64_t)input)
                                                                : data_symbol_key(toolkit, input));
    struct known_name *known = &cache_of(toolkit)->names[cache_slot(input ^ (uint64_t)kind << 40)];
    if (known->name && known->kind == kind && known->input == input)
        return known->name;
    struct naming naming = {toolkit};
    uint64_t key = PH_NO_VALUE;
    if (!is_named_kind(kind) || !name_input(&naming, kind, input, &key))
        toolkit_misuse(toolkit, "asked for the name of %#" PRIx64 " as a key of the kind %" PRIu32 ", which has none",
                       input, kind);
    ph_text_free(host, &naming.text);
    /* A thread may yet get another name. */
    if (kind != PH_COLUMN_THREAD && kind != PH_COLUMN_PROCESS)
        *known = (struct known_name){kind, input, text_or_blank(toolkit, key)};
    return text_or_blank(toolkit, key);
}

static uint64_t named_part(struct naming *naming, const struct aggregate *aggregate, const struct row *row, uint32_t at)
{
    const struct key_part *part = &aggregate->columns.keys[at];
    uint64_t key = PH_NO_VALUE;
    if ((row->key[at] != PH_NO_VALUE || row->exact >> at & 1) && !name_input(naming, part->kind, row->key[at], &key))
        toolkit_misuse(naming->toolkit, "gave the column \"%s\" of \"%s\" the input %#" PRIx64 ", which is no %s",
                       part->name, aggregate->name, row->key[at], part->kind == PH_COLUMN_TEXT ? "text key" : "id");
    return key;
}

void aggregate_name_keys(struct toolkit *toolkit, struct aggregate *aggregate)
{
    const struct columns *columns = &aggregate->columns;
    struct naming naming = {toolkit};
    struct rows named = rows_new(columns);
    for (uint32_t index = 0; index < aggregate->rows.count; index++) {
        const struct row *row = row_at(&aggregate->rows, index);
        uint64_t key[PH_MAX_COLUMNS];
        uint64_t exact = row->exact;
        for (uint32_t part = 0; part < columns->key_count; part++) {
            const bool is_named = is_named_kind(columns->keys[part].kind);
            key[part] = is_named ? named_part(&naming, aggregate, row, part) : row->key[part];
            exact &= ~((uint64_t)is_named << part);
        }
        struct row *into = rows_find(&named, key, exact);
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
