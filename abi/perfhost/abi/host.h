/* The services that the host offers a plugin. */
#ifndef PERFHOST_ABI_HOST_H
#define PERFHOST_ABI_HOST_H

#include "names.h"
#include "recording.h"
#include "sample.h"

/* The free part of the output buffer. A plugin may write there and move `cursor`. It never grows. */
typedef struct ph_output {
    char *cursor;
    char *end;
} ph_output;

/* The most that `make_room` can promise. */
#define PH_OUTPUT_ROOM 65536

/* Kinds of `request`. The host refuses a run whose plugins disagree on the decoding or the order. */
/* An event for a live run to record, as `perf record -e` spells it. Each event is recorded once, however many plugins,
 * handlers and options ask for it, by name or by a pattern such as "syscalls:sys_exit_*". Of several periods the user's
 * holds, or else the shortest.
 * A plugin that declares PH_FIELD_CALLCHAIN asks for a stack with each of its events. With the term of
 * "syscalls:sys_exit_read/call-graph=no/", this request asks for none. The event still has a stack if any other request
 * for it, even one of the same plugin, asks for one. [since 1.2] */
#define PH_REQUEST_EVENT 1
/* In that request, it may follow a tracepoint and lead to a filter in the kernel's syntax: "sched:sched_switch if
 * prev_state == 2". The plugin may still get other samples, since others may ask for those. [since 1.2] */
#define PH_EVENT_FILTER_MARK " if "
/* One more argument of `perf record` for a live run, such as "--switch-events". */
#define PH_REQUEST_RECORD_ARGUMENT 2
/* How to decode a processor trace when the user passes no --itrace, spelled as that option's value. */
#define PH_REQUEST_ITRACE 3
/* Records in the order of the file, as with `--order file`. The text is "". */
#define PH_REQUEST_FILE_ORDER 4
/* For a live run, probes on all the code of a function, as "FILE:FUNCTION". The host removes them. [since 1.1]
 * There is a tracepoint for its entries, one whose name adds "__return" for its returns and tail jumps, and one that
 * adds "__step" for all else that it takes to pair those. One that would have no probe is left out. */
#define PH_REQUEST_PROBE 5
/* The same, without probes on the returns of the functions that it ends with a jump to. [since 1.2] */
#define PH_REQUEST_PROBE_UNTIL_JUMP 6

/* The fields of those tracepoints. The stack pointer is that before the probed instruction, and so the same at each
 * step of one call. */
#define PH_PROBE_STACK_FIELD "perfhost_stack"
/* The rest is [since 1.2]. The return address; on arm64, it may be signed in the bits from 48 up. */
#define PH_PROBE_CALLER_FIELD "perfhost_caller"
/* A number for each function that was requested. */
#define PH_PROBE_FUNCTION_FIELD "perfhost_function"
/* Followed by 0, 1 and so on: eight bytes of the name that was requested in each, the first in the lowest bits. */
#define PH_PROBE_NAME_FIELD "perfhost_name"
#define PH_PROBE_LONGEST_NAME 512
/* Followed by 0 to 5: the registers of the first integer arguments, at an entry. And that of the result. */
#define PH_PROBE_ARGUMENT_FIELD "perfhost_arg"
#define PH_PROBE_RESULT_FIELD "perfhost_result"
/* Only for Go, whose stacks move: a call keeps its goroutine, and its distance from the top of the stack. */
#define PH_PROBE_GOROUTINE_FIELD "perfhost_goroutine"
#define PH_PROBE_STACK_TOP_FIELD "perfhost_stack_top"
/* What the probed instruction is: the bits below, which apply in their order. */
#define PH_PROBE_STEPS_FIELD "perfhost_steps"
#define PH_PROBE_ENTRY 0x1U
/* A function that it may jump to starts here. Unless a FOLLOWED jump led here, that is another call. */
#define PH_PROBE_ARRIVAL 0x2U
/* The conditional jump before it was not taken. */
#define PH_PROBE_NOT_TAKEN 0x4U
/* It jumps to an entry, which then begins no new call. */
#define PH_PROBE_REPEAT 0x8U
/* It jumps out of the function, to another whose return ends the call. */
#define PH_PROBE_JUMP 0x10U
/* Where it jumps, the returns have probes; or they have none. A jump that the loader binds may have both bits. */
#define PH_PROBE_FOLLOWED 0x20U
#define PH_PROBE_UNFOLLOWED 0x40U
#define PH_PROBE_RETURN 0x80U
/* Calls of other functions run it too. */
#define PH_PROBE_SHARED 0x100U
/* It belongs to a call only after a FOLLOWED jump. */
#define PH_PROBE_IN_CALLEE 0x200U

