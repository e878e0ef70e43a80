/* perfhost check: validates a plugin, and describes it. */
#include <stdio.h>

#include <perfhost/sdk/slots.h>

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/subcommand.h"
#include "plugin/legacy.h"
#include "session/fields.h"

enum { OPTION_FORCE };

const struct subcommand check_subcommand = {
    .name = "check",
    .operand = "PLUGIN",
    .summary = "Validate a plugin, and describe it",
    .options = {[OPTION_FORCE] = {"force", "As root, load code that another user can write", .letter = 'f'}},
};

static void print_fields(const char *label, uint64_t fields)
{
    for (const struct field_description *field = field_descriptions; field->bit; field++) {
        if (!(fields & field->bit))
            continue;
        printf("%-11s%s", label, field->name);
        if (*field->record_arguments)
            printf(" (perf record %s)", field->record_arguments);
        putchar('\n');
        label = "";
    }
}

static void print_callbacks(const ph_script *script)
{
    const struct {
        const char *name;
        bool filled;
    } slots[] = {
#define SLOT(Result, slot, parameters) {#slot, script->slot != NULL},
        PH_EACH_SLOT_(SLOT, void)
#undef SLOT
    };
    bool any = false;
    printf("callbacks:");
    for (size_t at = 0; at < LENGTH_OF(slots); at++) {
        if (slots[at].filled)
            printf(" %s", slots[at].name);
        any |= slots[at].filled;
    }
    puts(any ? "" : " none");
}

static void describe(const struct loaded_plugin *plugin)
{
    const ph_plugin *descriptor = &plugin->descriptor;
    printf("name:      %s\nfile:      %s\n", descriptor->name, plugin->path);
    if (descriptor->abi_major == 0) {
        puts("ABI:       0, the new_script interface");
        return;
    }
    printf("ABI:       %u.%u, for hosts from %u.%u\n", descriptor->abi_major, descriptor->abi_minor,
           descriptor->abi_major, descriptor->required_minor);
    print_callbacks(&plugin->script);
    print_fields("needs:", descriptor->needs);
    print_fields("wants:", descriptor->wants);
    if (plugin_can_merge(plugin))
        printf("state:     version %u; it can combine many recordings\n", descriptor->state_version);
    else
        puts("state:     not saved; it takes one recording at a time");
    putchar('\n');
    print_plugin_help(plugin);
}

static struct error *check_plugin(const char *wanted, const char *const *values)
{
    struct loaded_plugin *plugin;
    TRY(plugin_load_adapted(wanted, values[OPTION_FORCE] != NULL, &plugin));
    describe(plugin);
    plugin_unload(plugin);
    return NULL;
}

struct error *command_check(const char *const *words)
{
    return run_subcommand(&check_subcommand, words, check_plugin);
}
