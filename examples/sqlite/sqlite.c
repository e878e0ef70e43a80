/* A SQLite database of the samples. They are written as they come, and what they refer to is written at the end. */
#include "field_tables.h"
#include "schema.h"

#define WEIGHT_FIELDS (PH_FIELD_WEIGHT | PH_FIELD_WEIGHT_STRUCT)
#define MEMORY_FIELDS                                                                                   \
    (PH_FIELD_ADDR | PH_FIELD_PHYS_ADDR | WEIGHT_FIELDS | PH_FIELD_DATA_SRC | PH_FIELD_DATA_PAGE_SIZE | \
     PH_FIELD_CODE_PAGE_SIZE)

/* The host's ids that some row refers to. In the database they follow those of earlier recordings. */
typedef struct {
    PH_TABLE(bool) used;
    int64_t first;
} id_set;

struct exporter {
    struct database database;
    struct field_tables field_tables;
    struct inserter *samples;
    struct inserter *memory;
    struct inserter *stack_frames;
    int64_t sample_count;
    bool with_lines;
    int64_t recording;
    int64_t first_event;
    id_set comms, threads, stacks, frames, symbols, modules;
    ph_text scratch;
};

static int64_t refer(ph_host *host, id_set *ids, uint32_t id)
{
    *PH_ROW(host, &ids->used, id) = true;
    return ids->first + id;
}

static void continue_ids(struct exporter *self)
{
    struct database *database = &self->database;
#define NEXT_ID(table) database_ask(database, "SELECT max(id) + 1 FROM " table, NULL)
    self->recording = database_ask(database, "SELECT count(*) + 1 FROM recordings", NULL);
    self->sample_count = database_ask(database, "SELECT max(id) FROM sample_rows", NULL);
    self->first_event = NEXT_ID("events");
    self->comms.first = NEXT_ID("comms");
    self->threads.first = NEXT_ID("threads");
    self->stacks.first = NEXT_ID("stacks");
    self->frames.first = NEXT_ID("frames");
    self->symbols.first = NEXT_ID("symbols");
    self->modules.first = NEXT_ID("modules");
#undef NEXT_ID
}

static ph_status on_begin(struct exporter *self, ph_host *host)
{
    struct database *database = &self->database;
    self->with_lines = !ph_option_flag(host, "no-lines");
    database_open(database, host);
    if (!database_ask(database, "PRAGMA user_version", NULL))
        database_run(database, SCHEMA);
    continue_ids(self);
    self->samples = database_inserter(database, "sample_rows", 10);
    self->memory = database_inserter(database, "sample_memory", 7);
    self->stack_frames = database_inserter(database, "stack_frames", 3);
    return database->status;
}

static void add_memory(struct exporter *self, const ph_sample *sample)
{
    struct database *database = &self->database;
    row_begin(database, self->memory);
    row_number(database, self->sample_count);
    row_number_if(database, sample->fields & PH_FIELD_ADDR, (int64_t)sample->addr);
    row_number_if(database, sample->fields & PH_FIELD_PHYS_ADDR, (int64_t)sample->phys_addr);
    row_number_if(database, sample->fields & WEIGHT_FIELDS, (int64_t)sample->weight);
    row_number_if(database, sample->fields & PH_FIELD_DATA_SRC, (int64_t)sample->data_src);
    row_number_if(database, sample->data_page_size, (int64_t)sample->data_page_size);
    row_number_if(database, sample->code_page_size, (int64_t)sample->code_page_size);
    row_end(database);
}

