#include "scaffold/test_recording/story.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "scaffold/test_recording/payload.h"

enum { MICROSECOND = 1000, FIRST_EVENT = 1, WORD = sizeof(uint64_t) };

static const uint64_t program_start = 0x400000, program_size = 1 << 30;
static const uint64_t kernel_start = 0xffffffff81000000, kernel_size = 1 << 26;
static const uint64_t first_mapping_start = 0x7f0000000000, mapping_spacing = 1ULL << 32, usual_mapping_size = 1 << 20;

/* Where a record comes from. */
struct origin {
    int32_t pid;
    int32_t tid;
    uint32_t cpu;
    uint64_t event;
};

/* Each of a pid and a tid takes the other's value. */
static struct origin task_of(const struct entry *entry, const char *pid_key, const char *tid_key, int32_t otherwise)
{
    const uint64_t pid = entry_number(entry, pid_key, entry_number(entry, tid_key, (uint64_t)otherwise));
    return (struct origin){(int32_t)pid, (int32_t)entry_number(entry, tid_key, pid),
                           (uint32_t)entry_number(entry, "cpu", 0), FIRST_EVENT};
}

static struct error *add_record(struct story *story, uint32_t type, uint16_t misc, const byte_buffer *body)
{
    const size_t size = sizeof(struct perf_event_header) + body->count;
    if (size > UINT16_MAX)
        return error_failed("a record of the test has %zu bytes, and perf's limit is 65535.", size);
    PUT(&story->records, struct perf_event_header, {type, misc, (uint16_t)size});
    put_buffer(&story->records, body);
    return NULL;
}

/* A record that is no sample ends with its origin. */
static struct error *add_side_band(struct story *story, uint32_t type, uint16_t misc, byte_buffer *body,
                                   struct origin origin)
{
    put_padding(body, WORD);
    PUT(body, int32_t, origin.pid, origin.tid);
    PUT(body, uint64_t, story->time);
    PUT(body, uint32_t, origin.cpu, 0);
    PUT(body, uint64_t, origin.event);
    return add_record(story, type, misc, body);
}

static struct error *add_mmap(struct story *story, uint16_t misc, int32_t pid, uint64_t start, uint64_t size,
                              uint64_t offset, const char *path)
{
    AUTO_BUFFER byte_buffer body = {0};
    PUT(&body, int32_t, pid, pid);
    PUT(&body, uint64_t, start, size, offset);
    put_string(&body, path);
    return add_side_band(story, PERF_RECORD_MMAP, misc, &body, (struct origin){pid, pid, 0, FIRST_EVENT});
}

static void unmap(struct story *story, int32_t pid, uint64_t start, uint64_t end)
{
    size_t kept = 0;
    for (size_t at = 0; at < story->mappings.count; at++) {
        const struct story_mapping mapping = story->mappings.items[at];
        if (mapping.pid != pid || mapping.end <= start || mapping.start >= end)
            story->mappings.items[kept++] = mapping;
    }
    story->mappings.count = kept;
}

