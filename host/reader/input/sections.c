#include "input/sections.h"

enum { BUILD_ID_FIELD_SIZE = 24, HOST_PID = -1 };

/* A length, then that many bytes, which hold the text and its padding. */
static const char *read_string(struct recording *recording, struct cursor *in)
{
    const struct cursor text = cursor_part(in, cursor_u32(in));
    return text.left ? arena_copy(&recording->arena, text.at, strnlen((const char *)text.at, text.left)) : "";
}

static void read_command(struct recording *recording, struct cursor *in)
{
    const uint32_t count = cursor_u32(in);
    if (count > in->left / sizeof(uint32_t)) {
        in->overran = true;
        return;
    }
    const char **words = arena_allocate(&recording->arena, ((size_t)count + 1) * sizeof *words);
    for (uint32_t at = 0; at < count; at++)
        words[at] = read_string(recording, in);
    recording->view.command = words;
    recording->view.command_count = count;
}

static void read_event_names(struct recording *recording, struct cursor *in)
{
    const uint32_t count = cursor_u32(in);
    const uint32_t attr_size = cursor_u32(in);
    for (uint32_t at = 0; at < count && at < recording->events.count && !in->overran; at++) {
        cursor_bytes(in, attr_size);
        const uint32_t id_count = cursor_u32(in);
        const char *name = read_string(recording, in);
        cursor_array(in, id_count, sizeof(uint64_t));
        struct event *event = recording->events.items[at];
        if (*name && !event->named)
            recording_name_event(recording, event, name);
    }
}

static void read_pmus(struct recording *recording, struct cursor *in)
{
    struct number_map by_type = {0};
    string_list names = {0};
    for (uint32_t left = cursor_u32(in); left && !in->overran; left--) {
        number_map_set(&by_type, cursor_u32(in), (uint32_t)names.count);
        *ARRAY_PUSH(&names) = read_string(recording, in);
    }
    for (size_t at = 0; names.count && at < recording->events.count; at++) {
        ph_event *event = &recording->events.items[at]->view;
        /* On a hybrid CPU the high half of a generic event's config names the PMU. */
        const bool generic = event->type == PH_EVENT_TYPE_HARDWARE || event->type == PH_EVENT_TYPE_CACHE;
        const uint64_t extended_type = event->config >> 32;
        const uint32_t found = number_map_get(&by_type, !generic ? event->type : extended_type ?: PH_EVENT_TYPE_RAW);
        if (found != NO_ID)
            event->pmu = names.items[found];
        event->flags |= generic && extended_type && found != NO_ID ? PH_EVENT_HYBRID : 0;
    }
    number_map_free(&by_type);
    free(names.items);
}

/* It lists the PMU of each kind of core. perf writes it after the section that gives each event its PMU. */
static void read_core_pmus(struct recording *recording, struct cursor *in)
{
    struct strings cores = {0};
    for (uint32_t left = cursor_u32(in); left && !in->overran; left--) {
        strings_intern(&cores, read_string(recording, in));
        read_string(recording, in);
    }
    for (size_t at = 0; cores.by_id.count > 1 && at < recording->events.count; at++) {
        ph_event *event = &recording->events.items[at]->view;
        event->flags |= *event->pmu && strings_find(&cores, event->pmu) != NO_ID ? PH_EVENT_HYBRID : 0;
    }
    strings_free(&cores);
}

static void read_groups(struct recording *recording, struct cursor *in)
{
    uint64_t ungrouped = 0;
    for (uint32_t left = cursor_u32(in); left && !in->overran; left--) {
        read_string(recording, in);
        const uint64_t leader = cursor_u32(in);
        const uint64_t end = leader + cursor_u32(in);
        in->overran |= leader < ungrouped || end > recording->events.count;
        for (uint64_t member = leader; member < end && !in->overran; member++)
            recording->events.items[member]->view.leader = (ph_event_id)leader;
        ungrouped = end;
    }
}

static bool is_kernel_module_path(const char *path)
{
    return strstr(path, ".ko") || (path[0] == '[' && !starts_with(path, "[kernel.kallsyms]"));
}

