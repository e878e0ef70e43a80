/* libperfhost: reading a recording in a program of your own. Plugins do not use it. All of it is [since 1.2].
 *
 * It hands out the structs and ids that a plugin gets. Here [call] means until the reader is next moved on, and [run]
 * until it is closed. One reader is used by one thread at a time; readers are independent of each other.
 *
 * The library prints nothing, and its threads take no signals but their own faults. A false size in a file is an error
 * or a gap. But if memory runs out for what a recording or a symbol file really holds, the process is aborted. */
#ifndef PERFHOST_ABI_READER_H
#define PERFHOST_ABI_READER_H

#include "host.h"
#include "records.h"

/* Leaves inlined functions out of stacks. */
#define PH_READ_NO_INLINES 0x1U
#define PH_READ_NO_DEMANGLE 0x2U
/* Records come in the order of the file, and not in that of their times. */
#define PH_READ_FILE_ORDER 0x4U
/* A processor trace is not decoded. */
#define PH_READ_NO_ITRACE 0x8U
/* Every record of the recording also comes as a PH_RECORD_RAW, before anything that is made of it. */
#define PH_READ_RAW 0x10U
/* The pieces of a processor trace come too, as PH_RECORD_AUX. */
#define PH_READ_AUX 0x20U
/* What the filters drop comes too, marked PH_DROPPED_BY_FILTER. */
#define PH_READ_DROPPED 0x40U

/* Set `size` to the size of the struct. Zero or NULL is the default for all else. The reader copies the strings. */
typedef struct ph_read_options {
    uint32_t size;
    /* PH_READ_ bits. */
    uint32_t flags;
    /* Each of the rest takes what the perfhost option of the same name takes. First the filters. */
    const char *event;
    const char *pid;
    const char *tid;
    const char *comms;
    const char *cpu;
    const char *time;
    const char *dsos;
    const char *symbols;
    const char *in_stack;

    const char *symfs;
    const char *kallsyms;
    const char *vmlinux;
    const char *buildid_dir;
    const char *jit_dir;

    const char *itrace;
    uint32_t max_stack;
    /* How many CPUs to keep busy. 0 is all that the process may use, and with 1 no thread is started. The records and
     * all answers are the same for any number. */
    uint32_t threads;
} ph_read_options;

/* Kinds of record. Each names the member of ph_record that is set. Skip a kind that you do not know. */
#define PH_RECORD_SAMPLE 0
#define PH_RECORD_COMM 1
/* These two have `task`. */
#define PH_RECORD_FORK 2
#define PH_RECORD_EXIT 3
#define PH_RECORD_MMAP 4
#define PH_RECORD_CONTEXT_SWITCH 5
#define PH_RECORD_LOST 6
#define PH_RECORD_THROTTLE 7
#define PH_RECORD_AUX 8
#define PH_RECORD_DECODE_ERROR 9
#define PH_RECORD_RAW 10
/* It has no member. A pipe has given all that can be put in order so far, and the next call may wait for more. */
#define PH_RECORD_PAUSE 11

/* Without PH_READ_DROPPED only a raw record has this flag, and never that of a sample. Of the filters, `cpu` alone
 * drops records other than samples. */
#define PH_DROPPED_BY_FILTER 0x1U

typedef union ph_record_data {
    const ph_sample *sample;
    const ph_comm_record *comm;
    const ph_task_record *task;
    const ph_mmap_record *mmap;
    const ph_switch_record *context_switch;
    const ph_lost_record *lost;
    const ph_throttle_record *throttle;
    const ph_aux_record *aux;
    const ph_decode_error *decode_error;
    /* The start of the record's `size` bytes, as `process_event_raw_data` gets them. */
    const ph_processed_event_header *raw;
} ph_record_data;

/* What the reader hands out. [call] */
typedef struct ph_record {
    uint32_t size;
    /* A PH_RECORD_ kind. */
    uint16_t kind;
    uint16_t flags;
    ph_record_data as;
} ph_record;

/* The recording cannot be read, or not as the options ask. Do not trust what was handed out before. */
#define PH_READ_ERROR_FAILED 0
/* An option makes no sense, or a service was given something bad. */
#define PH_READ_ERROR_MISUSED 1
/* The recording is damaged or cut short. What was handed out before is good. */
#define PH_READ_ERROR_DAMAGED 2

/* [run] */
typedef struct ph_read_error {
    uint32_t size;
    /* Treat a kind that you do not know as PH_READ_ERROR_FAILED. */
    uint32_t kind;
    /* It names the thing and the cause; a further line may give the cure. It may hold untrusted bytes. */
    const char *message;
} ph_read_error;