static struct error *add_comm(struct story *story, const struct entry *entry, struct origin origin)
{
    const bool is_exec = entry->kind == ENTRY_EXEC;
    if (is_exec) {
        unmap(story, origin.pid, 0, UINT64_MAX);
        story->last_program_mapping.holds = false;
    }
    AUTO_BUFFER byte_buffer body = {0};
    PUT(&body, int32_t, origin.pid, origin.tid);
    put_string(&body, entry_text(entry, "name", ""));
    const uint16_t misc = PERF_RECORD_MISC_USER | (is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
    return add_side_band(story, PERF_RECORD_COMM, misc, &body, origin);
}

static void inherit_mappings(struct story *story, int32_t child, int32_t parent)
{
    unmap(story, child, 0, UINT64_MAX);
    for (size_t at = 0, count = story->mappings.count; at < count; at++) {
        struct story_mapping mapping = story->mappings.items[at];
        if (mapping.pid != parent)
            continue;
        mapping.pid = child;
        *ARRAY_PUSH(&story->mappings) = mapping;
    }
}

static struct error *add_task(struct story *story, const struct entry *entry, struct origin origin)
{
    const int32_t parent = (int32_t)entry_number(entry, "parent", (uint64_t)origin.pid);
    if (parent != origin.pid)
        inherit_mappings(story, origin.pid, parent);
    story->last_program_mapping.holds = false;
    AUTO_BUFFER byte_buffer body = {0};
    PUT(&body, int32_t, origin.pid, parent, origin.tid, parent);
    PUT(&body, uint64_t, story->time);
    const uint32_t type = entry->kind == ENTRY_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT;
    return add_side_band(story, type, PERF_RECORD_MISC_USER, &body, origin);
}

static struct error *add_library(struct story *story, const char *path, const char *functions)
{
    if (*path != '/' || strstr(path, "/.") || strstr(path, "//") || strcmp(path, PROGRAM_PATH) == 0 ||
        strcmp(path, KERNEL_PATH) == 0 || strcmp(path, RECORDING_PATH) == 0)
        return error_failed("the mapping '%s' has functions, so it needs a plain absolute path of its own.\n"
                            "Name it like /lib/libc.so.6.",
                            path);
    struct image *library = ARRAY_REACH(&story->libraries, strings_intern(&story->library_paths, path));
    AUTO_FREE char *names = must_copy(functions);
    for (char *rest = names, *name; (name = strsep(&rest, ";"));)
        if (*name)
            image_function(library, name);
    return NULL;
}

static struct error *add_mapping(struct story *story, const struct entry *entry, int32_t pid)
{
    const char *path = entry_text(entry, "path", "//anon");
    const uint64_t start = entry_number(entry, "start", first_mapping_start + story->mappings_placed * mapping_spacing);
    const uint64_t size = entry_number(entry, "size", usual_mapping_size), end = saturating_add(start, size);
    const uint64_t offset = entry_number(entry, "offset", 0);
    story->mappings_placed += !entry_has(entry, "start");
    if (start < program_start + program_size && end > program_start)
        return error_failed("the mapping '%s' overlaps the test's program, which lies from %#" PRIx64 " to %#" PRIx64
                            ".\nGive it another start, or none.",
                            path, program_start, program_start + program_size);
    if (entry_has(entry, "functions"))
        TRY(add_library(story, path, entry_text(entry, "functions", "")));
    unmap(story, pid, start, end);
    const uint32_t library = strings_find(&story->library_paths, path);
    const bool is_data = entry_number(entry, "data", 0);
    if (library != NO_ID && !is_data) {
        if (offset || size < image_end(&story->libraries.items[library]))
            return error_failed("the mapping '%s' leaves out some of its functions.\nGive it no offset, and more room.",
                                path);
        *ARRAY_PUSH(&story->mappings) = (struct story_mapping){pid, library, start, end};
    }
    const uint16_t misc = PERF_RECORD_MISC_USER | (is_data ? PERF_RECORD_MISC_MMAP_DATA : 0);
    return add_mmap(story, misc, pid, start, size, offset, path);
}

static struct error *add_switch_record(struct story *story, uint16_t misc, struct origin own, struct origin other)
{
    AUTO_BUFFER byte_buffer body = {0};
    PUT(&body, int32_t, other.pid, other.tid);
    return add_side_band(story, PERF_RECORD_SWITCH_CPU_WIDE, misc, &body, own);
}

/* The kernel writes one record for each of the two threads. */
static struct error *add_switch(struct story *story, const struct entry *entry)
{
    const struct origin leaving = task_of(entry, "pid", "tid", 0), coming = task_of(entry, "next_pid", "next_tid", 0);
    const uint16_t preempted = entry_number(entry, "preempted", 0) ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0;
    story->has_switches = true;
    TRY(add_switch_record(story, PERF_RECORD_MISC_SWITCH_OUT | preempted, leaving, coming));
    return add_switch_record(story, 0, coming, leaving);
}

static struct error *add_loss(struct story *story, const struct entry *entry)
{
    const char *name = entry_text(entry, "event", story->event_names.by_id.items[0]);
    const uint32_t event = strings_find(&story->event_names, name);
    if (event == NO_ID)
        return error_failed("a loss names the event %s, of which the test has no sample.\nAdd one.", name);
    struct origin origin = task_of(entry, "pid", "tid", 0);
    origin.event = event + 1;
    AUTO_BUFFER byte_buffer body = {0};
    PUT(&body, uint64_t, origin.event, entry_number(entry, "count", 0));
    return add_side_band(story, PERF_RECORD_LOST, PERF_RECORD_MISC_USER, &body, origin);
}

/* A sample that is being put together. */
struct draft {
    struct story *story;
    struct origin origin;
    bool uses_program;
};

/* In the latest of the process's libraries that has the function, or else in the program. */
static uint64_t user_address(struct draft *draft, const char *function)
{
    struct story *story = draft->story;
    for (size_t at = story->mappings.count; at-- > 0;) {
        const struct story_mapping *mapping = &story->mappings.items[at];
        struct image *library = &story->libraries.items[mapping->library];
        if (mapping->pid == draft->origin.pid && strings_find(&library->functions, function) != NO_ID)
            return mapping->start + image_function(library, function);
    }
    draft->uses_program = true;
    return program_start + image_function(&story->program, function);
}

/* Leaf first, after the word that tells their context. */
static void put_frames(struct draft *draft, byte_buffer *chain, uint64_t context, const char *stack)
{
    AUTO_FREE char *names = must_copy(stack);
    if (names[strspn(names, ";")])
        PUT(chain, uint64_t, context);
    for (char *separator = names; separator;) {
        separator = strrchr(names, ';');
        const char *name = separator ? separator + 1 : names;
        if (*name && context == PERF_CONTEXT_KERNEL)
            PUT(chain, uint64_t, kernel_start + image_function(&draft->story->kernel, name));
        else if (*name)
            PUT(chain, uint64_t, user_address(draft, name));
        if (separator)
            *separator = '\0';
    }
}

static struct error *put_payload(struct draft *draft, byte_buffer *body, const struct entry *sample)
{
    AUTO_BUFFER byte_buffer payload = {0};
    AUTO_FREE char *format = must_copy("");
    PUT(&payload, uint16_t, (uint16_t)draft->origin.event, 0);
    PUT(&payload, int32_t, draft->origin.tid);
    TRY(payload_lay_out(sample, &payload, &format));
    struct story_event *event = &draft->story->events.items[draft->origin.event - 1];
    event->format = event->format ?: must_copy(format);
    if (strcmp(event->format, format) != 0)
        return error_failed("each sample of %s must have the fields of the first, in their order and types.",
                            entry_text(sample, "event", ""));
    const size_t padded = (sizeof(uint32_t) + payload.count + WORD - 1) / WORD * WORD;
    PUT(body, uint32_t, (uint32_t)(padded - sizeof(uint32_t)));
    put_buffer(body, &payload);
    put_padding(body, WORD);
    return NULL;
}

static void put_branches(struct draft *draft, byte_buffer *body, const struct entry *sample)
{
    AUTO_BUFFER byte_buffer branches = {0};
    for (const struct entry *branch = sample; (branch = next_part(branch, ENTRY_BRANCH));) {
        struct perf_branch_entry entry = {.from = user_address(draft, entry_text(branch, "from", ""))};
        entry.to = user_address(draft, entry_text(branch, "to", ""));
        entry.mispred = entry_number(branch, "mispredicted", 0) != 0;
        entry.predicted = !entry.mispred;
        entry.cycles = (uint16_t)entry_number(branch, "cycles", 0);
        put_bytes(&branches, &entry, sizeof entry);
    }
    PUT(body, uint64_t, branches.count / sizeof(struct perf_branch_entry));
    put_buffer(body, &branches);
}

static struct error *map_program(struct story *story, int32_t pid)
{
    if (story->last_program_mapping.holds && story->last_program_mapping.pid == pid &&
        story->last_program_mapping.time <= story->time)
        return NULL;
    story->last_program_mapping = (__typeof__(story->last_program_mapping)){true, pid, story->time};
    return add_mmap(story, PERF_RECORD_MISC_USER, pid, program_start, program_size, 0, PROGRAM_PATH);
}

static struct error *find_data_address(struct draft *draft, const struct entry *sample, uint64_t *address)
{
    const char *variable = entry_text(sample, "variable", NULL);
    *address = entry_number(sample, "addr", 0);
    if (!variable)
        return NULL;
    if (*address >= IMAGE_VARIABLE_SIZE)
        return error_failed("a sample's addr is an offset in the variable %s, so it must be below %d.", variable,
                            IMAGE_VARIABLE_SIZE);
    draft->uses_program = true;
    *address += program_start + image_variable(&draft->story->program, variable);
    return NULL;
}

static const char *event_of(const struct entry *sample)
{
    return entry_text(sample, "event", "cpu-clock");
}

static struct error *add_sample(struct story *story, const struct entry *sample, struct origin origin)
{
    origin.event = strings_find(&story->event_names, event_of(sample)) + 1;
    const uint64_t fields = story->events.items[origin.event - 1].fields;
    if (!(fields & PERF_SAMPLE_RAW) && next_part(sample, ENTRY_FIELD))
        return error_failed("%s has fields, so name it as a tracepoint: system:name.", event_of(sample));
    struct draft draft = {story, origin, false};
    AUTO_BUFFER byte_buffer chain = {0};
    put_frames(&draft, &chain, PERF_CONTEXT_KERNEL, entry_text(sample, "kernel_stack", ""));
    const uint16_t mode = chain.count ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    put_frames(&draft, &chain, PERF_CONTEXT_USER, entry_text(sample, "stack", ""));
    uint64_t ip = entry_number(sample, "ip", 0), address;
    if (chain.count)
        memcpy(&ip, chain.items + WORD, sizeof ip);
    TRY(find_data_address(&draft, sample, &address));