/* A note that names something missing from the result. With --strict it fails the run. */
#define PH_NOTE_INCOMPLETE 0x1U
/* For helpers that find a bug in the plugin: it fails when its callback returns, as after a misused service. The
 * message follows its name: "used the index -1 in a table". [since 1.2] */
#define PH_NOTE_MISUSE 0x2U

/* Each running plugin has a ph_host of its own, which is [run]. Call its services from inside a callback, on that
 * callback's thread, in any callback unless [configure] says that one alone.
 *
 * A service that is given a bad id, a NULL or a sample that is not the current one returns a harmless value, never
 * a NULL that its comment does not mention, and the plugin fails when its callback returns. */
struct ph_host {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    /* The host's release, such as "1.0.0". [run] */
    const char *version;
    /* Both tables last as long as the process, and so may a ph_counters. */
    const struct ph_trace_api *trace;
    const struct ph_counter_api *counters;

    /* Read this pointer anew in each callback. The host notices a failed write, and fails the plugin. */
    ph_output *output;
    /* Leaves at least `bytes`, at most PH_OUTPUT_ROOM, between the output's `cursor` and `end`. */
    void (*make_room)(ph_host *host, uint64_t bytes);
    void (*write)(ph_host *host, const void *bytes, uint64_t count);
    /* For a library that writes by name: the path of an empty file, which becomes the output when `end` succeeds.
     * Do not mix it with `write`. NULL when none can be made, which fails the plugin. [run] */
    const char *(*output_path)(ph_host *host);

    /* Sets the message for the error that the callback is about to return, and returns `status`. */
    ph_status (*fail)(ph_host *host, ph_status status, const char *message);
    /* Tells the user something, on standard error. */
    void (*note)(ph_host *host, uint32_t flags, const char *message);

    /* As realloc, aligned to 16 bytes, but new bytes are zero and the host frees what is left after `destroy`.
     * A size of 0 frees and gives NULL. When memory runs out the run ends with a message, so no other call does. */
    void *(*resize)(ph_host *host, void *memory, uint64_t bytes);

    /* The value of the `index`th use of a declared option: "" for a flag, NULL past the last use. An option that
     * was not given has its default as use 0. [run] */
    const char *(*option)(ph_host *host, const char *name, uint32_t index);
    /* The words after `--`, ending with NULL. [run] */
    const char *const *(*command)(ph_host *host);
    /* Adds to the descriptor's `needs` and `wants`. [configure] */
    void (*declare_fields)(ph_host *host, uint64_t needs, uint64_t wants);
    /* Returns 0 for a PH_REQUEST_ kind that this host does not know. [configure] */
    uint32_t (*request)(ph_host *host, uint32_t kind, const char *text);

