/* The pieces of one trace buffer, read as one stream of packets. */
#ifndef PERFHOST_ITRACE_PT_STREAM_H
#define PERFHOST_ITRACE_PT_STREAM_H

#include <intel-pt.h>

#include "input/format.h"

struct piece {
    struct piece *next;
    struct bytes bytes;
    /* Where the bytes lie in the buffer's stream, and the TSC when they were copied out of it. */
    uint64_t offset;
    uint64_t reference;
    /* The bytes, when the piece owns them. */
    size_t copy_size;
    uint8_t copy[];
};

/* Zero is the empty stream, but for the first two members. */
struct stream {
    bool snapshots;
    /* Counts the bytes that all streams have copied and still hold. */
    size_t *held;

    struct piece *current;
    struct piece *waiting;
    struct piece *last_waiting;
    /* How much of the current piece has been read, and of all pieces before it. */
    size_t at;
    uint64_t passed;
    struct pt_packet_decoder *decoder;
    bool in_pebs_block;
    uint8_t pebs_item_size;
};

enum stream_result {
    STREAM_READY,
    /* Nothing more can be read until a piece is added. */
    STREAM_STARVED,
    /* What follows does not continue what came before: it is the first piece, or another snapshot. */
    STREAM_RESTARTED,
    /* Likewise, because pieces are missing. */
    STREAM_GAP,
    /* A byte that starts no packet has been skipped. */
    STREAM_BAD_PACKET,
};

/* Unless the piece's data is `lasting`, it is copied. */
void stream_add(struct stream *stream, const ph_aux_record *piece, bool lasting);
void stream_free(struct stream *stream);

/* The next packet that is not padding. */
enum stream_result stream_next(struct stream *stream, struct pt_packet *packet);
/* Makes the packet that was just read the next one again. */
void stream_put_back(struct stream *stream, const struct pt_packet *packet);
/* Skips to just before the next PSB. */
enum stream_result stream_seek_sync_point(struct stream *stream);

/* Looks ahead in the current piece. `*distance` starts at 0, and grows by the bytes that were looked at. */
bool stream_peek(struct stream *stream, size_t *distance, struct pt_packet *packet);

#endif
