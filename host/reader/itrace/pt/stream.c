/* Joining the pieces of a trace buffer, and reading its packets with libipt. */
#include "itrace/pt/stream.h"

static const char PSB[] = "\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82\x02\x82";
enum { PSB_SIZE = sizeof PSB - 1, PSB_UNIT = 2, MOST_PADDING = 7, MOST_OVERLAP_TRIES = 64 };

/* Packets that are newer than libipt 2.0. They carry PEBS records, event traces and triggers, which are skipped. */
enum {
    OPCODE_EXTENDED = 0x02,
    OPCODE_BLOCK_BEGIN = 0x63,
    OPCODE_BLOCK_END = 0x33,
    OPCODE_BLOCK_END_WITH_IP = 0xb3,
    OPCODE_CONTROL_FLOW_EVENT = 0x13,
    OPCODE_EVENT_DATA = 0x53,
    OPCODE_TRIGGER = 0xd9,
    BLOCK_HAS_SHORT_ITEMS = 0x80,
    BLOCK_ITEM_MASK = 0x07,
    BLOCK_ITEM = 0x04,
    EVENT_HAS_IP = 0x80,
    TRIGGER_HAS_COUNT = 0x40,
};

void stream_add(struct stream *stream, struct piece *piece)
{
    *(stream->waiting ? &stream->last_waiting->next : &stream->waiting) = piece;
    stream->last_waiting = piece;
}

void stream_free(struct stream *stream)
{
    pt_pkt_free_decoder(stream->decoder);
    piece_free(stream->store, stream->current);
    for (struct piece *piece; (piece = stream->waiting); piece_free(stream->store, piece))
        stream->waiting = piece->next;
}

static int read_packet_at(struct stream *stream, size_t at, struct pt_packet *packet)
{
    const int status = pt_pkt_sync_set(stream->decoder, at);
    return status < 0 ? status : pt_pkt_next(stream->decoder, packet, sizeof *packet);
}

/* The offset of the last PSB, or the size when there is none. */
static size_t last_sync_point(struct bytes bytes)
{
    for (size_t end = bytes.size; end >= PSB_SIZE; end--)
        if (memcmp(bytes.data + end - PSB_SIZE, PSB, PSB_SIZE) == 0)
            return end - PSB_SIZE;
    return bytes.size;
}

/* How many bytes at the start of a snapshot repeat the end of the one before; 0 when they do not overlap. */
static size_t overlap(struct bytes old, struct bytes new)
{
    size_t padding = 0;
    for (; padding < MOST_PADDING && old.size && !old.data[old.size - 1]; padding++)
        old.size--;
    const size_t tail = last_sync_point(old);
    const uint8_t *first_sync = memmem(new.data, new.size, PSB, PSB_SIZE);
    const uint8_t *match = first_sync;
    for (unsigned tries = 0; match && tail < old.size && tries < MOST_OVERLAP_TRIES; tries++, match++) {
        match = memmem(match, new.size - (size_t)(match - new.data), old.data + tail, old.size - tail);
        if (!match)
            break;
        const size_t before = MIN((size_t)(match - first_sync), tail);
        if (memcmp(match - before, old.data + tail - before, before) != 0)
            continue;
        size_t end = (size_t)(match - new.data) + old.size - tail;
        /* What looked like padding may have been the end of a packet. */
        for (; padding && end < new.size && !new.data[end]; padding--)
            end++;
        return end;
    }
    return 0;
}

static void open_piece(struct stream *stream, struct piece *piece, size_t from)
{
    struct pt_config config;
    pt_config_init(&config);
    config.begin = (uint8_t *)piece->bytes.data;
    config.end = config.begin + piece->bytes.size;
    pt_pkt_free_decoder(stream->decoder);
    stream->decoder = pt_pkt_alloc_decoder(&config);
    if (!stream->decoder)
        out_of_memory();
    piece_free(stream->store, stream->current);
    stream->current = piece;
    stream->at = from;
}

static enum stream_result next_piece(struct stream *stream)
{
    const struct piece *old = stream->current;
    struct piece *piece = stream->waiting;
    if (!piece)
        return STREAM_STARVED;
    stream->waiting = piece->next;
    piece_load(stream->store, piece);

    const size_t from = old && stream->snapshots ? overlap(old->bytes, piece->bytes) : 0;
    enum stream_result result = STREAM_READY;
    if (!old || (stream->snapshots && !from))
        result = STREAM_RESTARTED;
    else if (!stream->snapshots && piece->offset > old->offset + old->bytes.size)
        result = STREAM_GAP;

    const size_t rest = result == STREAM_READY ? old->bytes.size - stream->at : 0;
    stream->passed += old ? old->bytes.size - rest : 0;
    stream->in_pebs_block &= result == STREAM_READY;
    if (rest) {
        /* The old piece ends inside a packet. */
        open_piece(stream, piece_join(stream->store, (struct bytes){old->bytes.data + stream->at, rest}, piece, from),
                   0);
    } else {
        stream->passed -= from;
        open_piece(stream, piece, from);
    }
    return result;
}

/* Returns whether a FUP belongs to it. */
static bool skip_trigger(struct cursor *in)
{
    const uint16_t flags = cursor_u16(in);
    cursor_bytes(in, flags & TRIGGER_HAS_COUNT ? sizeof(uint16_t) : 0);
    return flags & EVENT_HAS_IP;
}

