#include "toolkit/file/files.h"

#include <fcntl.h>
#include <limits.h>

#include "filter/time_ranges.h"
#include "util/os/perf_clock.h"

/* What the kernel ends a text with, when it has no room for the rest. */
#define CUT_MARK "..."

enum { SHORTEST_CUT_PATH = 32 };

const ph_file no_file = {sizeof no_file, PH_FILE_NONE, PH_NO_VALUE, ""};

/* On the recording's clock. 0 unless the recording is of this machine as it runs now. */
static uint64_t time_now(const struct files *files)
{
    const ph_recording *recording = &files->pairing->toolkit->session->recording->view;
    return recording->flags & PH_RECORDING_LIVE && recording->clock_id >= 0 ? read_clock(recording->clock_id) : 0;
}

static void replace_table(struct files *files, uint32_t process, struct descriptors *table)
{
    struct descriptors **place = ARRAY_REACH(&files->tables, process);
    descriptors_release(*place);
    *place = table;
}

struct holder files_holder(struct files *files, uint32_t task)
{
    struct pairing *pairing = files->pairing;
    const uint32_t process = pairing_process_of(pairing, task);
    const int32_t pid = pairing->tasks.items[process].view.tid;
    struct descriptors **table = ARRAY_REACH(&files->tables, process);
    if (UNLIKELY(!*table))
        *table = descriptors_new(pid);
    /* All tasks outside perf's PID namespace have the pid 0. */
    if (UNLIKELY(files->is_blind || (*table)->is_torn || pid <= 0 ||
                 ((*table)->losses_before != pairing->losses.count &&
                  losses_touch(&pairing->losses, (*table)->losses_before, 0, NO_TASK))))
        descriptors_forget_all(*table, pid);
    (*table)->losses_before = pairing->losses.count;
    return (struct holder){files, process, pid, *table};
}

void files_enter_folder(struct holder holder, struct open_file *folder)
{
    /* "." stands for the folder that the process started in. */
    if (!folder || holder.table->folder_is_torn) {
        open_file_release(folder);
        folder = open_file_new(PH_FILE_UNKNOWN, must_format("[unknown: folder of %" PRId32 "]", holder.pid));
        folder->is_vague = true;
    }
    descriptors_set(holder.table, (struct slot){AT_FDCWD, SLOT_OPEN, STAYS_AT_EXEC, folder,
                                                .was_looked_up = holder.table->folder_is_torn});
}

static void tear_folder(struct holder holder)
{
    holder.table->folder_is_torn = true;
    files_enter_folder(holder, NULL);
}

void files_unshare(struct holder *holder, bool descriptors)
{
    struct files *files = holder->files;
    const ph_thread_id thread = files->pairing->tasks.items[holder->process].thread;
    const bool has_threads =
        thread != NO_ID && files->pairing->machine->threads.items[thread]->process->live_threads > 1;
    const bool is_shared = descriptors_are_shared(holder->table);
    if (!descriptors && (has_threads || is_shared))
        tear_folder(*holder);
    else if (has_threads)
        holder->table->is_torn = true;
    else if (is_shared)
        replace_table(files, holder->process, holder->table = descriptors_copy(holder->table));
}

void files_share(struct files *files, uint32_t child, uint32_t parent, bool shares_folder)
{
    const struct holder holder = files_holder(files, parent);
    struct descriptors *table = holder.table;
    if (!shares_folder)
        tear_folder(holder);
    table->references++;
    replace_table(files, pairing_process_of(files->pairing, child), table);
}

struct open_file *files_unknown(int32_t pid, int32_t number, enum gap_cause gap)
{
    const bool is_folder = number == AT_FDCWD;
    struct open_file *file =
        open_file_new(is_folder ? PH_FILE_PATH : PH_FILE_UNKNOWN,
                      is_folder    ? must_copy(".")
                      : number < 0 ? must_format("[unknown: an fd of %" PRId32 "]", pid)
                                   : must_format("[unknown: fd %" PRId32 " of %" PRId32 "]", number, pid));
    file->is_vague = true;
    file->gap = is_folder ? GAP_NONE : gap;
    file->view.flags = is_folder ? PH_FILE_RELATIVE : 0;
    return file;
}