    /* Before `begin`, and in a plugin that only merges, the recording is blank and has no events. */
    const ph_recording *(*recording)(ph_host *host);
    /* The bytes of a feature section, in the writer's byte order, or NULL when there is none. [run] */
    const uint8_t *(*feature)(ph_host *host, uint32_t bit, uint64_t *size);
    /* A pipe can bring more events after `begin`. */
    uint32_t (*event_count)(ph_host *host);
    const ph_event *(*event)(ph_host *host, ph_event_id event);
    /* The origin of the record being delivered; NULL for perf's own records and outside a record. [call] */
    const ph_sample *(*record_origin)(ph_host *host);
    /* For the raw slots, which see every record: 0 when the user's filters drop this one. Samples count as kept. */
    uint32_t (*record_is_kept)(ph_host *host);

    const ph_thread *(*thread)(ph_host *host, ph_thread_id thread);
    /* Whether a tid has been seen; if so, `*thread` gets the thread that has it now. */
    uint32_t (*find_thread)(ph_host *host, int32_t tid, ph_thread_id *thread);
    /* [run] */
    const char *(*comm_name)(ph_host *host, ph_comm_id comm);
    const ph_module *(*module)(ph_host *host, ph_module_id module);
    const ph_symbol *(*symbol)(ph_host *host, ph_symbol_id symbol);
    const ph_frame *(*frame)(ph_host *host, ph_frame_id frame);

    /* The frame of the sample's `ip`. */
    ph_frame_id (*sample_frame)(ph_host *host, const ph_sample *sample);
    /* The frame of any address, in the sample's process and at its time. `sample` may be a record's origin. */
    ph_frame_id (*address_frame)(ph_host *host, const ph_sample *sample, uint64_t address);
    /* The sample's call stack, from its call chain, stack copy or branch stack; without any, its `ip` alone. */
    ph_stack_id (*sample_stack)(ph_host *host, const ph_sample *sample);
    /* The frames of a stack in a PH_VIEW_, leaf first; `*count` gets their number. [run] */
    const ph_frame_id *(*stack_frames)(ph_host *host, ph_stack_id stack, uint32_t view, uint32_t *count);
    /* A PH_END_ value. */
    uint32_t (*stack_end)(ph_host *host, ph_stack_id stack);

    /* The first call for a module loads its symbols. PH_UNKNOWN when the address has none. */
    ph_symbol_id (*frame_symbol)(ph_host *host, ph_frame_id frame);
    /* As `frame_symbol`, for perf's "name+0x1c": an inlined function has the start and length of the one that holds it.
     */
    ph_symbol_id (*frame_perf_symbol)(ph_host *host, ph_frame_id frame);
    /* The functions inlined at a frame's address, innermost first, and last the function that holds them.
     * The first call for a module loads its debug data. [run] */
    const ph_frame_id *(*frame_inlines)(ph_host *host, ph_frame_id frame, uint32_t *count);
    const ph_source *(*frame_source)(ph_host *host, ph_frame_id frame);
    /* The frame's address as the linker laid the file out, which objdump and addr2line take; 0 without the file. */
    uint64_t (*frame_link_address)(ph_host *host, ph_frame_id frame);
    /* Copies up to `count` bytes from a module, at an address as its frames have them. Returns how many. */
    uint64_t (*read_code)(ph_host *host, ph_module_id module, uint64_t address, void *bytes, uint64_t count);
    /* The file to print with `frame_source`'s line, in the format of perf 6.1. For code without debug data it is "??",
     * or "" where perf prints no line, or NULL where it prints the module and address instead. [run] */
    const char *(*frame_perf_source_file)(ph_host *host, ph_frame_id frame);

    /* A further table of services by its name and version, such as "spans/1", or NULL when this host has none such.
     * The table's header gives the name, as a PH_EXTENSION_ constant, and the type. It starts with `uint32_t size`
     * and lasts as long as the process. The search compares names, so keep the answer. [since 1.1] */
    const void *(*extension)(ph_host *host, const char *name);
    /* The run-time address of each frame that `stack_frames` gives for the sample's stack in this view. [call]
     * [since 1.1] */
    const uint64_t *(*sample_addresses)(ph_host *host, const ph_sample *sample, uint32_t view);
};

#endif
