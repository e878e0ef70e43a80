#include "live/series.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/base_command.h"
#include "live/live.h"
#include "live/recorder/interrupts.h"
#include "output/destination.h"
#include "output/users.h"
#include "run/fleet.h"
#include "system/messages.h"
#include "util/os/folders.h"

struct series {
    struct run *total;
    const struct settings *settings;
    struct binary_cache *binary_cache;
    uint32_t runs;
    word_list base_command;
    bool compares;
    /* Where each run starts in standard input if that is a file; otherwise -1, and the runs read nothing. */
    off_t input_start;
    /* The folders that were made for --keep. */
    word_list folders;
    enum exit_code outcome;
};

/* One run of one command. */
struct turn {
    const struct series *series;
    bool is_base;
    char *label;
    enum live_ending ending;
};

static off_t start_of_input(void)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
}

/* The caller frees it. */
static char *folder_of_side(const struct series *series, bool is_base)
{
    return must_format("%s%s", series->settings->keep, !series->compares ? "" : is_base ? "/base" : "/new");
}

/* As with a file, no stranger may lead it elsewhere, and under sudo it is for the user who called. */
static struct error *make_folder(struct series *series, const char *path)
{
    struct destination place = {0};
    struct error *error = destination_find(&place, path);
    const bool is_new = !error && !place.exists;
    struct owner_ids caller;
    if (is_new && mkdirat(place.folder, place.name, ACCESSPERMS) != 0) {
        error = cannot_write(path, errno);
    } else if (is_new) {
        words_add(&series->folders, "%s", path);
        if (find_sudo_caller(&caller))
            (void)!fchownat(place.folder, place.name, caller.user, caller.group, AT_SYMLINK_NOFOLLOW);
    }
    destination_free(&place);
    return error;
}

/* Recordings from an earlier series would be read as part of this one. */
static struct error *make_keep_folders(struct series *series)
{
    AUTO_FREE char *folder = must_copy(series->settings->keep);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
    AUTO_WORDS word_list names = {0};
    if (strcmp(folder, "-") == 0 || (list_folder(folder, &names) ? names.count : errno == ENOTDIR))
        return error_usage("with several runs, --keep takes a new or empty folder, and %s is not one.\n"
                           "Remove it, or name another.",
                           folder);
    TRY(make_folder(series, folder));
    for (int is_base = 0; series->compares && is_base <= !!series->base_command.count; is_base++) {
        AUTO_FREE char *side = folder_of_side(series, is_base);
        TRY(make_folder(series, side));
    }
    return NULL;
}

static struct error *prepare(struct series *series)
{
    const bool has_command = *series->settings->command;
    if (!has_command && series->settings->base_command)
        return error_usage("--base-command has no command to be compared with.\nName that after --.");
    if (!has_command && !series->settings->duration)
        return error_usage("--runs needs an end to each run.\nPass --duration, or name a command after --.");
    if (series->settings->base_command) {
        TRY(base_command_split(series->settings->base_command, &series->base_command));
        TRY(live_check_program(series->base_command.items[0]));
        base_command_equate(series->settings->reading.wanted_names, (const char *const *)series->base_command.items,
                            series->settings->command);
    }
    if (has_command)
        TRY(live_check_program(series->settings->command[0]));
    return series->settings->keep ? make_keep_folders(series) : NULL;
}

static bool read_turn(void *context, struct run *run)
{
    struct turn *turn = context;
    const struct series *series = turn->series;
    const bool has_input = series->input_start >= 0 && lseek(STDIN_FILENO, series->input_start, SEEK_SET) >= 0;
    const struct live_options options = {.label = turn->label, .without_input = !has_input};
    turn->ending = live_read(run, series->binary_cache, options);
    if (turn->ending == LIVE_INTERRUPTED && !run->reader->order) {
        /* The runs before it are good, and the shortfall tells the rest. */
        error_free(run->error);
        run->error = NULL;
        return false;
    }
    if (turn->is_base)
        base_command_rename(run->session->machine, run->settings->command, series->settings->command);
    return turn->ending == LIVE_WHOLE || (turn->ending != LIVE_NOT_RECORDED && !series->compares);
}

