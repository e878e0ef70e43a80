/* One process's table of descriptors, as far as it is known. */
#ifndef PERFHOST_TOOLKIT_FILE_DESCRIPTORS_H
#define PERFHOST_TOOLKIT_FILE_DESCRIPTORS_H

#include <perfhost/abi/files.h>

#include "gaps/gap.h"
#include "util/memory.h"

/* What any number of descriptors stand for. */
struct open_file {
    /* It owns its name. */
    ph_file view;
    uint32_t references;
    /* Whether the running system may know a better name, and the gap that each use is until then, or GAP_NONE. */
    bool is_vague;
    enum gap_cause gap;

    /* The `life` of the files that `view.key` and `uses` belong to; 0 when it has no key. */
    uint64_t life;
    uint64_t uses;
    /* The look at the running system that will name it, or 0. Closing the descriptor that was looked at makes it 0. */
    uint64_t look;
    const struct descriptors *looked_in;
    int32_t looked_at;
    /* The place in the queue, from 1, of the look at it or at its folder that has a better name; or 0. */
    uint64_t awaited;
};

/* It takes the name, and has one reference. */
struct open_file *open_file_new(uint32_t kind, char *name);
/* `file` may be NULL for both. */
static inline struct open_file *open_file_hold(struct open_file *file)
{
    if (file)
        file->references++;
    return file;
}

void open_file_release(struct open_file *file);

enum at_exec { STAYS_AT_EXEC, CLOSES_AT_EXEC, UNKNOWN_AT_EXEC };

struct slot {
    int32_t number;
    enum slot_state { SLOT_CLOSED, SLOT_OPEN, SLOT_PERHAPS_OPEN } state : 8;
    enum at_exec at_exec : 8;
    /* NULL when it is closed. */
    struct open_file *file;
    /* A look that failed here, as for a process that had ended, may succeed through another descriptor of the file. */
    bool was_looked_up;
};

/* Processes that were cloned with CLONE_FILES share one. The working folder has the number AT_FDCWD. */
struct descriptors {
    uint32_t references;
    /* By number. */
    ARRAY(struct slot) slots;
    struct slot folder;
    /* The process whose descriptors were inherited where there is no slot. */
    int32_t origin;
    /* A descriptor without a slot is closed, unless it is below `open_below`, where none was free. */
    bool is_complete;
    int32_t open_below;
    /* A call may have made descriptors whose numbers were not seen. */
    bool has_unseen;
    /* The slots that have come to be perhaps open since the last such call lie from the first to the second. */
    int32_t least_doubted;
    int32_t most_doubted;
    /* The calls that take or free numbers: how many have begun, and how many are under way. Those have a reference. */
    uint64_t changes_begun;
    uint32_t changes_under_way;
    /* Its users no longer have the same descriptors, or the same folder, so nothing can be known of these. */
    bool is_torn;
    bool folder_is_torn;
    /* For its owner: how many losses had been seen when it was last checked. */
    uint64_t losses_before;
};

/* Nothing is known of it. */
struct descriptors *descriptors_new(int32_t pid);
struct descriptors *descriptors_copy(const struct descriptors *table);
/* `table` may be NULL. */
void descriptors_release(struct descriptors *table);
void descriptors_forget_all(struct descriptors *table, int32_t pid);

static inline bool descriptors_are_shared(const struct descriptors *table)
{
    return table->references - table->changes_under_way > 1;
}

/* NULL when there is none. It is valid until the table changes. */
struct slot *descriptors_find(struct descriptors *table, int32_t number);
/* It takes the caller's reference to the file. */
void descriptors_set(struct descriptors *table, struct slot slot);
/* The same for a number that the kernel chose, which was the lowest that was free. */
void descriptors_add(struct descriptors *table, struct slot slot);
void descriptors_close(struct descriptors *table, uint32_t first, uint32_t last);
void descriptors_close_at_exec(struct descriptors *table, uint32_t first, uint32_t last);
/* The descriptor is about to be replaced, so a look at it may show either file. */
void descriptors_cancel_look(struct descriptors *table, int32_t number);
void descriptors_exec(struct descriptors *table);

/* The two numbers that a pipe or a pair of sockets gets, which the kernel does not record. False if in doubt. */
bool descriptors_next_pair(struct descriptors *table, int32_t numbers[2]);
/* A call may have made descriptors, with any numbers that were free. */
void descriptors_add_unseen(struct descriptors *table);

#endif
