/* A perfhost plugin. It prints the file header, then each record's header and bytes.
 * For an analysis you will want the parsed samples instead: set `.sample` below. */
#include <perfhost/plugin.h>

enum { BYTES_PER_LINE = 16 };

/* All that the plugin remembers. It starts as zero. */
struct state {
    uint64_t records;
};

static ph_status on_file_header(struct state *self, const ph_processed_file_header *header, ph_host *host)
{
    ph_printf(host, "file header: size %" PRIu64 ", data size %" PRIu64 ", data offset %" PRIu64 "\n", header->size,
              header->data_size, header->data_offset);
    return PH_CONTINUE;
}

static ph_status on_event_header(struct state *self, const ph_processed_event_header *header, ph_host *host)
{
    self->records++;
    ph_printf(host, "event header: type %" PRIu32 ", misc 0x%04x, size %u\n", header->type, header->misc, header->size);
    return PH_CONTINUE;
}

static ph_status on_raw_data(struct state *self, const uint8_t *data, uint32_t size, ph_host *host)
{
    static const char digits[] = "0123456789abcdef";
    for (uint32_t line = 0; line < size; line += BYTES_PER_LINE) {
        ph_printf(host, "  %04" PRIx32 ":", line);
        for (uint32_t at = line; at < size && at < line + BYTES_PER_LINE; at++) {
            const char byte[] = {' ', digits[data[at] / 16], digits[data[at] % 16]};
            ph_write(host, byte, sizeof byte);
        }
        ph_print_char(host, '\n');
    }
    return PH_CONTINUE;
}

static ph_status on_end(struct state *self, ph_host *host)
{
    ph_printf(host, "%" PRIu64 " records\n", self->records);
    return PH_CONTINUE;
}

PH_PLUGIN(struct state, .name = "headers", .summary = "The file header, and each record's header and bytes",
          .process_file_header = on_file_header, .process_event_header = on_event_header,
          .process_event_raw_data = on_raw_data, .end = on_end);
