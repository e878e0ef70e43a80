#include "input/header.h"

#include "input/foreign.h"
#include "input/sections.h"

enum {
    HEADER_SIZE_WITHOUT_FEATURES = 72,
    HEADER_SIZE = 104,
    /* An offset and a size. */
    SECTION_SIZE = 16,
    FEATURE_WORDS = FEATURE_COUNT / 64,
};

/* "PERFILE2" as a number in the writer's byte order. */
#define MAGIC 0x32454c4946524550ULL

static struct error *bad_header(const struct recording *recording, const char *fault)
{
    return error_failed("%s cannot be read: %s.\nCopy it again from where it was recorded, or record it again.",
                        recording->label, fault);
}

struct error *header_identify(struct recording *recording, struct bytes start)
{
    struct cursor in = cursor_over(start.data, start.size, false);
    const uint64_t magic = cursor_u64(&in);
    if (magic != MAGIC && magic != __builtin_bswap64(MAGIC))
        return describe_foreign_file(recording->label, start);
    in.swapped = recording->swapped = magic != MAGIC;
    recording->header.size = cursor_u64(&in);
    if (in.overran)
        return bad_header(recording, "it ends inside its header");
    recording->view.flags |= recording->swapped ? PH_RECORDING_SWAPPED : 0;
    if (recording->header.size == PIPE_HEADER_SIZE) {
        recording->view.flags |= PH_RECORDING_PIPE;
        recording->header.data_offset = PIPE_HEADER_SIZE;
    } else if (recording->header.size < HEADER_SIZE_WITHOUT_FEATURES) {
        return bad_header(recording, "its header has an impossible size");
    }
    return NULL;
}

/* Reads an offset and a size, and gives a cursor over what they point to. */
static struct cursor follow_section(struct cursor *in, struct bytes file)
{
    const uint64_t offset = cursor_u64(in);
    struct cursor section = cursor_at(file, offset, cursor_u64(in), in->swapped);
    section.overran |= in->overran;
    return section;
}

static struct error *read_events(struct recording *recording, struct bytes file, struct cursor in, uint64_t entry_size)
{
    if (!in.overran && !in.left)
        return error_failed("%s has no events, and so no samples.\nIf perf sched stats record made it, read it with "
                            "perf sched stats report. To get samples, use perf record.",
                            recording->label);
    if (in.overran || entry_size < ATTR_OLDEST_SIZE + SECTION_SIZE || in.left < entry_size)
        return bad_header(recording, "its list of events is missing or damaged");
    while (in.left >= entry_size) {
        struct attr attr;
        attr_read(cursor_part(&in, entry_size - SECTION_SIZE), &attr);
        const struct cursor ids = follow_section(&in, file);
        if (ids.overran)
            return bad_header(recording, "the ids of an event lie outside the file");
        TRY(recording_add_event(recording, &attr, ids));
    }
    return NULL;
}

static void read_feature_bits(struct cursor *in, uint64_t bits[static FEATURE_WORDS])
{
    for (size_t at = 0; at < FEATURE_WORDS; at++)
        bits[at] = cursor_u64(in);
    /* The bitmap is an array of longs. perf always writes the host name, which tells a 32-bit big-endian writer. */
    if (!(bits[0] >> FEATURE_HOSTNAME & 1) && bits[0] >> (32 + FEATURE_HOSTNAME) & 1 && in->swapped)
        for (size_t at = 0; at < FEATURE_WORDS; at++)
            bits[at] = bits[at] << 32 | bits[at] >> 32;
}

/* Returns whether every section was there. */
static bool read_features(struct recording *recording, struct bytes file, uint64_t index_offset, const uint64_t *bits)
{
    struct cursor index = cursor_at(file, index_offset, file.size - index_offset, recording->swapped);
    enum { LARGEST_COPIED_FEATURE = 4 << 20 };
    bool whole = true;
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        if (!(bits[feature / 64] >> feature % 64 & 1))
            continue;
        const struct cursor section = follow_section(&index, file);
        whole &= !section.overran;
        if (section.overran)
            continue;
        /* Some are read late, and they are the first to go when the file is cut. */
        const bool is_copied = section.left <= LARGEST_COPIED_FEATURE;
        const uint8_t *data =
            is_copied && section.left ? arena_copy(&recording->arena, section.at, section.left) : section.at;
        recording->has_mapped_features |= !is_copied;
        sections_add(recording, feature, (struct bytes){data, section.left});
    }
    return whole;
}

/* Whether a file whose header gives no data size was finished all the same, with its feature index in their place. */
static bool is_finished_without_records(struct bytes file, uint64_t offset, bool swapped, const uint64_t *bits)
{
    uint64_t index_size = 0;
    for (size_t at = 0; at < FEATURE_WORDS; at++)
        index_size += SECTION_SIZE * (uint64_t)__builtin_popcountll(bits[at]);
    struct cursor index = cursor_at(file, offset, file.size - offset, swapped);
    const uint64_t first_section = cursor_u64(&index);
    return index_size ? first_section >= offset + index_size && first_section <= file.size : offset == file.size;
}

struct error *header_read(struct recording *recording, struct bytes file, struct data_section *data)
{
    ph_processed_file_header *header = &recording->header;
    struct cursor in = cursor_at(file, 0, MIN(header->size, HEADER_SIZE), recording->swapped);
    if (in.overran)
        return bad_header(recording, "it ends inside its header");
    cursor_bytes(&in, PIPE_HEADER_SIZE);
    const uint64_t entry_size = cursor_u64(&in);
    const struct cursor events = follow_section(&in, file);
    header->data_offset = cursor_u64(&in);
    header->data_size = cursor_u64(&in);
    cursor_bytes(&in, SECTION_SIZE);
    uint64_t bits[FEATURE_WORDS];
    read_feature_bits(&in, bits);

    TRY(read_events(recording, file, events, entry_size));
    if (header->data_offset > file.size || header->data_offset < HEADER_SIZE_WITHOUT_FEATURES)
        return bad_header(recording, "its records lie outside the file");
    /* A killed perf has already set the bits, and a directory's other files are worth reading all the same. */
    recording->view.flags |= bits[0] >> FEATURE_DIRECTORY & 1 ? PH_RECORDING_DIRECTORY : 0;

    *data = (struct data_section){header->data_offset, file.size - header->data_offset, NULL};
    if (header->data_size == 0 && !is_finished_without_records(file, data->offset, in.swapped, bits)) {
        data->damage = "was never finished, as when perf record is killed or still runs";
    } else if (header->data_size > data->size) {
        data->damage = "is cut short, and has lost its features (event names, build ids)";
    } else {
        data->size = header->data_size;
        if (!read_features(recording, file, data->offset + data->size, bits))
            data->damage = "lacks some or all of the features (event names, build ids) that follow its records";
    }
    return NULL;
}
