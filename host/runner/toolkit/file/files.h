/* The descriptors of every process, and the names that a plugin gets for them. */
#ifndef PERFHOST_TOOLKIT_FILE_FILES_H
#define PERFHOST_TOOLKIT_FILE_FILES_H

#include "toolkit/file/running_files.h"
#include "toolkit/span/pairing.h"

/* A name from the running system. The recording lags behind that, so the name holds only if the descriptor that was
 * looked at is still the same when the recording reaches that time. */
struct file_look {
    uint64_t time;
    uint64_t number;
    uint64_t losses_before;
    /* The file that was looked at, the one that is to be named, and its better self. */
    struct open_file *witness;
    struct open_file *file;
    struct open_file *better;
    int32_t pid;
};

struct files {
    struct follower follower;
    struct pairing *pairing;
    /* By the task of a main thread. Each is NULL until it is used. */
    ARRAY(struct descriptors *) tables;
    /* Without close in the recording, any descriptor may be another by now. */
    bool is_blind;
    /* What `files_show_present` has given out at one offset in the recording. */
    ARRAY(struct open_file *) lent;
    uint64_t lent_at;
    /* It grows whenever the keys that files have may have lost their meaning, and is never 0. */
    uint64_t life;
    uint64_t uses_by_gap[GAP_CAUSES];

    /* Those from `first_look` on wait, in the order in which they were made. */
    ARRAY(struct file_look) looks;
    size_t first_look;
    uint64_t look_count;
    /* How many have left the array. */
    uint64_t looks_gone;
    ARRAY(uint32_t) free_late_keys;
    struct running_sockets sockets;
};

extern const ph_file no_file;

/* In `configure`. The pairing owns the result. */
struct files *files_of(struct toolkit *toolkit);

/* A process, as the task of its main thread, and its table. */
struct holder {
    struct files *files;
    uint32_t process;
    int32_t pid;
    struct descriptors *table;
};

struct holder files_holder(struct files *files, uint32_t task);
/* The child gets its parent's table itself, and no copy. */
void files_share(struct files *files, uint32_t child, uint32_t parent, bool shares_folder);
/* A thread of the process gets descriptors of its own, or else a folder. */
void files_unshare(struct holder *holder, bool descriptors);
/* The process has gone to a folder. It takes the caller's reference, and NULL is one that is not known. */
void files_enter_folder(struct holder holder, struct open_file *folder);

/* A file that nothing is known of, perhaps not even its number. `gap` says why. */
struct open_file *files_unknown(int32_t pid, int32_t number, enum gap_cause gap);
/* What a descriptor or AT_FDCWD stands for, with a reference for the caller. NULL for a negative number. */
struct open_file *files_take(struct holder holder, int32_t number);
/* Whether the kernel recorded only its start. */
bool is_cut_path(const char *path);
/* The file at a path, which starts from the descriptor `folder` unless it is absolute. */
struct open_file *files_at_path(struct holder holder, int32_t folder, const char *path);
/* In a live run, asks the running system for a better name of the file, which the process has under `number`. */
void files_look_up(struct holder holder, struct open_file *file, int32_t number);
/* It takes the name. */
void files_rename(struct open_file *file, char *name);

const ph_file *files_name_anew(struct holder holder, struct open_file *file, int32_t number);

/* What the plugin gets for a file that the process has or had under `number`. It counts as a use. */
static inline const ph_file *files_show(struct files *files, uint32_t task, struct open_file *file, int32_t number)
{
    if (!file)
        return &no_file;
    return LIKELY(file->life == files->life && !file->is_vague)
               ? &file->view
               : files_name_anew(files_holder(files, task), file, number);
}

/* The same for what a task's process has under `number` now. It lasts as long as the current record. */
const ph_file *files_show_present(struct files *files, uint32_t task, int32_t number);

void files_settle_looks(struct files *files, uint64_t time);

/* Call it before each change, with the time that the recording has reached. */
static inline void files_see_time(struct files *files, uint64_t time)
{
    if (UNLIKELY(files->first_look < files->looks.count))
        files_settle_looks(files, time);
}

#endif