struct open_file *files_take(struct holder holder, int32_t number)
{
    const struct slot *slot = descriptors_find(holder.table, number);
    if (LIKELY(slot && slot->file))
        return open_file_hold(slot->file);
    if (number < 0 && number != AT_FDCWD)
        return NULL;
    const bool is_inherited = !slot && !holder.table->has_unseen;
    struct open_file *file =
        files_unknown(is_inherited ? holder.table->origin : holder.pid, number, GAP_UNKNOWN_DESCRIPTORS);
    descriptors_set(holder.table, (struct slot){number, SLOT_PERHAPS_OPEN, UNKNOWN_AT_EXEC, file});
    return open_file_hold(file);
}

void files_rename(struct open_file *file, char *name)
{
    free((char *)file->view.name);
    file->view.name = name;
    file->is_vague = false;
    file->gap = GAP_NONE;
    file->life = 0;
}

static void add_look(struct files *files, struct file_look look)
{
    look.file->awaited = files->looks_gone + files->looks.count + 1;
    open_file_hold(look.witness);
    open_file_hold(look.file);
    *ARRAY_PUSH(&files->looks) = look;
}

void files_look_up(struct holder holder, struct open_file *file, int32_t number)
{
    struct files *files = holder.files;
    struct slot *slot = file->is_vague && !file->awaited ? descriptors_find(holder.table, number) : NULL;
    if (!slot || slot->file != file || slot->was_looked_up)
        return;
    slot->was_looked_up = true;
    const uint64_t now = time_now(files);
    struct open_file *better = now ? running_file(&files->sockets, holder.pid, number, now) : NULL;
    if (!better || (better->is_vague && file->view.kind == PH_FILE_SOCKET)) {
        open_file_release(better);
        return;
    }
    file->look = ++files->look_count;
    file->looked_in = holder.table;
    file->looked_at = number;
    add_look(files, (struct file_look){time_now(files), file->look, files->pairing->losses.count, file, file, better,
                                       holder.pid});
}

/* A link may lie anywhere in a path, so ".." has to stay. */
static char *joined_path(const char *folder, const char *path)
{
    char *joined = must_copy(*path == '/' || strcmp(folder, "/") == 0 ? "" : folder);
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length != 1 || *path != '.')
            append_format(&joined, "/%.*s", (int)length, path);
    }
    if (!*joined)
        append_format(&joined, "/");
    return joined;
}

bool is_cut_path(const char *path)
{
    return strlen(path) >= SHORTEST_CUT_PATH && ends_with(path, CUT_MARK);
}

static struct open_file *file_in(const struct open_file *folder, const char *path)
{
    const bool is_cut = is_cut_path(path);
    char *name = joined_path(folder ? folder->view.name : "", path);
    /* A program that keeps going down and up again would make the name grow for ever. */
    const bool is_too_long = strlen(name) > 2 * (size_t)PATH_MAX;
    if (is_too_long)
        memcpy(name + PATH_MAX, CUT_MARK, sizeof CUT_MARK);
    struct open_file *file = open_file_new(PH_FILE_PATH, name);
    file->view.flags = (is_cut || is_too_long ? PH_FILE_CUT : 0) | (folder ? folder->view.flags : 0) |
                       (folder && folder->view.kind != PH_FILE_PATH ? PH_FILE_RELATIVE : 0);
    file->is_vague = file->view.flags;
    file->gap = file->view.flags & PH_FILE_CUT ? GAP_CUT_PATHS : GAP_NONE;
    return file;
}

struct open_file *files_at_path(struct holder holder, int32_t folder, const char *path)
{
    struct files *files = holder.files;
    if (holder.table->folder_is_torn)
        files_enter_folder(holder, NULL);
    struct open_file *start = *path == '/' ? NULL : files_take(holder, folder);
    if (start)
        files_look_up(holder, start, folder);
    struct open_file *file = file_in(start, path);
    if (start && start->awaited) {
        struct file_look look = files->looks.items[start->awaited - 1 - files->looks_gone];
        look.file = file;
        look.better = file_in(look.better, path);
        add_look(files, look);
    }
    open_file_release(start);
    return file;
}

static uint64_t late_key(struct files *files, uint64_t key)
{
    struct toolkit *toolkit = files->pairing->toolkit;
    const size_t index = files->free_late_keys.count ? files->free_late_keys.items[--files->free_late_keys.count]
                                                     : toolkit->late_keys.count;
    *ARRAY_REACH(&toolkit->late_keys, index) = key;
    return LATE_KEY_TAG << 32 | index;
}

