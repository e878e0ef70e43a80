#include "live/probes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "binary/binary_cache_private.h"
#include "binary/binary_private.h"
#include "util/os/files.h"
#include "util/os/process.h"

enum { MOST_FUNCTIONS = 256, LONGEST_NAME = 40, REMOVAL_ATTEMPTS = 600, MILLISECONDS_BETWEEN_ATTEMPTS = 50 };

/* The functions of one name in one file. */
struct matches {
    const char *name;
    bool is_current;
    ARRAY(uint64_t) addresses;
    const char *similar;
};

static void try_name(void *context, const char *name)
{
    struct matches *matches = context;
    matches->is_current |= strcmp(name, matches->name) == 0;
}

static void try_function(void *context, const struct symbol_match *function)
{
    struct matches *matches = context;
    matches->is_current = false;
    symbol_match_each_name(function, try_name, matches);
    if (matches->is_current)
        *ARRAY_PUSH(&matches->addresses) = function->start;
    else if (strcasestr(function->name, matches->name) &&
             (!matches->similar || strlen(function->name) < strlen(matches->similar)))
        matches->similar = function->name;
}

static void add_probe(struct probes *probes, struct instance *instance, const char *name, const char *path,
                      uint64_t offset)
{
    /* The kernel takes only letters, digits and '_' in the name of an event. */
    AUTO_FREE char *event = must_format("f%zu_%.*s", probes->additions.count / 2, LONGEST_NAME, name);
    for (char *letter = event; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    for (int returns = 0; returns < 2; returns++) {
        const char *suffix = returns ? "__return" : "";
        words_add(&probes->additions, "%c:perfhost_%d/%s%s %s:0x%" PRIx64 " " PH_PROBE_STACK_FIELD "=$stack\n",
                  returns ? 'r' : 'p', getpid(), event, suffix, path, offset);
        words_add(&probes->removals, "-:perfhost_%d/%s%s\n", getpid(), event, suffix);
        AUTO_FREE char *request = must_format("perfhost_%d:%s%s", getpid(), event, suffix);
        *ARRAY_PUSH(&instance->requests.events) = arena_string(&instance->arena, request);
    }
}

static struct error *add_functions(struct probes *probes, struct instance *instance, struct binary *binary,
                                   const char *path, const char *name)
{
    const struct elf_file *file = binary_layout(binary);
    AUTO_FREE char *plain_path = must_format("/proc/self/fd/%d", probes->files.items[probes->files.count - 1]);
    if (elf_file_is_go(file))
        return error_failed(
            "%s is a Go program, which a probe on a return would crash.\nProfile it with: perfhost report -- COMMAND",
            path);
    if (file->header.e_ident[EI_CLASS] != ELFCLASS64)
        return error_failed(
            "%s is not a 64-bit program.\nPlace its probes with perf probe, and give latency their recording.", path);
    struct matches matches = {name};
    binary_each_function(binary, try_function, &matches);
    AUTO_FREE uint64_t *offsets = matches.addresses.items;
    if (!matches.addresses.count)
        return error_failed("%s has no function called '%s'.\n%s%s", path, name,
                            matches.similar
                                ? "The nearest is: "
                                : "Name it as perfhost report does. It must be neither stripped nor always inlined.",
                            matches.similar ?: "");
    if (probes->additions.count / 2 + matches.addresses.count > MOST_FUNCTIONS)
        return error_failed("the probes would be on more than %d functions.\nName fewer, or one by its mangled name.",
                            MOST_FUNCTIONS);
    for (size_t at = 0; at < matches.addresses.count; at++)
        add_probe(probes, instance, name, plain_path, offsets[at]);
    return NULL;
}

/* A name without a '/' that is no file here is sought on PATH. */
static char *locate(const char *file)
{
    AUTO_WORDS word_list programs = {0};
    if (access(file, F_OK) != 0)
        find_programs(file, &programs);
    return realpath(programs.count ? programs.items[0] : file, NULL);
}

static struct error *plan_probe(struct probes *probes, struct binary_cache *binary_cache, struct instance *instance,
                                const char *text)
{
    const char *colon = strchr(text, ':');
    if (!colon || colon == text || !colon[1] || colon[1] == ':')
        return error_usage("%s: a probe is FILE:FUNCTION, such as ./app:parse, not '%s'.", instance->name, text);
    AUTO_FREE char *file = must_format("%.*s", (int)(colon - text), text);
    AUTO_FREE char *path = locate(file);
    if (!path)
        return error_failed("cannot probe %s: %s.\nGive the path of a program or a library.", file, strerror(errno));
    struct search search = {.binary_cache = binary_cache, .account = instance->session->recording->account};
    search_at(&search, "", path);
    search_elsewhere(&search, "", path);
    AUTO_FREE char *failure = search.failure;
    if (!search.found.code) {
        found_files_close(&search.found);
        return error_failed("cannot probe %s: %s.", file, failure ?: "it has no code");
    }
    *ARRAY_PUSH(&probes->files) = open(path, O_PATH | O_CLOEXEC);
    struct binary *binary = binary_cache_intern(binary_cache, &search.found, BINARY_USER);
    struct error *error = add_functions(probes, instance, binary, file, colon + 1 + strspn(colon + 1, " "));
    binary_release(binary);
    return error;
}

/* The kernel refuses while perf still has the event open. */
static void remove_all(const void *argument)
{
    const struct probes *probes = argument;
    const int control = open(probes->control, O_WRONLY | O_APPEND);
    int attempts = 0;
    for (size_t at = 0; at < probes->removals.count; at++)
        while (write(control, probes->removals.items[at], strlen(probes->removals.items[at])) < 0 && errno == EBUSY &&
               attempts++ < REMOVAL_ATTEMPTS)
            poll(NULL, 0, MILLISECONDS_BETWEEN_ATTEMPTS);
}

static struct error *add_all(struct probes *probes)
{
    const bool is_usual = access("/sys/kernel/tracing/uprobe_events", F_OK) == 0 || errno == EACCES;
    probes->control = is_usual ? "/sys/kernel/tracing/uprobe_events" : "/sys/kernel/debug/tracing/uprobe_events";
    /* Without O_APPEND, opening it may remove the probes of others. */
    const int control = open(probes->control, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (control < 0)
        return error_failed("cannot place probes: %s.\n%s", strerror(errno),
                            errno == ENOENT
                                ? "Mount the kernel's tracing with: sudo mount -t tracefs nodev /sys/kernel/tracing"
                                : "Run as root.");
    bool is_placed = janitor_start(&probes->janitor, remove_all, probes);
    for (size_t at = 0; is_placed && at < probes->additions.count; at++)
        is_placed = write_all(control, probes->additions.items[at], strlen(probes->additions.items[at]));
    struct error *error =
        is_placed ? NULL
                  : error_failed("the kernel refused a probe: %s.\nIts reason is in /sys/kernel/tracing/error_log.",
                                 strerror(errno));
    close(control);
    return error;
}

struct error *probes_place(struct probes *probes, struct binary_cache *binary_cache, struct instance *const *instances,
                           size_t count)
{
    for (size_t at = 0; at < count; at++) {
        const string_list *requested = &instances[at]->requests.probes;
        for (size_t probe = 0; probe < requested->count; probe++)
            TRY(plan_probe(probes, binary_cache, instances[at], requested->items[probe]));
    }
    return probes->additions.count ? add_all(probes) : NULL;
}

void probes_remove(struct probes *probes)
{
    janitor_finish(&probes->janitor);
    for (size_t at = 0; at < probes->files.count; at++)
        close(probes->files.items[at]);
    free(probes->files.items);
    words_free(&probes->additions);
    words_free(&probes->removals);
}
