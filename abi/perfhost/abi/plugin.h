/* What a plugin exports: its descriptor, its options and its script vtable. */
#ifndef PERFHOST_ABI_PLUGIN_H
#define PERFHOST_ABI_PLUGIN_H

#include "records.h"

/* No interval follows. */
#define PH_INTERVAL_LAST 0x1U
/* The output holds earlier intervals, so a heading is there already. */
#define PH_INTERVAL_FOLLOWS_IN_OUTPUT 0x2U
/* The output will hold later intervals, so it is too early for a trailer. */
#define PH_INTERVAL_FOLLOWED_IN_OUTPUT 0x4U

/* One of the intervals of --interval. It is [call]. [since 1.2] */
typedef struct ph_interval {
    uint32_t size;
    uint32_t flags;
    /* From 0, as {n} in the name of an output. */
    uint64_t number;
    /* Nanoseconds after `origin`. The last interval ends with the recording. */
    uint64_t start;
    uint64_t end;
    /* When the first interval starts, on the recording's clock; 0 for a recording without a sample. */
    uint64_t origin;
} ph_interval;

/* The script vtable. Every slot may be NULL, and then costs nothing. One running plugin is called from one thread,
 * in this order:
 *
 *   configure
 *   begin, process_file_header, the records in time order, finish      or merge for each saved state, or run
 *   end                                                                or save
 *   destroy
 *
 * With --interval a plugin has one such life for each interval, unless it has the slot `interval`.
 *
 * A record goes to process_event_header, then to process_event_raw_data, then to its typed slot. Filters apply to
 * the typed slots alone. `state` is the descriptor's `state_size` bytes, zero at first and aligned to 64. Keep
 * everything there: the plugin may be running on other recordings, on other threads. */
typedef struct ph_script {
    uint32_t size;
    uint32_t reserved;

    /* The options are known, and no recording is open. */
    ph_status (*configure)(void *state, ph_host *host);
    /* The recording and its events are known. */
    ph_status (*begin)(void *state, ph_host *host);
    /* Write the result. */
    ph_status (*end)(void *state, ph_host *host);
    /* Always called once `configure` would have been, also after an error. It may only free things. */
    void (*destroy)(void *state, ph_host *host);

    ph_status (*process_file_header)(void *state, const ph_processed_file_header *header, ph_host *host);
    /* For every record, of known type or not; for a compressed one, for the records inside it. */
    ph_status (*process_event_header)(void *state, const ph_processed_event_header *header, ph_host *host);
    /* The whole record, header included, aligned to 8 bytes. The kernel's are in this machine's byte order. [call] */
    ph_status (*process_event_raw_data)(void *state, const uint8_t *data, uint32_t size, ph_host *host);

    /* A sample that read its group comes once for each member that counted, with the count as its period.
     * One with a deferred call chain comes in its place too, with its whole chain. */
    ph_status (*sample)(void *state, const ph_sample *sample, ph_host *host);
    ph_status (*comm)(void *state, const ph_comm_record *record, ph_host *host);
    ph_status (*fork)(void *state, const ph_task_record *record, ph_host *host);
    ph_status (*exit)(void *state, const ph_task_record *record, ph_host *host);
    ph_status (*mmap)(void *state, const ph_mmap_record *record, ph_host *host);
    ph_status (*context_switch)(void *state, const ph_switch_record *record, ph_host *host);
    ph_status (*lost)(void *state, const ph_lost_record *record, ph_host *host);
    ph_status (*throttle)(void *state, const ph_throttle_record *record, ph_host *host);
    ph_status (*aux)(void *state, const ph_aux_record *record, ph_host *host);
    ph_status (*decode_error)(void *state, const ph_decode_error *error, ph_host *host);

    /* Write all that has been read or merged to the output, in a form that `merge` takes: without ids, and in a
     * fixed byte order. The host adds the plugin's name, `state_version` and a checksum. */
    ph_status (*save)(void *state, ph_host *host);
    /* Add what a `save` wrote; `version` is the `state_version` that wrote it, never above this plugin's own.
     * The result must not depend on the order of the merges. `data` is [call], and is not to be trusted. */
    ph_status (*merge)(void *state, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host);

    /* A plugin with this slot reads no recording, runs alone and gets no `end`. The command after `--` is its own to
     * start. */
    ph_status (*run)(void *state, ph_host *host);

    /* The last record has been delivered, and `end` or `save` comes next: ids still have their meaning. A plugin that
     * only merges does not get it. [since 1.1] */
    ph_status (*finish)(void *state, ph_host *host);

    /* With --interval, an interval is over: write its result, and start afresh. For the last one this comes between
     * `finish` and `end`. With {n} or {time} in its name, the output is another file afterwards.
     *
     * Once it returns, the host may give out anew every id and free all that is [run], except for the options, the
     * recording, its events and their fields. An id in an open span keeps its meaning.
     *
     * It is for a plugin without results in the toolkit, and is not called with --save-state. [since 1.2] */
    ph_status (*interval)(void *state, const ph_interval *interval, ph_host *host);
} ph_script;

