/* Reading the untrusted bytes of feature sections and records. A read past the end gives zeros and sets `overran`. */
#ifndef SCRIPT_READER_H
#define SCRIPT_READER_H

#include <perfhost/plugin.h>

enum feature {
    FEATURE_AUXTRACE = 18,
    FEATURE_STAT = 19,
    FEATURE_BPF_TYPES = 26,
    FEATURE_CLOCK_DATA = 29,
};

struct reader {
    const uint8_t *at;
    size_t left;
    bool swapped;
    bool overran;
};

/* Text that need not end with a NUL; print it with "%.*s". */
struct word {
    int length;
    const char *text;
};

/* It has overrun when the recording lacks the feature. */
static inline struct reader read_feature(ph_host *host, uint32_t bit)
{
    uint64_t size = 0;
    const uint8_t *data = host->feature(host, bit, &size);
    return (struct reader){data, data ? size : 0, host->recording(host)->flags & PH_RECORDING_SWAPPED, !data};
}

static inline bool has_feature(ph_host *host, uint32_t bit)
{
    return !read_feature(host, bit).overran;
}

/* A reader over the next `size` bytes, which it consumes. */
static inline struct reader read_part(struct reader *in, uint64_t size)
{
    if (size > in->left || !in->at) {
        in->overran |= size > 0;
        in->left = 0;
        return (struct reader){.swapped = in->swapped, .overran = in->overran};
    }
    const struct reader part = {in->at, size, in->swapped, in->overran};
    in->at += size;
    in->left -= size;
    return part;
}

static inline struct reader reader_from(struct reader in, uint64_t offset)
{
    read_part(&in, offset);
    return in;
}

static inline bool reads_big_endian(const struct reader *in)
{
    return (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != in->swapped;
}

static inline uint64_t read_number(struct reader *in, size_t size)
{
    const struct reader part = read_part(in, size);
    const bool big_endian = reads_big_endian(in);
    uint64_t value = 0;
    for (size_t i = 0; i < part.left; i++)
        value = value << 8 | part.at[big_endian ? i : part.left - 1 - i];
    return value;
}

static inline uint16_t read_u16(struct reader *in)
{
    return (uint16_t)read_number(in, sizeof(uint16_t));
}

static inline uint32_t read_u32(struct reader *in)
{
    return (uint32_t)read_number(in, sizeof(uint32_t));
}

static inline uint64_t read_u64(struct reader *in)
{
    return read_number(in, sizeof(uint64_t));
}

/* The text up to the first NUL. */
static inline struct word word_in(struct reader part)
{
    if (!part.left)
        return (struct word){0, ""};
    const char *text = (const char *)part.at;
    return (struct word){(int)strnlen(text, part.left < INT32_MAX ? part.left : INT32_MAX), text};
}

/* A string with its size before it. */
static inline struct word read_word(struct reader *in)
{
    const uint32_t size = read_u32(in);
    return word_in(read_part(in, size));
}

#endif