const ph_file *files_name_anew(struct holder holder, struct open_file *file, int32_t number)
{
    struct files *files = holder.files;
    struct toolkit *toolkit = files->pairing->toolkit;
    files_look_up(holder, file, number);
    if (file->life != files->life) {
        file->life = files->life;
        file->uses = 0;
        file->view.key = text_key(toolkit, file->view.name);
    }
    if (file->awaited && is_text_key(file->view.key)) {
        file->view.key = late_key(files, file->view.key);
        file->uses = 0;
    }
    file->uses += !toolkit->muted;
    files->uses_by_gap[file->gap] += !toolkit->muted;
    return &file->view;
}

static void take_back(struct files *files)
{
    while (files->lent.count)
        open_file_release(files->lent.items[--files->lent.count]);
}

const ph_file *files_show_present(struct files *files, uint32_t task, int32_t number)
{
    if (files->lent_at != files->pairing->toolkit->session->offset)
        take_back(files);
    files->lent_at = files->pairing->toolkit->session->offset;
    struct open_file *file = *ARRAY_PUSH(&files->lent) =
        number < 0 ? NULL : files_take(files_holder(files, task), number);
    return files_show(files, task, file, number);
}

static void take_name(struct files *files, struct open_file *file, const struct open_file *better)
{
    struct toolkit *toolkit = files->pairing->toolkit;
    if (file->life == files->life && !is_text_key(file->view.key)) {
        toolkit->late_keys.items[(uint32_t)file->view.key] = text_key(toolkit, better->view.name);
        files->uses_by_gap[file->gap] -= file->uses;
        files->uses_by_gap[better->gap] += file->uses;
    }
    files_rename(file, must_copy(better->view.name));
    file->view.kind = better->view.kind;
    file->view.flags = better->view.flags;
    file->gap = better->gap;
    file->is_vague = better->gap != GAP_NONE;
}

static void end_look(struct files *files, const struct file_look *look, bool holds)
{
    const struct seen_losses *losses = &files->pairing->losses;
    look->file->awaited = 0;
    if (holds && look->witness->look == look->number && look->file->is_vague &&
        !losses_touch(losses, look->losses_before, 0, NO_TASK))
        take_name(files, look->file, look->better);
    else if (look->witness == look->file)
        look->witness->look = 0;
    if (look->witness == look->file)
        look->witness->looked_in = NULL;
    open_file_release(look->witness);
    open_file_release(look->file);
    open_file_release(look->better);
}

void files_settle_looks(struct files *files, uint64_t time)
{
    while (files->first_look < files->looks.count && files->looks.items[files->first_look].time < time)
        end_look(files, &files->looks.items[files->first_look++], true);
    if (files->first_look <= files->looks.count / 2)
        return;
    files->looks.count -= files->first_look;
    files->looks_gone += files->first_look;
    memmove(files->looks.items, files->looks.items + files->first_look, files->looks.count * sizeof(struct file_look));
    files->first_look = 0;
}

/* An idle process sends no record that would show the recording to have gone on. A look also holds if it was made well
 * before the end, and the descriptor is still the same. */
static bool is_still_so(struct files *files, const struct file_look *look, uint64_t now)
{
    enum { LEAST_AGE = NANOSECONDS_PER_SECOND / 10 };
    if (look->witness != look->file)
        return true;
    struct open_file *again = now > look->time + LEAST_AGE && look->witness->looked_in
                                  ? running_file(&files->sockets, look->pid, look->witness->looked_at, now)
                                  : NULL;
    const bool is_same = again && strcmp(again->view.name, look->better->view.name) == 0;
    open_file_release(again);
    return is_same;
}

static ph_status finish(struct follower *follower, bool is_last)
{
    struct files *files = (struct files *)follower;
    struct toolkit *toolkit = files->pairing->toolkit;
    files_settle_looks(files, files->pairing->last_time);
    for (const uint64_t now = time_now(files); is_last && files->first_look < files->looks.count; files->first_look++) {
        const struct file_look *look = &files->looks.items[files->first_look];
        end_look(files, look, is_still_so(files, look, now));
    }
    for (enum gap_cause cause = GAP_NONE + 1; cause < GAP_CAUSES; cause++)
        if (files->uses_by_gap[cause])
            gaps_add(&toolkit->gaps,
                     &(struct gap){cause, toolkit_plugin_name(toolkit), .amounts = {files->uses_by_gap[cause]}});
    memset(files->uses_by_gap, 0, sizeof files->uses_by_gap);
    files->life++;
    return PH_CONTINUE;
}

