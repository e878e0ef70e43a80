/* A saved state is the magic, then each part as its name and its bytes, then an empty name, then what the plugin's own
 * `save` wrote. A part's length is a little-endian 64-bit number. */
#include "plugin/toolkit_parts.h"

#include <endian.h>

#include "toolkit/aggregate/aggregates.h"
#include "toolkit/profile/profiles.h"
#include "toolkit/profile_output/profile_output.h"
#include "toolkit/sources.h"
#include "toolkit/span/pairing.h"
#include "toolkit/system_names.h"

static const struct toolkit_part *const parts[] = {&aggregate_part, &sample_profile_part, &profile_output_part,
                                                   &profile_part, &source_part};

static const char magic[] = {'\xff', 'P', 'H', 'K', 'I', 'T', 0, 1};

#define EACH_PART(part, flags)                                           \
    for (const struct toolkit_part *const *next_ = parts, *(part);       \
         next_ < parts + LENGTH_OF(parts) && ((part) = *next_); next_++) \
        if ((part)->flag & (flags))

static uint32_t flags_of(const struct toolkit *toolkit)
{
    return toolkit->choice->plugin->descriptor.flags;
}

static void add_option(struct loaded_plugin *plugin, ph_option option)
{
    if (find_option(plugin->options.items, option.name))
        return;
    for (size_t at = 0; at < plugin->options.count; at++)
        if (plugin->options.items[at].letter == option.letter)
            option.letter = 0;
    *ARRAY_PUSH(&plugin->options) = option;
    *ARRAY_PUSH(&plugin->options) = (ph_option){0};
    plugin->options.count--;
}

void toolkit_add_options(struct loaded_plugin *plugin)
{
    EACH_PART(part, plugin->descriptor.flags) {
        for (const ph_option *option = part->options; option && option->name; option++)
            add_option(plugin, *option);
    }
}

void toolkit_configure(struct toolkit *toolkit)
{
    EACH_PART(part, flags_of(toolkit)) {
        if (part->configure)
            toolkit_fail(toolkit, part->configure(toolkit));
    }
    if (toolkit->pairing)
        pairing_configure(toolkit->pairing);
    toolkit->configured = true;
}

void toolkit_begin(struct toolkit *toolkit)
{
    if (toolkit->pairing)
        toolkit_fail(toolkit, pairing_begin(toolkit->pairing));
    EACH_PART(part, flags_of(toolkit)) {
        if (part->begin)
            toolkit_fail(toolkit, part->begin(toolkit));
    }
}

void toolkit_finish(struct toolkit *toolkit)
{
    EACH_PART(part, flags_of(toolkit)) {
        if (part->finish)
            part->finish(toolkit);
    }
}

void toolkit_finished(struct toolkit *toolkit)
{
    if (toolkit->pairing)
        pairing_account_for_unfinished(toolkit->pairing);
}

void toolkit_print(struct toolkit *toolkit)
{
    EACH_PART(part, flags_of(toolkit)) {
        if (part->print)
            part->print(toolkit);
    }
}

static void free_results(struct toolkit *toolkit)
{
    EACH_PART(part, flags_of(toolkit)) {
        if (part->free)
            part->free(toolkit);
    }
    sources_free(toolkit->sources);
    free(toolkit->key_cache);
}

void toolkit_renew(struct toolkit *toolkit)
{
    free_results(toolkit);
    *toolkit = (struct toolkit){.interval = toolkit->interval,
                                .switches = toolkit->switches,
                                .gaps = toolkit->gaps,
                                .hidden_aspects = toolkit->hidden_aspects,
                                .host = toolkit->host,
                                .state = toolkit->state,
                                .settings = toolkit->settings,
                                .session = toolkit->session,
                                .choice = toolkit->choice,
                                .output = toolkit->output,
                                .fault = toolkit->fault,
                                .pairing = toolkit->pairing,
                                .system_names = toolkit->system_names,
                                .texts = toolkit->texts,
                                .late_keys = toolkit->late_keys};
    if (toolkit->pairing)
        pairing_start_life(toolkit->pairing);
}

void toolkit_list_kept(const struct toolkit *toolkit, struct number_map *kept)
{
    if (toolkit->pairing)
        pairing_list_kept(toolkit->pairing, kept);
}

void toolkit_forget(struct toolkit *toolkit, const struct number_map *kept)
{
    if (toolkit->pairing)
        pairing_forget(toolkit->pairing, kept);
    system_names_forget_keys(toolkit->system_names);
    free(toolkit->key_cache);
    toolkit->key_cache = NULL;
    AUTO_FREE bool *marks = marks_of(kept, &toolkit->texts.vacant, toolkit->texts.by_id.count);
    strings_keep(&toolkit->texts, marks);
}

void toolkit_free(struct toolkit *toolkit)
{
    free_results(toolkit);
    free(toolkit->interval.main_event.name);
    pairing_free(toolkit->pairing);
    system_names_free(toolkit->system_names);
    strings_free(&toolkit->texts);
    free(toolkit->late_keys.items);
}

/* A state is written to memory, so a part's length can be filled in afterwards. */
static void save_part(struct toolkit *toolkit, const struct toolkit_part *part)
{
    uint64_t length = 0;
    ph_save_string(toolkit->host, part->name);
    ph_write(toolkit->host, &length, sizeof length);
    const size_t start = output_bytes(*toolkit->output).size;
    part->save(toolkit);
    const struct bytes state = output_bytes(*toolkit->output);
    length = htole64(state.size - start);
    memcpy((uint8_t *)state.data + start - sizeof length, &length, sizeof length);
}

void toolkit_save(struct toolkit *toolkit)
{
    ph_write(toolkit->host, magic, sizeof magic);
    EACH_PART(part, flags_of(toolkit)) {
        if (part->save && (!part->is_used || part->is_used(toolkit)))
            save_part(toolkit, part);
    }
    ph_save_string(toolkit->host, "");
}

static void merge_part(struct toolkit *toolkit, const char *name, ph_reader *state)
{
    struct cursor in = cursor_over(state->at, state->left, BYTE_ORDER != LITTLE_ENDIAN);
    const struct cursor bytes = cursor_part(&in, cursor_u64(&in));
    ph_reader own = ph_reader_of(bytes.at, bytes.left);
    bool merged = false;
    EACH_PART(part, flags_of(toolkit)) {
        if (!in.overran && part->merge && strcmp(part->name, name) == 0) {
            if (toolkit->is_merging_base && !part->is_compared_with_base)
                own.left = 0;
            else
                part->merge(toolkit, &own);
            merged = !own.failed && !own.left;
        }
    }
    *state = (ph_reader){in.at, in.left, !merged};
}

bool toolkit_merge(struct toolkit *toolkit, ph_reader *state)
{
    if (state->left < sizeof magic || memcmp(state->at, magic, sizeof magic) != 0)
        return false;
    *state = ph_reader_of(state->at + sizeof magic, state->left - sizeof magic);
    for (const char *name; !state->failed && *(name = ph_read_string(state));)
        merge_part(toolkit, name, state);
    return true;
}
