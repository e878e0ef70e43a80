/* Hands a saved state to a bundled plugin, and has it write its result. The first byte chooses the plugin
 * and its options, and the rest is the state. */
#include "cli/arguments.h"
#include "fuzz.h"
#include "output/output.h"
#include "run/run.h"
#include "system/messages.h"

enum { MOST_WORDS = 5 };

static const char *const commands[][MOST_WORDS] = {
    {"count", "-f"},
    {"syscalls", "-f"},
    {"syscalls", "-f", "--by=process", "--format=csv"},
    {"syscalls", "-f", "--by=comm", "--format=json"},
    {"page-sizes", "-f"},
    {"page-sizes", "-f", "--per-pid", "--format=json"},
    {"collapse", "-f"},
    {"flamegraph", "-f"},
    {"flamegraph", "-f", "--format=svg", "--no-mark-truncated"},
    {"pprof", "-f"},
    {"report", "-f", "--by=line,thread"},
    {"sched-latency", "-f"},
    {"latency", "-f", "--format=json"},
    {"diff", "-f", "--base=merged below", "--fail-above=10%"},
};
static struct settings all_settings[LENGTH_OF(commands)];

/* Before main, so that libFuzzer sees the plugins' coverage. */
__attribute__((constructor)) static void load_plugins(void)
{
    enum wish wish;
    for (size_t at = 0; at < LENGTH_OF(commands); at++)
        if (error_report(parse_arguments(commands[at], &all_settings[at], &wish)) != EXIT_DONE)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct settings *settings = &all_settings[data[0] % LENGTH_OF(commands)];
    struct binary_cache *binary_cache = binary_cache_new(&settings->reading.symbols);
    struct output *output = output_to_memory();
    struct run *run = run_new(settings, binary_cache, "", &output);
    if (!run_configure(run))
        abort();
    struct instance *instance = run->instances.items[0];
    for (int copy = 0; copy < 2; copy++) {
        instance->toolkit.is_merging_base = copy == 0 && instance->choice->bases.count;
        instance_merge(instance, "input", (struct bytes){data + 1, size - 1}, 1);
    }
    if (instance->phase != INSTANCE_FAILED) {
        output_free(run_save(instance));
        run_end(run);
    }
    run_close(run);
    output_free(output);
    binary_cache_free(binary_cache);
    return 0;
}