/* One of the newer packets, as ppt_unknown if a FUP belongs to it and otherwise as padding. Like pt_pkt_next, it
 * returns the size or an error. */
static int read_newer_packet(struct stream *stream, struct pt_packet *packet)
{
    struct cursor in =
        cursor_over(stream->current->bytes.data + stream->at, stream->current->bytes.size - stream->at, false);
    const size_t left = in.left;
    const uint8_t first = cursor_u8(&in);
    const uint8_t opcode = first == OPCODE_EXTENDED ? cursor_u8(&in) : 0;
    bool has_ip = opcode == OPCODE_BLOCK_END_WITH_IP;
    if (stream->in_pebs_block && (first & BLOCK_ITEM_MASK) == BLOCK_ITEM)
        cursor_bytes(&in, stream->pebs_item_size);
    else if (opcode == OPCODE_BLOCK_BEGIN)
        stream->pebs_item_size = cursor_u8(&in) & BLOCK_HAS_SHORT_ITEMS ? sizeof(uint32_t) : sizeof(uint64_t);
    else if (opcode == OPCODE_CONTROL_FLOW_EVENT)
        has_ip = cursor_u16(&in) & EVENT_HAS_IP;
    else if (opcode == OPCODE_EVENT_DATA)
        cursor_bytes(&in, 1 + sizeof(uint64_t));
    else if (first == OPCODE_TRIGGER)
        has_ip = skip_trigger(&in);
    else if (opcode != OPCODE_BLOCK_END && !has_ip)
        return -pte_bad_opc;
    if (in.overran)
        return -pte_eos;
    if (opcode)
        stream->in_pebs_block = opcode == OPCODE_BLOCK_BEGIN;
    *packet = (struct pt_packet){.type = has_ip ? ppt_unknown : ppt_pad, .size = (uint8_t)(left - in.left)};
    return packet->size;
}

/* A block's items look like TNT packets. */
static int read_in_pebs_block(struct stream *stream, struct pt_packet *packet)
{
    const int size = read_newer_packet(stream, packet);
    if (size != -pte_bad_opc)
        return size;
    const int plain_size = read_packet_at(stream, stream->at, packet);
    if (plain_size > 0 && (packet->type == ppt_ovf || packet->type == ppt_psb))
        stream->in_pebs_block = false;
    return plain_size;
}

/* libipt knows event traces from 2.1 on, and triggers from 2.2. They are skipped all the same. */
static bool is_at_newer_packet(const struct stream *stream)
{
    const uint8_t *next = stream->current->bytes.data + stream->at;
    return next[0] == OPCODE_TRIGGER ||
           (next[0] == OPCODE_EXTENDED && (next[1] == OPCODE_CONTROL_FLOW_EVENT || next[1] == OPCODE_EVENT_DATA));
}

enum stream_result stream_next(struct stream *stream, struct pt_packet *packet)
{
    if (stream_next_mtc(stream, packet) || stream_next_branch(stream, packet))
        return STREAM_READY;
    for (;;) {
        int size = -pte_eos;
        if (UNLIKELY(stream->in_pebs_block))
            size = read_in_pebs_block(stream, packet);
        else if (stream->decoder)
            size = read_packet_at(stream, stream->at, packet);
        if (UNLIKELY(size == -pte_bad_opc || (size > 1 && is_at_newer_packet(stream))))
            size = read_newer_packet(stream, packet);

        if (LIKELY(size > 0)) {
            stream->at += (size_t)size;
            if (packet->type != ppt_pad)
                return STREAM_READY;
        } else if (size == -pte_eos) {
            const enum stream_result result = next_piece(stream);
            if (result != STREAM_READY)
                return result;
        } else {
            stream->at++;
            return STREAM_BAD_PACKET;
        }
    }
}

void stream_put_back(struct stream *stream, const struct pt_packet *packet)
{
    stream->at -= packet->size;
}

/* How many bytes at the end could be the start of a PSB. */
static size_t unfinished_sync_point(struct bytes bytes)
{
    size_t size = MIN(bytes.size, PSB_SIZE - 1);
    while (size && memcmp(bytes.data + bytes.size - size, PSB, size) != 0)
        size--;
    return size;
}

enum stream_result stream_seek_sync_point(struct stream *stream)
{
    enum stream_result result = stream->current ? STREAM_READY : next_piece(stream);
    for (stream->in_pebs_block = false; result == STREAM_READY; result = next_piece(stream)) {
        const struct bytes all = stream->current->bytes;
        const struct bytes rest = {all.data + stream->at, all.size - stream->at};
        const uint8_t *found = memmem(rest.data, rest.size, PSB, PSB_SIZE);
        if (found) {
            size_t at = (size_t)(found - all.data);
            /* The packet before it may end like a PSB. */
            while (all.size - at >= PSB_SIZE + PSB_UNIT && memcmp(all.data + at + PSB_SIZE, PSB, PSB_UNIT) == 0)
                at += PSB_UNIT;
            stream->at = at;
            break;
        }
        stream->at = all.size - unfinished_sync_point(rest);
    }
    return result;
}

bool stream_peek(struct stream *stream, size_t *distance, struct pt_packet *packet)
{
    const int size = read_packet_at(stream, stream->at + *distance, packet);
    *distance += size > 0 ? (size_t)size : 0;
    return size > 0;
}