/* Kinds of option. The host refuses a value that does not fit. */
#define PH_OPTION_FLAG 0
#define PH_OPTION_TEXT 1
/* A decimal number that fits an int64_t. */
#define PH_OPTION_INTEGER 2
/* One of the words in `value_name`, which has '|' between them. */
#define PH_OPTION_CHOICE 3
/* A length of time, such as "250us" or "1.5 min". `option` gives it as decimal nanoseconds that fit an int64_t.
 * [since 1.2] */
#define PH_OPTION_DURATION 4

/* The option changes what `save` writes, so the host refuses to merge a state saved with another value. */
#define PH_OPTION_SHAPES_STATE 0x1U
/* When the user gives the option, the seconds of --time count from the first sample. [since 1.1] */
#define PH_OPTION_RELATIVE_TIME 0x2U

typedef struct ph_option {
    /* Without the dashes. It hides a host option of the same name or letter, but may not be one of plugin, new_script,
     * input (-i), output (-o), force (-f), help, save-state and merge-state. */
    const char *name;
    const char *help;
    /* What --help calls the value. NULL for a flag. */
    const char *value_name;
    /* NULL for none. */
    const char *default_value;
    uint32_t kind;
    uint16_t flags;
    /* The letter of its short form, or 0. */
    uint8_t letter;
    uint8_t reserved;
} ph_option;

/* The plugin will ask for symbols, so the host may start loading them early. Only speed depends on it. */
#define PH_PLUGIN_USES_SYMBOLS 0x1U
/* The output is not text, so the host refuses to write it to a terminal. */
#define PH_PLUGIN_BINARY_OUTPUT 0x2U
/* It takes several recordings by being run on each in turn, with one output and one `output_path`. [since 1.1] */
#define PH_PLUGIN_APPENDS 0x4U
/* The plugin will ask for the name, inlined functions and source line of most frames, so the host may look them up
 * while it reads. Only speed depends on it. [since 1.2] */
#define PH_PLUGIN_USES_LINES 0x8U

#define PH_NAME_SIZE 48

/* A plugin exports one constant of this type, named perfhost_plugin. It and all that it points to are static.
 * The host reads the members up to `name` from the file, before any of the plugin's code runs. */
typedef struct ph_plugin {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    /* The oldest minor version of the host that the plugin can work with. Set it to PH_ABI_MINOR, as the SDKs do,
     * unless the plugin asks with PH_HAS before it uses anything that came later. */
    uint16_t required_minor;
    uint16_t reserved;
    uint32_t flags;
    /* Letters, digits, '-' and '_', then a NUL. */
    char name[PH_NAME_SIZE];

    /* One line. */
    const char *summary;
    /* More for --help, or NULL. */
    const char *description;
    const ph_script *script;
    uint64_t state_size;
    /* PH_FIELD_ bits. Some event must have each of `needs`. A live run records both. */
    uint64_t needs;
    uint64_t wants;
    /* NULL, or an array that ends with an option whose name is NULL. */
    const ph_option *options;
    /* The size of one element of `options`. */
    uint32_t option_size;
    /* Raise it when `save` changes its format. */
    uint32_t state_version;
} ph_plugin;

#define PH_ENTRY_NAME "perfhost_plugin"

#endif