    AUTO_BUFFER byte_buffer body = {0};
    PUT(&body, uint64_t, origin.event, ip);
    PUT(&body, int32_t, origin.pid, origin.tid);
    PUT(&body, uint64_t, story->time, address);
    PUT(&body, uint32_t, origin.cpu, 0);
    PUT(&body, uint64_t, entry_number(sample, "period", 1), chain.count / WORD);
    put_buffer(&body, &chain);
    if (fields & PERF_SAMPLE_RAW)
        TRY(put_payload(&draft, &body, sample));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        put_branches(&draft, &body, sample);
    if (fields & PERF_SAMPLE_WEIGHT)
        PUT(&body, uint64_t, entry_number(sample, "weight", 0));
    if (fields & PERF_SAMPLE_DATA_SRC)
        PUT(&body, uint64_t, entry_number(sample, "data_src", 0));
    if (fields & PERF_SAMPLE_CGROUP)
        PUT(&body, uint64_t, strings_find(&story->cgroups, entry_text(sample, "cgroup", "/")) + 1);
    if (draft.uses_program)
        TRY(map_program(story, origin.pid));
    return add_record(story, PERF_RECORD_SAMPLE, mode, &body);
}

/* An event has each field that one of its samples gives. */
static void survey_sample(struct story *story, const struct entry *sample)
{
    struct story_event *event = ARRAY_REACH(&story->events, strings_intern(&story->event_names, event_of(sample)));
    event->fields |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                     PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
    event->fields |= strchr(event_of(sample), ':') ? PERF_SAMPLE_RAW : 0;
    event->fields |= entry_has(sample, "weight") ? PERF_SAMPLE_WEIGHT : 0;
    event->fields |= entry_has(sample, "data_src") ? PERF_SAMPLE_DATA_SRC : 0;
    event->fields |= sample->kind == ENTRY_SAMPLE && next_part(sample, ENTRY_BRANCH) ? PERF_SAMPLE_BRANCH_STACK : 0;
    if (entry_has(sample, "cgroup")) {
        event->fields |= PERF_SAMPLE_CGROUP;
        strings_intern(&story->cgroups, "/");
        strings_intern(&story->cgroups, entry_text(sample, "cgroup", ""));
    }
    if (entry_has(sample, "variable"))
        image_variable(&story->program, entry_text(sample, "variable", ""));
    if (entry_has(sample, "kernel_stack"))
        story->kernel.link_address = kernel_start;
}

/* What perf makes up before the first event. */
static struct error *add_opening(struct story *story)
{
    if (story->kernel.link_address)
        TRY(add_mmap(story, PERF_RECORD_MISC_KERNEL, -1, kernel_start, kernel_size, kernel_start,
                     KERNEL_MODULE "_text"));
    for (size_t at = 0; at < story->cgroups.by_id.count; at++) {
        AUTO_BUFFER byte_buffer body = {0};
        PUT(&body, uint64_t, at + 1);
        put_string(&body, story->cgroups.by_id.items[at]);
        TRY(add_side_band(story, PERF_RECORD_CGROUP, 0, &body, (struct origin){.event = FIRST_EVENT}));
    }
    return NULL;
}

static struct error *add_entry(struct story *story, const struct entry *entry)
{
    const struct origin origin = task_of(entry, "pid", "tid", 1);
    story->time = entry_number(entry, "time", story->time + MICROSECOND);
    story->last_cpu = MAX(story->last_cpu, origin.cpu);
    switch (entry->kind) {
    case ENTRY_SAMPLE:
        return add_sample(story, entry, origin);
    case ENTRY_COMM:
    case ENTRY_EXEC:
        return add_comm(story, entry, origin);
    case ENTRY_FORK:
    case ENTRY_EXIT:
        return add_task(story, entry, origin);
    case ENTRY_MAPPING:
        return add_mapping(story, entry, origin.pid);
    case ENTRY_SWITCH:
        return add_switch(story, entry);
    default:
        return add_loss(story, entry);
    }
}

struct error *story_tell(struct story *story, const struct entry *entries)
{
    story->arch = "x86_64";
    for (const struct entry *entry = entries; entry->kind != ENTRY_END; entry++)
        if (entry->kind == ENTRY_SAMPLE)
            survey_sample(story, entry);
    if (!story->events.count)
        survey_sample(story, &(struct entry){.kind = ENTRY_END});
    TRY(add_opening(story));
    for (const struct entry *entry = entries; entry->kind != ENTRY_END; entry++) {
        if (entry->kind == ENTRY_RECORDING)
            story->arch = entry_text(entry, "arch", story->arch);
        else if (entry->kind != ENTRY_FIELD && entry->kind != ENTRY_BRANCH)
            TRY(add_entry(story, entry));
    }
    return NULL;
}

void story_free(struct story *story)
{
    for (size_t at = 0; at < story->events.count; at++)
        free(story->events.items[at].format);
    for (size_t at = 0; at < story->libraries.count; at++)
        image_free(&story->libraries.items[at]);
    image_free(&story->program);
    image_free(&story->kernel);
    strings_free(&story->event_names);
    strings_free(&story->cgroups);
    strings_free(&story->library_paths);
    free(story->events.items);
    free(story->libraries.items);
    free(story->mappings.items);
    buffer_free(&story->records);
}