static void see_exec(struct files *files, uint32_t process)
{
    const struct pairing *pairing = files->pairing;
    const struct settings *settings = pairing->toolkit->settings;
    const struct task *task = &pairing->tasks.items[process];
    const uint64_t now = time_now(files);
    if (now && *settings->command && task->is_command)
        replace_table(files, process,
                      descriptors_of_command(&files->sockets, task->view.tid, !records_series(settings), now));
    struct descriptors *table = files_holder(files, process).table;
    if (descriptors_are_shared(table) || table->is_torn || table->folder_is_torn)
        replace_table(files, process, table = descriptors_copy(table));
    descriptors_exec(table);
}

/* A child may be gone before its folder can be looked up, so its parent's is. */
static void see_fork(struct files *files, uint32_t child, uint32_t parent)
{
    const struct holder holder = files_holder(files, parent);
    struct open_file *folder = holder.table->folder_is_torn ? NULL : files_take(holder, AT_FDCWD);
    if (folder)
        files_look_up(holder, folder, AT_FDCWD);
    open_file_release(folder);
    replace_table(files, child, descriptors_copy(holder.table));
}

static ph_status see_turn(struct follower *follower, const struct turn *turn)
{
    struct files *files = (struct files *)follower;
    if (turn->time != NO_TIME)
        files_see_time(files, turn->time);
    const bool is_shared = turn->task < files->tables.count && files->tables.items[turn->task];
    if (turn->kind == TURN_FORK && pairing_process_of(files->pairing, turn->task) == turn->task && !is_shared)
        see_fork(files, turn->task, turn->from);
    else if (turn->kind == TURN_EXEC)
        see_exec(files, turn->task);
    else if (turn->kind == TURN_PROCESS_END && turn->task < files->tables.count)
        replace_table(files, turn->task, NULL);
    return PH_CONTINUE;
}

/* It comes after the spans and locals, which may hold late keys. */
static void list_kept(const struct follower *follower, struct number_map *kept)
{
    const struct toolkit *toolkit = ((const struct files *)follower)->pairing->toolkit;
    for (uint32_t index = 0; index < toolkit->late_keys.count; index++)
        if (number_map_get(kept, index) != NO_ID)
            number_map_set(kept, (uint32_t)toolkit->late_keys.items[index], 0);
}

static void forget(struct follower *follower, const struct number_map *kept)
{
    struct files *files = (struct files *)follower;
    const struct pairing *pairing = files->pairing;
    for (size_t at = 0; at < pairing->free_tasks.count; at++)
        if (pairing->free_tasks.items[at] < files->tables.count)
            replace_table(files, pairing->free_tasks.items[at], NULL);
    files->life++;
    files->free_late_keys.count = 0;
    for (uint32_t index = 0; index < pairing->toolkit->late_keys.count; index++)
        if (number_map_get(kept, index) == NO_ID)
            *ARRAY_PUSH(&files->free_late_keys) = index;
}

static void free_files(struct follower *follower)
{
    struct files *files = (struct files *)follower;
    while (files->first_look < files->looks.count)
        end_look(files, &files->looks.items[files->first_look++], false);
    for (size_t at = 0; at < files->tables.count; at++)
        descriptors_release(files->tables.items[at]);
    take_back(files);
    free(files->lent.items);
    free(files->tables.items);
    free(files->looks.items);
    free(files->free_late_keys.items);
    running_sockets_free(&files->sockets);
    free(files);
}

struct files *files_of(struct toolkit *toolkit)
{
    struct pairing *pairing = pairing_of(toolkit);
    if (!pairing->files) {
        pairing->files = NEW(struct files);
        *pairing->files = (struct files){{.stage = STAGE_FILES,
                                          .see_turn = see_turn,
                                          .finish = finish,
                                          .list_kept = list_kept,
                                          .forget = forget,
                                          .free = free_files},
                                         pairing,
                                         .life = 1};
        pairing_add_follower(pairing, &pairing->files->follower);
    }
    return pairing->files;
}
