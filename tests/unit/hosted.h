/* The real host's services for a plugin that lives in the test itself, with its output in memory. */
#ifndef PERFHOST_TESTS_HOSTED_H
#define PERFHOST_TESTS_HOSTED_H

#include "output/output.h"
#include "run/run.h"

struct hosted {
    ph_option no_option;
    struct loaded_plugin plugin;
    struct plugin_choice choice;
    struct settings settings;
    const char *no_command;
    struct binary_cache *binary_cache;
    struct output *output;
    struct run *run;
    ph_host *host;
};

/* No file that a recording names is found: they are looked for under a folder that cannot exist. */
static inline struct hosted *hosted_new(ph_script script, const char *path)
{
    struct hosted *hosted = NEW(struct hosted);
    hosted->plugin =
        (struct loaded_plugin){.descriptor.name = "probe", .script = script, .options.items = &hosted->no_option};
    hosted->choice.plugin = &hosted->plugin;
    hosted->settings = (struct settings){
        .plugins = {&hosted->choice, 1, 1},
        .command = &hosted->no_command,
        .reading = {.symbols = {.symfs = "/dev/null", .build_id_folder = "/dev/null"}, .inlines = true},
    };
    hosted->binary_cache = binary_cache_new(&hosted->settings.reading.symbols);
    hosted->output = output_to_memory();
    hosted->run = run_new(&hosted->settings, hosted->binary_cache, path, &hosted->output);
    hosted->host = &hosted->run->instances.items[0]->services.host;
    return hosted;
}

static inline void hosted_free(struct hosted *hosted)
{
    run_close(hosted->run);
    binary_cache_free(hosted->binary_cache);
    output_free(hosted->output);
    free(hosted);
}

#endif