static ph_status on_sample(struct exporter *self, const ph_sample *sample, ph_host *host)
{
    struct database *database = &self->database;
    row_begin(database, self->samples);
    /* SQLite appends fastest when it picks the id, which counts from 1. */
    self->sample_count++;
    row_text(database, NULL);
    row_number_if(database, sample->fields & PH_FIELD_TIME, (int64_t)sample->time);
    row_number(database, self->first_event + sample->event);
    row_number(database, refer(host, &self->threads, sample->thread));
    row_number(database, refer(host, &self->comms, sample->comm));
    row_number_if(database, sample->cpu >= 0, sample->cpu);
    row_number(database, (int64_t)sample->period);
    row_number(database, refer(host, &self->stacks, host->sample_stack(host, sample)));
    row_number_if(database, sample->fields & PH_FIELD_IP, (int64_t)sample->ip);
    row_number(database, self->recording);
    row_end(database);
    if (sample->fields & MEMORY_FIELDS)
        add_memory(self, sample);
    if (sample->fields & PH_FIELD_RAW)
        field_tables_add(&self->field_tables, database, self->sample_count, sample);
    return database->status;
}

static void fill_comm(struct exporter *self, ph_host *host, uint32_t id)
{
    row_text(&self->database, host->comm_name(host, id));
}

static void fill_thread(struct exporter *self, ph_host *host, uint32_t id)
{
    const ph_thread *thread = host->thread(host, id);
    row_number(&self->database, thread->pid);
    row_number(&self->database, thread->tid);
    row_text(&self->database, host->comm_name(host, thread->comm));
}

static void fill_stack(struct exporter *self, ph_host *host, uint32_t id)
{
    uint32_t depth;
    const ph_frame_id *frames = host->stack_frames(host, id, 0, &depth);
    row_number_if(&self->database, depth, depth ? self->frames.first + frames[0] : 0);
    row_number(&self->database, depth);
    row_text(&self->database, ph_stack_end_name(host->stack_end(host, id)));
}

static void fill_frame(struct exporter *self, ph_host *host, uint32_t id)
{
    const ph_frame *frame = host->frame(host, id);
    const ph_source *source = self->with_lines ? host->frame_source(host, id) : NULL;
    const bool has_source = source && source->file[0];
    row_number(&self->database, refer(host, &self->symbols, host->frame_symbol(host, id)));
    row_number(&self->database, refer(host, &self->modules, frame->module));
    row_number(&self->database, (int64_t)frame->address);
    row_number(&self->database, (frame->flags & PH_FRAME_INLINED) != 0);
    row_text(&self->database, has_source ? source->file : NULL);
    row_number_if(&self->database, has_source, has_source ? source->line : 0);
}

static void fill_symbol(struct exporter *self, ph_host *host, uint32_t id)
{
    const ph_symbol *symbol = host->symbol(host, id);
    const bool has_place = id != PH_UNKNOWN && !(symbol->flags & PH_SYMBOL_INLINED);
    row_text(&self->database, symbol->name);
    row_text(&self->database, symbol->linkage_name);
    row_number(&self->database, refer(host, &self->modules, symbol->module));
    row_number_if(&self->database, has_place, (int64_t)symbol->start);
    row_number_if(&self->database, has_place, (int64_t)symbol->length);
}

static void fill_module(struct exporter *self, ph_host *host, uint32_t id)
{
    const ph_module *module = host->module(host, id);
    self->scratch.length = 0;
    ph_text_add_hex(host, &self->scratch, module->build_id, module->build_id_size);
    row_text(&self->database, module->name);
    row_text(&self->database, module->path);
    row_text(&self->database, module->build_id_size ? ph_text_string(host, &self->scratch) : NULL);
    row_number(&self->database, (module->flags & PH_MODULE_KERNEL) != 0);
}

/* `fill` gives the columns after the id. */
static void write_table(struct exporter *self, ph_host *host, const char *table, unsigned column_count,
                        const id_set *ids, void (*fill)(struct exporter *, ph_host *, uint32_t))
{
    struct inserter *inserter = database_inserter(&self->database, table, column_count);
    for (uint32_t id = 0; id < ids->used.count && self->database.status == PH_CONTINUE; id++) {
        if (!ids->used.rows[id])
            continue;
        row_begin(&self->database, inserter);
        row_number(&self->database, ids->first + id);
        fill(self, host, id);
        row_end(&self->database);
    }
}

