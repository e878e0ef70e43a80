#include "live/recorder/command_line.h"

#include "input/format.h"

enum { WORD_ALIGNMENT = 8 };

/* Each word follows as its padded length and its bytes. */
struct __attribute__((packed)) command_line {
    record_header header;
    uint64_t feature;
    uint32_t count;
};

bool is_bare_command_line(struct output_piece record)
{
    const struct command_line *line = (const struct command_line *)record.data;
    return record.type == RECORD_FEATURE && record.size >= sizeof *line && line->feature == FEATURE_COMMAND &&
           line->count < 2;
}

struct bytes command_line_record(const word_list *words)
{
    ARRAY(uint8_t) record = {0};
    (void)ARRAY_REACH(&record, sizeof(struct command_line) - 1);
    uint32_t count = 0;
    for (; count < words->count; count++) {
        const size_t start = record.count;
        const size_t length = strlen(words->items[count]);
        const uint32_t padded = (uint32_t)(length / WORD_ALIGNMENT + 1) * WORD_ALIGNMENT;
        if (start + sizeof padded + padded > UINT16_MAX)
            break;
        (void)ARRAY_REACH(&record, start + sizeof padded + padded - 1);
        memcpy(record.items + start, &padded, sizeof padded);
        memcpy(record.items + start + sizeof padded, words->items[count], length + 1);
    }
    *(struct command_line *)record.items =
        (struct command_line){{RECORD_FEATURE, 0, (uint16_t)record.count}, FEATURE_COMMAND, count};
    return (struct bytes){record.items, record.count};
}
