/* A gap: one thing that a result lacks, as a record. It has no words; causes.c has those. */
#ifndef PERFHOST_GAPS_GAP_H
#define PERFHOST_GAPS_GAP_H

#include <stdbool.h>

#include <perfhost/abi/reader.h>

/* Each has a row in causes.c, with its public code, its kind of owner, its sentence and its cures. */
enum gap_cause {
    GAP_NONE,
    /* `owner` is the module's name, and `subject` the file that changed or was cut while it was read. */
    GAP_MODULE_CHANGED,
    /* The same for a file of the recording, which has no `owner`. */
    GAP_RECORDING_CHANGED,
    GAP_CAUSES
};

enum { GAP_AMOUNTS = 3 };

/* A text that does not apply is NULL or "". */
struct gap {
    enum gap_cause cause;
    /* The name of the module or of the plugin, if the cause has such an owner. */
    const char *owner;
    /* The file, option or name that it is about. */
    const char *subject;
    /* Text from elsewhere, such as strerror's. */
    const char *detail;
    /* How many samples it affects, if `is_counted`. */
    uint64_t samples;
    bool is_counted;
    uint64_t amounts[GAP_AMOUNTS];
};

#endif