/* Codes of gaps. docs/gaps.md says what each means, and what its subject and amounts are. More may come. */
#define PH_GAP_OTHER 0
#define PH_GAP_LEFT_OUT 1
#define PH_GAP_DAMAGED 2
#define PH_GAP_DAMAGED_HEADER 3
#define PH_GAP_FILE_CHANGED 4
#define PH_GAP_LOST 5
#define PH_GAP_THROTTLED 6
#define PH_GAP_LATE_RECORDS 7
#define PH_GAP_UNKNOWN_RECORDS 8
#define PH_GAP_MISSING_MAPPINGS 9
#define PH_GAP_NO_SYMBOLS 10
#define PH_GAP_MISSING_NAMES 11
#define PH_GAP_UNREADABLE_DEBUG_DATA 12
#define PH_GAP_CUT_STACKS 13
#define PH_GAP_SKIPPED_CALLERS 14
#define PH_GAP_UNDECODED_TRACE 15
#define PH_GAP_TRACE_ERRORS 16
#define PH_GAP_UNMATCHED_NAME 17
#define PH_GAP_NOTHING_KEPT 18
#define PH_GAP_SHARED_CODE 19
#define PH_GAP_UNFINISHED_SPANS 20
#define PH_GAP_SHORT_PAYLOAD 21
#define PH_GAP_PLUGIN_NOTE 22
#define PH_GAP_MISSING_CALLS 23
#define PH_GAP_UNKNOWN_FILES 24

/* Whose gap it is. */
#define PH_OWNER_RECORDING 0
#define PH_OWNER_MODULE 1
#define PH_OWNER_PLUGIN 2

/* `samples` and `share` are known. */
#define PH_GAP_HAS_SHARE 0x1U

/* One thing that the results lack. No string is NULL, and each may hold untrusted bytes. */
typedef struct ph_gap {
    uint32_t size;
    /* A PH_GAP_ code. */
    uint32_t code;
    /* A PH_OWNER_ kind. */
    uint32_t owner_kind;
    uint32_t flags;
    /* The code as a word, such as "no-symbols". */
    const char *name;
    /* The name of the module or the plugin; "" for the recording. */
    const char *owner;
    /* The file or name that it is about, or "". */
    const char *subject;
    /* The samples that it affects, and their share of all, from 0 to 1. */
    uint64_t samples;
    double share;
    uint64_t amounts[3];
    /* For people: the words may change. `cure` is "" when there is none. */
    const char *message;
    const char *cure;
} ph_gap;

typedef struct ph_recording_reader ph_recording_reader;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Opens a file, a folder or a named pipe; "-" is standard input. `options` may be NULL. It never returns NULL: a reader
 * that could not be opened has an error and no records. */
ph_recording_reader *ph_recording_open(const char *path, const ph_read_options *options);
/* `reader` may be NULL. */
void ph_recording_close(ph_recording_reader *reader);

/* Applies records to the machine up to the next one to hand out. NULL at the end, and after an error. */
const ph_record *ph_recording_next(ph_recording_reader *reader);
/* The same, but it passes over all but the samples that the filters keep. [call] */
const ph_sample *ph_recording_next_sample(ph_recording_reader *reader);
/* The first error, or NULL. Ask after the last record, and again after the last use of a service. */
const ph_read_error *ph_recording_error(ph_recording_reader *reader);
/* What the records, names and stacks that were asked for so far lack, the worst first; it sets `*count`. Ask after the
 * last use of a service. The list is good until this is called again, or the reader is closed. */
const ph_gap *const *ph_recording_gaps(ph_recording_reader *reader, size_t *count);

/* The services, as a plugin has them. It serves `resize`, `trace` but for `add_handler`, and all from `recording` on.
 * `fail` gives the reader an error, `extension` finds no working table and `counters` is NULL. To call any other
 * service, or a helper of the SDK's toolkit, is an error. [run] */
ph_host *ph_recording_host(ph_recording_reader *reader);

/* Recordings and symbol files are mapped, and others may cut or overwrite them. A symbol file that changes costs its
 * module's names from then on, and is a gap. A recording that changes ends with an error: PH_READ_ERROR_DAMAGED if what
 * was handed out is still good, and otherwise PH_READ_ERROR_FAILED.
 *
 * A reader looks for that as it goes, but a cut between two looks raises SIGBUS, which kills the process. This installs
 * a handler for SIGBUS that prevents it, for all readers and for good. Any other SIGBUS goes to the handler that was
 * there before, so call it after installing your own. A second call does nothing. No other call installs a handler. */
void ph_catch_file_faults(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
