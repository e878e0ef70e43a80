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

/* Nearly all packets are short TNT, TIP and MTC packets, and a call of libipt for each would take a fifth of the time.
 * These two read the next packet if it is such a one, away from the end of a piece. */
enum { LONGEST_COMMON_PACKET = 9 };

static inline const uint8_t *stream_common_bytes(const struct stream *stream)
{
    const struct piece *piece = stream->current;
    const bool usable = piece && !stream->in_pebs_block && piece->bytes.size - stream->at >= LONGEST_COMMON_PACKET;
    return usable ? piece->bytes.data + stream->at : NULL;
}

static inline bool stream_next_branch(struct stream *stream, struct pt_packet *packet)
{
    enum { SHORTEST_TNT = 4, TIP_MASK = 0x1f, TIP = 0x0d, COMPRESSION_SHIFT = 5 };
    const uint8_t *bytes = stream_common_bytes(stream);
    if (!bytes)
        return false;
    const unsigned compression = bytes[0] >> COMPRESSION_SHIFT;
    if (bytes[0] % 2 == 0 && bytes[0] >= SHORTEST_TNT) {
        /* The bits lie between a leading 1 and the last bit. */
        const uint8_t count = (uint8_t)(30 - __builtin_clz(bytes[0]));
        *packet = (struct pt_packet){ppt_tnt_8, 1, .payload.tnt = {count, bytes[0] >> 1 ^ 1U << count}};
    } else if ((bytes[0] & TIP_MASK) == TIP && compression >= pt_ipc_update_16 && compression <= pt_ipc_sext_48) {
        uint64_t ip;
        memcpy(&ip, bytes + 1, sizeof ip);
        *packet = (struct pt_packet){ppt_tip, (uint8_t)(1 + 2 * compression),
                                     .payload.ip = {compression, ip & ((1ULL << 16 * compression) - 1)}};
    } else {
        return false;
    }
    stream->at += packet->size;
    return true;
}

static inline bool stream_next_mtc(struct stream *stream, struct pt_packet *packet)
{
    enum { MTC = 0x59 };
    const uint8_t *bytes = stream_common_bytes(stream);
    if (!bytes || bytes[0] != MTC)
        return false;
    *packet = (struct pt_packet){ppt_mtc, 2, .payload.mtc = {bytes[1]}};
    stream->at += packet->size;
    return true;
}

#endif
