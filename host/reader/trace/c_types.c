#include "trace/c_types.h"

/* In place of a size. */
enum { AS_LONG = 0xff };

/* The typedefs are those that are the same on every architecture. */
static const struct {
    struct integer_type type;
    const char *names[16];
} named_types[] = {
    {{1, true}, {"s8", "__s8", "int8_t"}},
    {{1, false}, {"char", "bool", "_Bool", "u8", "__u8", "uint8_t"}},
    {{2, true}, {"short", "s16", "__s16", "int16_t"}},
    {{2, false}, {"u16", "__u16", "uint16_t", "__le16", "__be16", "umode_t"}},
    {{4, true},
     {"int", "s32", "__s32", "int32_t", "pid_t", "clockid_t", "timer_t", "mqd_t", "key_t", "key_serial_t", "rwf_t"}},
    {{4, false}, {"u32", "__u32", "uint32_t", "__le32", "__be32", "uid_t", "gid_t", "qid_t", "dev_t"}},
    {{8, true}, {"s64", "__s64", "int64_t", "loff_t"}},
    {{8, false}, {"u64", "__u64", "uint64_t", "__le64", "__be64"}},
    {{AS_LONG, true}, {"ssize_t", "off_t"}},
    {{AS_LONG, false}, {"size_t", "uintptr_t", "cpumask_t"}},
};

struct c_type c_type_take(struct tokens *tokens, uint8_t long_size)
{
    struct integer_type type = {0};
    unsigned longs = 0;
    unsigned stars = 0;
    bool says_signed = false;
    bool says_unsigned = false;
    for (; tokens->kind == TOKEN_WORD || token_is(tokens, "*"); tokens_advance(tokens)) {
        stars += token_is(tokens, "*");
        longs += token_is(tokens, "long");
        says_signed |= token_is(tokens, "signed");
        says_unsigned |= token_is(tokens, "unsigned");
        for (size_t at = 0; at < LENGTH_OF(named_types) && !type.size; at++)
            if (token_is_among(tokens, named_types[at].names))
                type = named_types[at].type;
    }
    if (longs)
        type = (struct integer_type){longs > 1 ? sizeof(int64_t) : AS_LONG, true};
    if (says_signed || says_unsigned)
        type = (struct integer_type){type.size ? type.size : sizeof(int32_t), says_signed};
    if (stars > 1)
        type = (struct integer_type){AS_LONG, false};
    type.size = type.size == AS_LONG ? long_size : type.size;
    return (struct c_type){type, stars > 0};
}
