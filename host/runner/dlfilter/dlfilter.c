/* Running one of perf's dlfilters. */
#include "dlfilter/dlfilter.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <unistd.h>

#include "dlfilter/dlfilter_services.h"
#include "load/guard.h"
#include "load/inspect.h"
#include "system/messages.h"
#include "util/os/files.h"

/* Before and after the host's own filters. */
enum dlfilter_stage { DLFILTER_EARLY, DLFILTER_LATE, DLFILTER_STAGES };

static const char *const stage_names[DLFILTER_STAGES] = {"filter_event_early", "filter_event"};

struct dlfilter {
    char *path;
    const char *name;
    void *handle;
    dlfilter_start_function *start;
    dlfilter_stop_function *stop;
    dlfilter_filter_function *stages[DLFILTER_STAGES];
    /* The filter's own. */
    void *data;
    bool running;
    struct output *shared;
    struct dlfilter_context context;
};

/* As in perf, a bare name is a file here, or else one of the filters that come with perf. */
static char *find_file(const char *name)
{
    if (strchr(name, '/'))
        return must_copy(name);
    const char *const folders[] = {getenv("PERF_EXEC_PATH"), "/usr/lib/perf-core", "/usr/libexec/perf-core"};
    for (size_t i = 0; i < LENGTH_OF(folders) && access(name, F_OK) != 0; i++) {
        if (!folders[i] || !*folders[i])
            continue;
        char *path = must_format("%s/dlfilters/%s", folders[i], name);
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return must_format("./%s", name);
}

static struct error *validate(const char *path, bool force)
{
    const char *const entries[] = {stage_names[DLFILTER_EARLY], stage_names[DLFILTER_LATE], "start", "stop", NULL};
    bool is_filter;
    TRY(inspect_shared_object(path, entries, &is_filter));
    if (!is_filter)
        return error_failed(
            "%s is not a dlfilter: it exports none of filter_event, filter_event_early, start and stop.\n"
            "A perfhost plugin is loaded with --plugin.",
            path);
    return force ? NULL : inspect_ownership(path);
}

static struct error *offer_services(const struct dlfilter *dlfilter)
{
    void *table = dlsym(dlfilter->handle, DLFILTER_TABLE_NAME);
    if (!table)
        return NULL;
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    if (dladdr1(table, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_size < DLFILTER_TABLE_SLOTS * sizeof(void *))
        return error_failed("%s: its " DLFILTER_TABLE_NAME " is smaller than the interface's.\n"
                            "Declare it as `struct perf_dlfilter_fns perf_dlfilter_fns;`, with perf's header.",
                            dlfilter->path);
    guard_enter(dlfilter->name, DLFILTER_TABLE_NAME);
    memcpy(table, &dlfilter_services, sizeof dlfilter_services);
    guard_leave();
    return NULL;
}

static struct error *load(struct dlfilter *dlfilter)
{
    guard_enter(dlfilter->name, "its constructors");
    dlfilter->handle = dlopen(dlfilter->path, RTLD_NOW | RTLD_LOCAL);
    guard_leave();
    if (!dlfilter->handle)
        return error_failed("cannot load the dlfilter: %s", dlerror());
    dlfilter->start = (dlfilter_start_function *)dlsym(dlfilter->handle, "start");
    dlfilter->stop = (dlfilter_stop_function *)dlsym(dlfilter->handle, "stop");
    for (int stage = 0; stage < DLFILTER_STAGES; stage++)
        dlfilter->stages[stage] = (dlfilter_filter_function *)dlsym(dlfilter->handle, stage_names[stage]);
    return offer_services(dlfilter);
}

static struct error *ask(struct dlfilter *dlfilter, enum dlfilter_stage stage, const ph_sample *sample, bool doomed,
                         bool *keep)
{
    struct dlfilter_context *context = &dlfilter->context;
    if (dlfilter->shared)
        output_before_stdio(dlfilter->shared);
    dlfilter_context_show(context, sample, doomed);
    guard_enter(dlfilter->name, stage_names[stage]);
    const int answer = dlfilter->stages[stage](dlfilter->data, &context->shown, context);
    guard_leave();
    context->sample = NULL;
    *keep = answer == 0;
    if (answer >= 0)
        return NULL;
    return error_failed("the dlfilter %s failed: its %s returned %d for the sample at offset %#" PRIx64 " of %s.",
                        dlfilter->name, stage_names[stage], answer, context->session->offset,
                        context->session->recording->label);
}

static struct error *ask_early(void *dlfilter, const ph_sample *sample, bool doomed, bool *keep)
{
    return ask(dlfilter, DLFILTER_EARLY, sample, doomed, keep);
}

static struct error *ask_late(void *dlfilter, const ph_sample *sample, bool doomed, bool *keep)
{
    return ask(dlfilter, DLFILTER_LATE, sample, doomed, keep);
}

struct error *dlfilter_open(const struct settings *settings, struct session *session, struct filter_extras *extras,
                            struct dlfilter **result)
{
    struct dlfilter *dlfilter = NEW(struct dlfilter);
    dlfilter->path = find_file(settings->dlfilter);
    dlfilter->name = base_name(dlfilter->path);
    dlfilter_context_init(&dlfilter->context, session, &settings->dlfilter_arguments);
    struct error *error = validate(dlfilter->path, settings->force);
    if (!error)
        error = load(dlfilter);
    if (error) {
        dlfilter_close(dlfilter);
        return error;
    }
    extras->early = dlfilter->stages[DLFILTER_EARLY] ? ask_early : NULL;
    extras->late = dlfilter->stages[DLFILTER_LATE] ? ask_late : NULL;
    extras->context = *result = dlfilter;
    return NULL;
}

void dlfilter_close(struct dlfilter *dlfilter)
{
    if (!dlfilter)
        return;
    dlfilter_stop(dlfilter);
    if (dlfilter->handle) {
        guard_enter(dlfilter->name, "its destructors");
        dlclose(dlfilter->handle);
        guard_leave();
    }
    dlfilter_context_free(&dlfilter->context);
    free(dlfilter->path);
    free(dlfilter);
}

struct error *dlfilter_start(struct dlfilter *dlfilter, struct output *shared)
{
    dlfilter->shared = shared;
    guard_enter(dlfilter->name, "start");
    const int answer = dlfilter->start ? dlfilter->start(&dlfilter->data, &dlfilter->context) : 0;
    guard_leave();
    if (answer)
        return error_failed("the dlfilter %s failed: its start returned %d.\nIt may need other --dlarg values.",
                            dlfilter->name, answer);
    dlfilter->running = true;
    return NULL;
}

void dlfilter_stop(struct dlfilter *dlfilter)
{
    if (!dlfilter->running || !dlfilter->stop)
        return;
    dlfilter->running = false;
    guard_enter(dlfilter->name, "stop");
    const int answer = dlfilter->stop(dlfilter->data, &dlfilter->context);
    guard_leave();
    /* perf ignores the answer, so a filter that works there may return anything. */
    if (answer < 0)
        note("the dlfilter %s returned %d from stop.", dlfilter->name, answer);
}