static void write_stack_frames(struct exporter *self, ph_host *host)
{
    for (ph_stack_id stack = 0; stack < self->stacks.used.count; stack++) {
        uint32_t count = 0;
        const ph_frame_id *frames = self->stacks.used.rows[stack] ? host->stack_frames(host, stack, 0, &count) : NULL;
        for (uint32_t depth = 0; depth < count; depth++) {
            row_begin(&self->database, self->stack_frames);
            row_number(&self->database, self->stacks.first + stack);
            row_number(&self->database, depth);
            row_number(&self->database, refer(host, &self->frames, frames[depth]));
            row_end(&self->database);
        }
    }
}

static void write_events(struct exporter *self, ph_host *host)
{
    struct database *database = &self->database;
    struct inserter *inserter = database_inserter(database, "events", 3);
    for (ph_event_id event = 0; event < host->event_count(host); event++) {
        const char *field_table = field_tables_name(&self->field_tables, database, event);
        row_begin(database, inserter);
        row_number(database, self->first_event + event);
        row_text(database, ph_event_name(host, event));
        row_text(database, field_table);
        row_end(database);
    }
}

static void write_recording(struct exporter *self, ph_host *host)
{
    const ph_recording *recording = host->recording(host);
    self->scratch.length = 0;
    for (uint32_t at = 0; at < recording->command_count; at++)
        ph_text_printf(host, &self->scratch, "%s%s", at ? " " : "", recording->command[at]);
    const struct {
        const char *key;
        const char *text;
        uint64_t number;
    } facts[] = {
        {"path", recording->path, 0},
        {"hostname", recording->hostname, 0},
        {"os_release", recording->os_release, 0},
        {"arch", recording->arch, 0},
        {"cpu_description", recording->cpu_description, 0},
        {"perf_version", recording->perf_version, 0},
        {"perfhost_version", host->version, 0},
        {"command", ph_text_string(host, &self->scratch), 0},
        {"cpus_online", NULL, recording->cpus_online},
        {"lost_records", NULL, recording->lost_records},
        {"lost_samples", NULL, recording->lost_samples},
    };
    row_begin(&self->database, database_inserter(&self->database, "recordings", 4));
    row_number(&self->database, self->recording);
    row_text(&self->database, recording->path);
    row_text(&self->database, recording->hostname);
    row_text(&self->database, ph_text_string(host, &self->scratch));
    row_end(&self->database);

    struct inserter *inserter = database_inserter(&self->database, "recording", 2);
    for (size_t at = 0; self->recording == 1 && at < sizeof facts / sizeof *facts; at++) {
        row_begin(&self->database, inserter);
        row_text(&self->database, facts[at].key);
        if (facts[at].text)
            row_text(&self->database, facts[at].text);
        else
            row_number(&self->database, (int64_t)facts[at].number);
        row_end(&self->database);
    }
}

/* A table comes after those that refer to it. */
static ph_status on_end(struct exporter *self, ph_host *host)
{
    write_recording(self, host);
    write_events(self, host);
    write_table(self, host, "comms", 2, &self->comms, fill_comm);
    write_table(self, host, "threads", 4, &self->threads, fill_thread);
    write_table(self, host, "stacks", 4, &self->stacks, fill_stack);
    write_stack_frames(self, host);
    write_table(self, host, "frames", 7, &self->frames, fill_frame);
    write_table(self, host, "symbols", 6, &self->symbols, fill_symbol);
    write_table(self, host, "modules", 5, &self->modules, fill_module);
    database_run(&self->database, "COMMIT");
    database_close(&self->database);
    return self->database.status;
}

static void on_destroy(struct exporter *self, ph_host *host)
{
    database_close(&self->database);
}

PH_PLUGIN(struct exporter, .name = "sqlite", .summary = "A SQLite database of samples, stacks and tracepoint fields",
          .flags = PH_PLUGIN_USES_SYMBOLS | PH_PLUGIN_BINARY_OUTPUT | PH_PLUGIN_APPENDS, .wants = PH_FIELD_CALLCHAIN,
          .options = PH_OPTIONS(PH_FLAG("no-lines", "Leave out each frame's file and line")), .begin = on_begin,
          .sample = on_sample, .end = on_end, .destroy = on_destroy);
