/* The pieces of one trace buffer, read as one stream of packets. */
#ifndef PERFHOST_ITRACE_PT_STREAM_H
#define PERFHOST_ITRACE_PT_STREAM_H

#include <intel-pt.h>

#include "itrace/pt/pieces.h"

/* Zero is the empty stream, but for the first two members. */
struct stream {
    bool snapshots;
    struct piece_store *store;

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

/* The stream takes over the piece, which is not empty. */
void stream_add(struct stream *stream, struct piece *piece);
void stream_free(struct stream *stream);

/* The next packet that is not padding. */
enum stream_result stream_next(struct stream *stream, struct pt_packet *packet);
/* Makes the packet that was just read the next one again. */
void stream_put_back(struct stream *stream, const struct pt_packet *packet);
/* Skips to just before the next PSB. */
enum stream_result stream_seek_sync_point(struct stream *stream);

/* Looks ahead in the current piece. `*distance` starts at 0, and grows by the bytes that were looked at. */
bool stream_peek(struct stream *stream, size_t *distance, struct pt_packet *packet);

/* Whether a short TNT packet, or a TIP packet with an address, is next and is sure to be read without trouble. */
static inline bool stream_has_plain_branch(const struct stream *stream)
{
    enum { LONGEST_TIP = 9, SHORTEST_TNT = 4, TIP_16 = 0x2d, TIP_32 = 0x4d, TIP_48 = 0x6d };
    if (stream->in_pebs_block || stream->current->bytes.size - stream->at < LONGEST_TIP)
        return false;
    const uint8_t opcode = stream->current->bytes.data[stream->at];
    return opcode % 2 ? opcode == TIP_16 || opcode == TIP_32 || opcode == TIP_48 : opcode >= SHORTEST_TNT;
}

#endif
