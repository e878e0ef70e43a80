#include "run/state_file.h"

#include <endian.h>

#include "output/output.h"
#include "util/hash.h"

enum { FORMAT_VERSION = 1 };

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

static uint64_t checksum(struct bytes head, struct bytes state)
{
    return hash_bytes(state.data, state.size, hash_bytes(head.data, head.size, 0));
}

struct error *state_file_write(const struct plugin_choice *choice, struct bytes state)
{
    const ph_plugin *plugin = &choice->plugin->descriptor;
    struct output *file;
    TRY(output_to_path(choice->save_state, &file));
    AUTO_FREE char *options = shaping_options(choice);
    const uint32_t versions[] = {htole32(FORMAT_VERSION), htole32(plugin->state_version)};
    const uint64_t size = htole64(state.size);
    struct output *head = output_to_memory();
    output_write(head, magic, sizeof magic);
    output_write(head, versions, sizeof versions);
    output_write(head, plugin->name, strlen(plugin->name) + 1);
    output_write(head, options, strlen(options) + 1);
    output_write(head, &size, sizeof size);
    const uint64_t sum = htole64(checksum(output_bytes(head), state));

    output_write(file, output_bytes(head).data, output_bytes(head).size);
    output_write(file, state.data, state.size);
    output_write(file, &sum, sizeof sum);
    output_finish(file);
    struct error *error = output_take_error(file);
    output_free(head);
    output_free(file);
    return error;
}

struct error *state_file_parse(const struct plugin_choice *choice, const char *path, struct bytes file,
                               struct bytes *state, uint32_t *version)
{
    const ph_plugin *plugin = &choice->plugin->descriptor;
    struct cursor in = cursor_over(file.data, file.size, BYTE_ORDER != LITTLE_ENDIAN);
    const uint8_t *start = cursor_bytes(&in, sizeof magic);
    if (!start || memcmp(start, magic, sizeof magic) != 0)
        return error_failed("%s is not a saved state.\nGive --merge-state a file that --save-state wrote.", path);
    const uint32_t format = cursor_u32(&in);
    if (format > FORMAT_VERSION)
        return error_failed("%s was saved by a newer perfhost, or is damaged.\nUpgrade perfhost.", path);
    *version = cursor_u32(&in);
    const char *name = cursor_string(&in);
    const char *options = cursor_string(&in);
    state->size = cursor_u64(&in);
    const struct bytes head = {file.data, file.size - in.left};
    state->data = cursor_bytes(&in, state->size);
    const uint64_t sum = cursor_u64(&in);
    if (in.overran || in.left || sum != checksum(head, *state))
        return error_failed("%s is damaged: %s.\nCopy it again, or save it again from its recording.", path,
                            in.overran ? "it is cut short" : "its checksum is wrong");

    if (strcmp(name, plugin->name) != 0)
        return error_failed("%s is a state of the plugin %s, not of %s.\nMerge it with the plugin that saved it.", path,
                            name, plugin->name);
    if (*version > plugin->state_version)
        return error_failed("%s was saved by a newer version of %s.\nUpgrade the plugin.", path, name);
    AUTO_FREE char *wanted = shaping_options(choice);
    if (strcmp(options, wanted) != 0)
        return error_failed(
            "%s was saved with %s, and this run has %s.\nMerge it with the options that it was saved with.", path,
            *options ? options : "the default options", *wanted ? wanted : "the default options");
    return NULL;
}
