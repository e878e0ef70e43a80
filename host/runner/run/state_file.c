#include "run/state_file.h"

#include <endian.h>
#include <inttypes.h>

#include <perfhost/sdk/durations.h>

#include "output/output.h"
#include "util/hash.h"
#include "util/os/files.h"

enum { FORMAT_VERSION = 3, FORMAT_OF_1_1 = 2, FIRST_FORMAT_WITH_FILTERS = 3 };

static const char magic[8] = "PHSTATE";

/* The options that shape the state, as they would be typed. Defaults are left out, so that a later version of the
 * plugin can add an option and still take the states of this one. */
static char *shaping_options(const struct plugin_choice *choice)
{
    char *text = must_copy("");
    for (const ph_option *option = choice->plugin->options.items; option->name; option++) {
        const char *value;
        for (uint32_t use = 0; option->flags & PH_OPTION_SHAPES_STATE && (value = option_value(choice, option, use));
             use++) {
            const bool overridden = option->kind != PH_OPTION_TEXT && option_value(choice, option, use + 1);
            if (!overridden && !(option->default_value && strcmp(value, option->default_value) == 0))
                append_format(&text, "%s--%s%s%s", *text ? " " : "", option->name, *value ? "=" : "", value);
        }
    }
    return text;
}

/* The declared option that `text` starts with, as "--name=", or as "--name" before a space or the end. */
static const ph_option *option_at(const struct plugin_choice *choice, const char *text)
{
    if (!starts_with(text, "--"))
        return NULL;
    AUTO_FREE char *name = must_format("%.*s", (int)strcspn(text + 2, "= "), text + 2);
    return find_option(choice->plugin->options.items, name);
}

/* A header's options, without those that have ceased to shape the plugin's state: its `merge` judges those. */
static char *still_shaping(const struct plugin_choice *choice, const char *options)
{
    char *text = must_copy("");
    bool kept = true;
    for (const char *word = options; *word;) {
        const ph_option *option = option_at(choice, word);
        kept = option ? option->flags & PH_OPTION_SHAPES_STATE : kept || starts_with(word, "--");
        const size_t length = strcspn(word, " ");
        if (kept)
            append_format(&text, "%s%.*s", *text ? " " : "", (int)length, word);
        word += length + (word[length] == ' ');
    }
    return text;
}

/* The options with each time in one spelling, and without those that are the default. */
static char *with_plain_times(const struct plugin_choice *choice, const char *options)
{
    char *text = must_copy("");
    while (*options) {
        const size_t length = (size_t)((strstr(options, " --") ?: strchr(options, '\0')) - options);
        AUTO_FREE char *use = must_format("%.*s", (int)length, options);
        const ph_option *option = option_at(choice, use);
        const char *equals = strchr(use, '=');
        ph_time time;
        ph_time usual;
        if (!option || option->kind != PH_OPTION_DURATION || !equals || !ph_parse_time(equals + 1, &time))
            append_format(&text, " %s", use);
        else if (!ph_parse_time(option->default_value ?: "", &usual) || usual.nanoseconds != time.nanoseconds)
            append_format(&text, " --%s=%" PRIu64, option->name, time.nanoseconds);
        options += length + (options[length] == ' ');
    }
    return text;
}

static bool mean_the_same(const struct plugin_choice *choice, const char *options, const char *others)
{
    AUTO_FREE char *first = with_plain_times(choice, options);
    AUTO_FREE char *second = with_plain_times(choice, others);
    return strcmp(first, second) == 0;
}

static uint64_t checksum(struct bytes head, struct bytes state)
{
    return hash_bytes(state.data, state.size, hash_bytes(head.data, head.size, 0));
}

struct error *state_file_write(struct output *file, const struct plugin_choice *choice, const char *filters,
                               const struct gaps *gaps, struct bytes payload)
{
    const ph_plugin *plugin = &choice->plugin->descriptor;
    AUTO_FREE char *options = shaping_options(choice);
    const uint32_t versions[] = {htole32(FORMAT_VERSION), htole32(plugin->state_version)};
    const uint64_t size = htole64(payload.size);
    struct output *head = output_to_memory();
    output_write(head, magic, sizeof magic);
    output_write(head, versions, sizeof versions);
    output_write(head, plugin->name, strlen(plugin->name) + 1);
    output_write(head, options, strlen(options) + 1);
    output_write(head, filters, strlen(filters) + 1);
    gaps_write(gaps, head);
    output_write(head, &size, sizeof size);
    const uint64_t sum = htole64(checksum(output_bytes(head), payload));

    output_write(file, output_bytes(head).data, output_bytes(head).size);
    output_write(file, payload.data, payload.size);
    output_write(file, &sum, sizeof sum);
    output_finish(file);
    output_free(head);
    return output_take_error(file);
}

struct error *state_file_parse(const struct plugin_choice *choice, const char *path, struct bytes file,
                               struct saved_state *state)
{
    *state = (struct saved_state){.gaps.recordings = 1};
    const ph_plugin *plugin = &choice->plugin->descriptor;
    struct cursor in = cursor_over(file.data, file.size, BYTE_ORDER != LITTLE_ENDIAN);
    const uint8_t *start = cursor_bytes(&in, sizeof magic);
    if (!start || memcmp(start, magic, sizeof magic) != 0)
        return error_failed("%s is not a saved state.\nGive --merge-state a file that --save-state wrote.", path);
    const uint32_t format = cursor_u32(&in);
    if (format > FORMAT_VERSION)
        return error_failed("%s was saved by a newer perfhost, or is damaged.\nUpgrade perfhost.", path);
    state->version = cursor_u32(&in);
    const char *name = cursor_string(&in);
    state->options = cursor_string(&in);
    if (format >= FIRST_FORMAT_WITH_FILTERS)
        state->filters = cursor_string(&in);
    if (format == FORMAT_OF_1_1)
        gaps_read_of_1_1(&state->gaps, &in);
    else if (format > FORMAT_OF_1_1)
        gaps_read(&state->gaps, &in);
    state->payload.size = cursor_u64(&in);
    const struct bytes head = {file.data, file.size - in.left};
    state->payload.data = cursor_bytes(&in, state->payload.size);
    const uint64_t sum = cursor_u64(&in);
    if (in.overran || in.left || sum != checksum(head, state->payload))
        return error_failed("%s is damaged: %s.\nCopy it again, or save it again from its recording.", path,
                            in.overran ? "it is cut short" : "its checksum is wrong");

    if (strcmp(name, plugin->name) != 0)
        return error_failed("%s is a state of the plugin %s, not of %s.\nMerge it with the plugin that saved it.", path,
                            name, plugin->name);
    if (state->version > plugin->state_version)
        return error_failed("%s was saved by a newer version of %s.\nUpgrade the plugin.", path, name);
    AUTO_FREE char *wanted = shaping_options(choice);
    AUTO_FREE char *options = still_shaping(choice, state->options);
    if (strcmp(state->options, wanted) != 0 && !mean_the_same(choice, options, wanted))
        return error_failed(
            "%s was saved with %s, and this run has %s.\nMerge it with the options that it was saved with.", path,
            *options ? options : "the default options", *wanted ? wanted : "the default options");
    return NULL;
}

bool is_state_file(const char *path)
{
    struct bytes file;
    const bool is_state =
        map_regular_file(path, &file) && file.size >= sizeof magic && memcmp(file.data, magic, sizeof magic) == 0;
    unmap_file(&file);
    return is_state;
}
