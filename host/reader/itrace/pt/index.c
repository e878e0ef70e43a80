/* Finding the pieces of a trace through the AUXTRACE feature. */
#include "itrace/pt/index.h"

enum { AUXTRACE_RECORD_SIZE = 48 };

/* `*end` is where the last piece ended: the entries are in file order. */
static bool read_entry(struct cursor *index, const struct recording *recording, uint64_t *end, ph_aux_record *piece)
{
    const uint64_t offset = cursor_u64(index);
    cursor_u64(index);
    struct cursor in = cursor_over(recording->file.data, recording->file.size, recording->swapped);
    cursor_bytes(&in, offset);
    const uint32_t type = cursor_u32(&in);
    cursor_u16(&in);
    const uint16_t size = cursor_u16(&in);
    piece->data_size = cursor_u64(&in);
    piece->offset = cursor_u64(&in);
    piece->reference = cursor_u64(&in);
    piece->buffer = cursor_u32(&in);
    piece->tid = cursor_i32(&in);
    piece->cpu = cursor_i32(&in);
    cursor_u32(&in);
    piece->data = cursor_bytes(&in, piece->data_size);
    const bool sound = !index->overran && !in.overran && offset >= *end && type == RECORD_AUXTRACE &&
                       size == AUXTRACE_RECORD_SIZE && piece->buffer < MOST_BUFFERS;
    *end = recording->file.size - in.left;
    return sound;
}

/* With no `tracks` it only checks. */
static bool read_index(const struct recording *recording, struct tracks *tracks)
{
    struct cursor index = recording_feature(recording, FEATURE_AUXTRACE);
    const uint64_t count = cursor_u64(&index);
    for (uint64_t at = 0, end = 0; at < count; at++) {
        ph_aux_record piece;
        if (!read_entry(&index, recording, &end, &piece))
            return false;
        if (tracks && piece.data_size)
            tracks_add(tracks, &piece, piece_in_place(&tracks->store, &piece));
    }
    return count > 0;
}

bool add_indexed_pieces(struct tracks *tracks, const struct recording *recording)
{
    return read_index(recording, NULL) && read_index(recording, tracks);
}
