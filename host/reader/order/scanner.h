/* The first pass over the records: it frames, unpacks and swaps them, and finds the runs that are already in order. */
#ifndef PERFHOST_ORDER_SCANNER_H
#define PERFHOST_ORDER_SCANNER_H

#include <sys/queue.h>

#include "input/block.h"
#include "input/recording.h"
#include "input/stream.h"
#include "record/layout.h"

/* The most that may follow an AUXTRACE or TRACING_DATA record through a pipe. */
#define MAX_PIPED_PAYLOAD (4ULL << 30)

/* Records that lie side by side in memory. */
struct span {
    const record_header *begin;
    const record_header *end;
    /* Where the first one lies in its file. Unpacked records all count as lying where their compressed record does. */
    uint64_t offset;
    bool unpacked;
    /* What follows an AUXTRACE or TRACING_DATA record, which has a span to itself. */
    struct bytes payload;
    struct block *block;
};

enum segment_kind {
    /* The kernel's records, in time order. */
    SEGMENT_RUN,
    /* The kernel's records, without times. */
    SEGMENT_UNTIMED,
    /* One of perf's own records. */
    SEGMENT_OWN,
};

struct segment {
    struct span span;
    enum segment_kind kind;
    bool has_samples;
    bool owns_payload;
    uint64_t first_time;
    uint64_t last_time;
};

void segment_release(struct segment *segment);

struct batch {
    STAILQ_ENTRY(batch) link;
    size_t count;
    /* How much of the file has been read. */
    uint64_t progress;
    bool is_last;
    /* Why a file's records ended early, or NULL; and where. */
    const char *fault;
    uint64_t fault_offset;
    /* The index of its file. */
    size_t file;
    struct segment segments[];
};

struct scanner;

/* It takes what it needs of the recording now, so it can run on another thread. */
struct scanner *scanner_new(const struct recording *recording, struct block_pool *pool);
void scanner_free(struct scanner *scanner);

/* Turns to a file, once the one before it has given its last batch. */
void scanner_begin(struct scanner *scanner, struct stream *file);
/* Reads about a block's worth, or what a pipe has at hand. The caller frees the batch. */
struct batch *scanner_next(struct scanner *scanner);

/* Adds the layouts of a recording's events, from the event `first` on. */
void layouts_add_events(struct layouts *layouts, const struct recording *recording, size_t first);

#endif
