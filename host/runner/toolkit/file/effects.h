/* What each system call does to descriptors. */
#ifndef PERFHOST_TOOLKIT_FILE_EFFECTS_H
#define PERFHOST_TOOLKIT_FILE_EFFECTS_H

#include "toolkit/file/files.h"

/* The descriptors that one call was given, as they were when it began. Zero is none. */
struct given_files {
    uint32_t count;
    int32_t numbers[2];
    /* Each has a reference, or is NULL for a negative number. */
    struct open_file *files[2];
    /* The descriptor that it made, or NULL. */
    struct open_file *made;
    /* The table in which it takes or frees a number, or NULL; and which of that table's changes it is, or 0 if another
     * was under way. */
    struct descriptors *changed;
    uint64_t change;
};

void given_files_add(struct given_files *given, struct holder holder, int32_t number);
void given_files_release(struct given_files *given);

struct effect;

/* NULL for a call that changes no descriptor. */
const struct effect *effect_of(const char *call);
/* Whether a wrong name is likely where the call was not recorded. */
bool effect_is_essential(const struct effect *effect);
/* The argument whose text it needs, or PH_CALL_ARGUMENTS. */
uint32_t effect_path_argument(const struct effect *effect);

/* `effect` may be NULL for both. */
void effect_enter(const struct effect *effect, struct holder holder, const ph_call *call, struct given_files *given);
/* For a call that has a result. `path` is that text, or NULL if it was not recorded. */
void effect_leave(const struct effect *effect, struct holder holder, const ph_call *call, const char *path,
                  struct given_files *given);

#endif