bool sections_add_build_id(struct recording *recording, uint16_t misc, struct cursor in)
{
    const int32_t pid = cursor_i32(&in);
    const uint8_t *bytes = cursor_bytes(&in, BUILD_ID_FIELD_SIZE);
    const char *path = cursor_string(&in);
    if (in.overran)
        return false;
    const unsigned mode = misc & MISC_MODE_MASK;
    if (pid != HOST_PID && (mode == PH_MODE_GUEST_KERNEL || mode == PH_MODE_GUEST_USER))
        return true;

    struct listed_file file = {.is_kernel = mode == PH_MODE_KERNEL};
    file.build_id.size =
        misc & MISC_BUILD_ID_SIZE ? MIN(bytes[BUILD_ID_CAPACITY], BUILD_ID_CAPACITY) : BUILD_ID_CAPACITY;
    memcpy(file.build_id.bytes, bytes, file.build_id.size);
    const uint32_t id = strings_intern(&recording->listed_paths, path);
    *ARRAY_REACH(&recording->listed_files, id) = file;
    if (file.is_kernel && !recording->listed_kernel && !is_kernel_module_path(path) && !starts_with(path, "bpf_"))
        recording->listed_kernel = recording->listed_paths.by_id.items[id];
    return true;
}

static void read_build_ids(struct recording *recording, struct cursor *in)
{
    while (in->left && !in->overran) {
        cursor_u32(in);
        const uint16_t misc = cursor_u16(in);
        const uint64_t size = cursor_u16(in);
        const struct cursor entry = cursor_part(in, size - sizeof(record_header));
        in->overran |= !sections_add_build_id(recording, misc, entry);
    }
}

static void read_section(struct recording *recording, unsigned feature, struct cursor *in)
{
    ph_recording *view = &recording->view;
    const char **const texts[] = {
        [FEATURE_HOSTNAME] = &view->hostname,
        [FEATURE_OS_RELEASE] = &view->os_release,
        [FEATURE_VERSION] = &view->perf_version,
        [FEATURE_ARCH] = &view->arch,
        [FEATURE_CPU_DESCRIPTION] = &view->cpu_description,
        [FEATURE_CPU_ID] = &view->cpu_id,
    };
    if (feature < LENGTH_OF(texts) && texts[feature])
        *texts[feature] = read_string(recording, in);

    switch (feature) {
    case FEATURE_BUILD_ID:
        read_build_ids(recording, in);
        break;
    case FEATURE_CPU_COUNT:
        view->cpus_available = cursor_u32(in);
        view->cpus_online = cursor_u32(in);
        break;
    case FEATURE_TOTAL_MEMORY:
        view->memory_kilobytes = cursor_u64(in);
        break;
    case FEATURE_COMMAND:
        read_command(recording, in);
        break;
    case FEATURE_EVENT_DESCRIPTIONS:
        read_event_names(recording, in);
        break;
    case FEATURE_PMU_MAPPINGS:
        read_pmus(recording, in);
        break;
    case FEATURE_HYBRID_TOPOLOGY:
        read_core_pmus(recording, in);
        break;
    case FEATURE_GROUPS:
        read_groups(recording, in);
        break;
    case FEATURE_SAMPLE_TIME:
        view->first_sample_time = cursor_u64(in);
        view->last_sample_time = cursor_u64(in);
        if (view->last_sample_time >= OFF_CPU_TOTALS_TIME)
            view->first_sample_time = view->last_sample_time = 0;
        break;
    case FEATURE_COMPRESSED:
        view->flags |= PH_RECORDING_COMPRESSED;
        break;
    case FEATURE_CLOCK_DATA:
        cursor_u32(in);
        view->clock_id = cursor_i32(in);
        view->wall_time_reference = cursor_u64(in);
        view->clock_time_reference = cursor_u64(in);
        break;
    default:
        break;
    }
}

void sections_add(struct recording *recording, unsigned feature, struct bytes section)
{
    if (feature >= FEATURE_COUNT || recording->features[feature].data)
        return;
    recording->features[feature] = section;
    struct cursor in = recording_feature(recording, feature);
    /* perf leaves a section empty when it has nothing to say. */
    if (in.left)
        read_section(recording, feature, &in);
    if (in.overran) {
        AUTO_FREE char *number = must_format("%u", feature);
        account_report(recording->account, &(struct gap){GAP_DAMAGED_FEATURE, .subject = number});
    }
}
