/* A real run of plugins that live in the test itself, over a recording that the test builds. */
#ifndef PERFHOST_TESTS_STAGED_H
#define PERFHOST_TESTS_STAGED_H

#include <unistd.h>

#include <perfhost/plugin.h>
#include <perfhost/test/recording.h>

#include "output/output.h"
#include "run/run.h"
#include "scaffold/test_recording/writer.h"
#include "util/temporary.h"

/* After the SDK, since cmocka has a macro named fail. */
#include "unit.h"

enum { MOST_STAGED = 3 };

/* Set `scripts`, and any filters in `settings`. */
struct stage {
    ph_test_recording recording;
    struct settings settings;
    /* Those after the first that has no `size` are left out. */
    ph_script scripts[MOST_STAGED];
    /* What each plugin printed, and its exit code. */
    char printed[MOST_STAGED][512];
    enum exit_code outcomes[MOST_STAGED];
};

#define SCRIPT(...)                            \
    {                                          \
        .size = sizeof(ph_script), __VA_ARGS__ \
    }

/* It frees the recording. A plugin's state has 64 bytes. */
static inline void stage_run(struct stage *stage)
{
    AUTO_FREE char *folder = must_format("%s/perfhost-test-XXXXXX", temporary_folder());
    assert_non_null(mkdtemp(folder));
    AUTO_FREE char *path = must_format("%s/perf.data", folder);
    AUTO_FREE char *program = must_format("%s/program", folder);
    const ph_test_bytes_ description = ph_test_describe_(&stage->recording);
    assert_no_error(test_recording_write(description.data, description.size, folder));
    free(description.data);
    ph_test_free(&stage->recording);

    ph_option no_option = {0};
    const char *no_command = NULL;
    struct loaded_plugin plugins[MOST_STAGED];
    struct plugin_choice choices[MOST_STAGED];
    struct output *outputs[MOST_STAGED] = {0};
    struct settings settings = stage->settings;
    size_t count = 0;
    for (; count < MOST_STAGED && stage->scripts[count].size; count++) {
        plugins[count] = (struct loaded_plugin){.descriptor = {.name = "probe", .state_size = 64},
                                                .script = stage->scripts[count],
                                                .options.items = &no_option};
        choices[count] = (struct plugin_choice){.plugin = &plugins[count]};
        outputs[count] = output_to_memory();
    }
    settings.plugins.items = choices;
    settings.plugins.count = count;
    settings.command = &no_command;
    settings.reading.symbols = (struct symbol_options){.symfs = folder, .build_id_folder = "/dev/null"};

    struct binary_cache *binary_cache = binary_cache_new(&settings.reading.symbols);
    struct run *run = run_new(&settings, binary_cache, path, outputs);
    if (run_configure(run)) {
        run_read(run, (struct read_options){.descriptor = -1});
        assert_no_error(run->error);
        run_end(run);
    }
    for (size_t at = 0; at < count; at++)
        stage->outcomes[at] = run->instances.items[at]->outcome;
    run_close(run);
    binary_cache_free(binary_cache);
    for (size_t at = 0; at < count; at++) {
        const struct bytes printed = output_bytes(outputs[at]);
        snprintf(stage->printed[at], sizeof stage->printed[at], "%.*s", (int)printed.size, (const char *)printed.data);
        output_free(outputs[at]);
    }
    assert_int_equal(unlink(path) | unlink(program) | rmdir(folder), 0);
}

#endif
