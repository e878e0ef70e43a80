/* What libperfhost exports, but for ph_recording_next. */
#include <inttypes.h>

#include "delivery/findings.h"
#include "filter/wanted_names.h"
#include "gaps/wording.h"
#include "itrace/itrace.h"
#include "library/guest.h"
#include "util/os/mapping.h"

enum {
    WANTED_RECORDS = PH_READ_RAW | PH_READ_AUX | PH_READ_DROPPED,
    KNOWN_FLAGS = PH_READ_NO_INLINES | PH_READ_NO_DEMANGLE | PH_READ_FILE_ORDER | PH_READ_NO_ITRACE | WANTED_RECORDS,
};

/* A later header may have made the struct longer. What this library does not know of it must be unused. */
static struct error *copy_options(const ph_read_options *given, ph_read_options *options)
{
    if (!given)
        return NULL;
    if (given->size < offsetof(ph_read_options, event) || given->size % _Alignof(ph_read_options))
        return error_usage("the options cannot have the size %" PRIu32 ".\nSet `size` to sizeof(ph_read_options).",
                           given->size);
    memcpy(options, given, MIN(given->size, sizeof *options));
    bool has_unknown = options->flags & ~KNOWN_FLAGS;
    for (size_t at = sizeof *options; at < given->size; at++)
        has_unknown |= ((const char *)given)[at] != 0;
    return has_unknown ? error_usage("the options have one that this libperfhost does not know.\nUpgrade libperfhost.")
                       : NULL;
}

static const char *kept(struct guest *guest, const char *text)
{
    return text ? arena_string(&guest->arena, text) : NULL;
}

static struct read_settings settings_of(struct guest *guest, const ph_read_options *options)
{
    return (struct read_settings){
        .symbols = {.symfs = kept(guest, options->symfs),
                    .kallsyms = kept(guest, options->kallsyms),
                    .vmlinux = kept(guest, options->vmlinux),
                    .build_id_folder = kept(guest, options->buildid_dir),
                    .jit_folder = kept(guest, options->jit_dir),
                    .demangle = !(options->flags & PH_READ_NO_DEMANGLE),
                    .threads = options->threads},
        .filters = {.pids = kept(guest, options->pid),
                    .tids = kept(guest, options->tid),
                    .comms = kept(guest, options->comms),
                    .cpus = kept(guest, options->cpu),
                    .time = kept(guest, options->time),
                    .dsos = kept(guest, options->dsos),
                    .symbols = kept(guest, options->symbols),
                    .in_stack = kept(guest, options->in_stack),
                    .events = kept(guest, options->event)},
        .itrace = kept(guest, options->itrace),
        .no_itrace = options->flags & PH_READ_NO_ITRACE,
        .inlines = !(options->flags & PH_READ_NO_INLINES),
        .max_stack = MIN(options->max_stack, (uint32_t)LARGEST_MAX_STACK),
        .file_order = options->flags & PH_READ_FILE_ORDER,
    };
}

static struct error *start(struct guest *guest, const char *path, const ph_read_options *options)
{
    struct read_settings *settings = &guest->settings;
    if (!path)
        return error_usage("the program passed NULL as the path of the recording.");
    if (options->max_stack > LARGEST_MAX_STACK)
        return error_usage("--max-stack %" PRIu32 " is out of range.\nGive a number from 1 to %d.", options->max_stack,
                           LARGEST_MAX_STACK);
    if (settings->itrace)
        TRY(itrace_check_options(settings->itrace));
    TRY(read_settings_check_paths(settings));
    TRY(wanted_names_parse(&settings->filters, &settings->wanted_names));
    TRY(filter_new(guest->reader->session, (struct filter_extras){0}));
    TRY(reader_open(guest->reader,
                    (struct order_options){-1, settings->file_order, options->threads != 1, options->threads}));
    return reader_start(guest->reader, settings->itrace);
}

ph_recording_reader *ph_recording_open(const char *path, const ph_read_options *options)
{
    struct guest *guest = NEW(struct guest);
    ph_read_options known = {0};
    struct error *error = copy_options(options, &known);
    guest->settings = settings_of(guest, &known);
    guest->binary_cache = binary_cache_new(&guest->settings.symbols);
    ph_recording_reader *reader = guest->reader = reader_new(&guest->settings, guest->binary_cache, path ?: "");
    reader->guest = guest;
    reader->wanted = known.flags & WANTED_RECORDS;
    guest_offer_services(guest);
    reader_check(reader, error ?: start(guest, path, &known));
    return reader;
}

void ph_recording_close(ph_recording_reader *reader)
{
    if (!reader)
        return;
    struct guest *guest = reader->guest;
    reader_end(reader);
    services_free(&guest->services);
    reader_free(reader);
    binary_cache_free(guest->binary_cache);
    wanted_names_free(guest->settings.wanted_names);
    arena_free(&guest->gap_views);
    arena_free(&guest->arena);
    free(guest);
}

const ph_sample *ph_recording_next_sample(ph_recording_reader *reader)
{
    for (const ph_record *record; (record = ph_recording_next(reader));)
        if (record->kind == PH_RECORD_SAMPLE && !(record->flags & PH_DROPPED_BY_FILTER))
            return record->as.sample;
    return NULL;
}

const ph_read_error *ph_recording_error(ph_recording_reader *reader)
{
    static const uint32_t kinds[] = {[ERROR_FAILED] = PH_READ_ERROR_FAILED,
                                     [ERROR_USAGE] = PH_READ_ERROR_MISUSED,
                                     [ERROR_DAMAGED] = PH_READ_ERROR_DAMAGED};
    struct guest *guest = reader->guest;
    if (reader->error && !guest->error.size)
        guest->error =
            (ph_read_error){sizeof guest->error, kinds[reader->error->kind], kept(guest, reader->error->message)};
    return guest->error.size ? &guest->error : NULL;
}

static void find_gaps(ph_recording_reader *reader, struct gaps *gaps)
{
    struct session *session = reader->session;
    /* Until then, a name may yet match. */
    if (reader->read_to_end && session->filter) {
        filter_account(session);
        filter_end(session->filter);
    }
    if (reader->error && reader->error->kind == ERROR_DAMAGED)
        account_report(session->recording->account, &(struct gap){GAP_DAMAGED});
    reader_find_gaps(reader, 0, gaps);
}

const ph_gap *const *ph_recording_gaps(ph_recording_reader *reader, size_t *count)
{
    struct gaps gaps = {0};
    find_gaps(reader, &gaps);
    AUTO_FREE struct gap *all = gaps_sorted(&gaps);
    struct arena *arena = &reader->guest->gap_views;
    arena_free(arena);
    const ph_gap **views = arena_allocate(arena, (gaps.list.count + 1) * sizeof(ph_gap *));
    for (size_t at = 0; at < gaps.list.count; at++) {
        const ph_gap view = gap_view(&gaps, &all[at], arena);
        views[at] = memcpy(arena_allocate(arena, sizeof view), &view, sizeof view);
    }
    *count = gaps.list.count;
    gaps_free(&gaps);
    return views;
}

ph_host *ph_recording_host(ph_recording_reader *reader)
{
    return &reader->guest->services.host;
}

void ph_catch_file_faults(void)
{
    catch_mapping_faults();
}