/* Among the others, it would spoil a later comparison. A folder does not stand for its hidden files. */
static void set_aside(const struct series *series, const char *kept)
{
    AUTO_FREE char *aside = must_format("%s/.unfinished.data", series->settings->keep);
    rename(kept, aside);
}

/* Returns whether the run was merged. */
static bool take_turn(struct series *series, struct turn *turn, uint32_t number)
{
    struct settings settings = *series->settings;
    AUTO_FREE char *folder = settings.keep ? folder_of_side(series, turn->is_base) : NULL;
    const int digits = snprintf(NULL, 0, "%" PRIu32, series->runs);
    AUTO_FREE char *kept = folder ? must_format("%s/%0*" PRIu32 ".data", folder, digits, number) : NULL;
    settings.keep = kept;
    settings.defers_gaps = true;
    if (turn->is_base)
        settings.command = (const char *const *)series->base_command.items;
    bool is_merged;
    const struct fleet_member member = {&settings, "-", read_turn, turn};
    series->outcome = worse_exit_code(
        series->outcome, fleet_merge_one(series->total, series->binary_cache, &member, turn->is_base, &is_merged));
    if (kept && turn->ending != LIVE_WHOLE)
        set_aside(series, kept);
    return is_merged;
}

/* Stopping a profile with Ctrl-C is no failure. */
static struct error *describe_shortfall(const struct series *series, const struct turn *turn, uint32_t merged)
{
    AUTO_FREE char *result =
        merged ? must_format("The result has %" PRIu32 " of the %" PRIu32 " runs.", merged, series->runs)
               : must_copy("There is no result.");
    const bool is_interrupted = turn->ending == LIVE_INTERRUPTED;
    if (is_interrupted && merged && !series->compares) {
        note("%s was interrupted.\n%s", turn->label, result);
        return NULL;
    }
    return error_failed("%s %s%s.\n%s", turn->label, is_interrupted ? "was interrupted" : "failed",
                        series->compares ? ", so the comparison does not pass" : "", result);
}

/* Each side always follows the other, so that neither gains more from warm caches, and a drift hits both. */
static struct error *take_turns(struct series *series, uint32_t *merged)
{
    for (uint32_t number = 1; number <= series->runs; number++) {
        for (int is_base = !!series->base_command.count; is_base >= 0; is_base--) {
            AUTO_FREE char *label = must_format("run %" PRIu32 "%s", number, is_base ? " of the base" : "");
            struct turn turn = {series, is_base, label, interrupts_came() ? LIVE_INTERRUPTED : LIVE_WHOLE};
            const bool is_merged = turn.ending == LIVE_WHOLE && take_turn(series, &turn, number);
            *merged += is_merged && !is_base;
            if (turn.ending == LIVE_NOT_RECORDED)
                return *merged ? describe_shortfall(series, &turn, *merged) : NULL;
            if (!is_merged || turn.ending != LIVE_WHOLE)
                return describe_shortfall(series, &turn, *merged);
        }
    }
    return NULL;
}

enum exit_code series_merge(struct run *total, struct binary_cache *binary_cache, struct error **shortfall)
{
    const struct settings *settings = total->settings;
    struct series series = {total,
                            settings,
                            binary_cache,
                            MAX(settings->runs, 1),
                            .compares = live_compares(settings),
                            .input_start = start_of_input()};
    uint32_t merged = 0;
    *shortfall = prepare(&series) ?: take_turns(&series, &merged);
    AUTO_FREE char *gaps = run_describe_merged_gaps(total);
    if (gaps)
        note("missing from the results of the runs:%s", gaps);
    if (!merged)
        run_give_up(total);
    /* This removes only those that stayed empty. */
    for (size_t at = series.folders.count; at--;)
        rmdir(series.folders.items[at]);
    words_free(&series.folders);
    words_free(&series.base_command);
    return series.outcome;
}
