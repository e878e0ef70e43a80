/* The payloads that are not tracepoints: the packets of a processor trace, and the output of BPF programs. */
#include "columns.h"
#include "reader.h"
#include "script.h"

/* The `config` of an event of type EVENT_TYPE_SYNTH. */
enum { PTWRITE, MWAIT, POWER_ENTRY, EXECUTION_STOP, POWER_EXIT, CORE_BUS_RATIO, SYNC_POINT };

enum { PACKET_WIDTH = 34, PACKET_ROOM = 128, BPF_BYTES_PER_LINE = 8 };

/* perf goes by Latin-1. */
static bool is_printable(uint8_t byte)
{
    return (byte & 0x7f) >= ' ' && byte != 0x7f;
}

/* The length of the text, when the bytes are text followed only by NULs; otherwise -1. */
static int padded_text_length(const uint8_t *bytes, size_t size)
{
    size_t length = 0;
    while (length < size && is_printable(bytes[length]))
        length++;
    for (size_t at = length; at < size; at++)
        if (bytes[at])
            return -1;
    return (int)length;
}

static unsigned bits(uint64_t value, unsigned first, unsigned count)
{
    return (unsigned)(value >> first) & ((1U << count) - 1);
}

static int format_ptwrite(char *to, uint32_t head, uint64_t payload)
{
    uint8_t bytes[sizeof payload];
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(payload >> 8 * i);
    const int length = payload & 0x8080808080808080ULL ? 0 : padded_text_length(bytes, sizeof bytes);
    return snprintf(to, PACKET_ROOM, " IP: %u payload: %#" PRIx64 " %.*s ", head & 1, payload, length < 0 ? 0 : length,
                    (const char *)bytes);
}

static int format_ratio(char *to, uint32_t head, uint32_t kilohertz)
{
    const unsigned ratio = bits(head, 0, 8);
    const unsigned nominal_ratio = bits(head, 16, 8);
    const int length = snprintf(to, PACKET_ROOM, " cbr: %2u freq: %4u MHz ", ratio, (kilohertz + 500) / 1000);
    if (!nominal_ratio)
        return length;
    return length +
           snprintf(to + length, (size_t)(PACKET_ROOM - length), "(%3u%%) ", (1000 * ratio / nominal_ratio + 5) / 10);
}

static int format_packet(char *to, uint64_t packet, uint32_t head, uint64_t payload)
{
    switch (packet) {
    case PTWRITE:
        return format_ptwrite(to, head, payload);
    case MWAIT:
        return snprintf(to, PACKET_ROOM, " hints: %#x extensions: %#x ", bits(payload, 0, 8), bits(payload, 32, 2));
    case POWER_ENTRY:
        return snprintf(to, PACKET_ROOM, " hw: %u cstate: %u sub-cstate: %u ", bits(payload, 7, 1),
                        bits(payload, 12, 4), bits(payload, 8, 4));
    case EXECUTION_STOP:
        return snprintf(to, PACKET_ROOM, " IP: %u ", head & 1);
    case POWER_EXIT:
        return snprintf(to, PACKET_ROOM, " deepest cstate: %u last cstate: %u wake reason: %#x ", bits(payload, 0, 4),
                        bits(payload, 4, 4), bits(payload, 8, 4));
    case CORE_BUS_RATIO:
        return format_ratio(to, head, (uint32_t)payload);
    case SYNC_POINT:
        return snprintf(to, PACKET_ROOM, " psb offs: %#" PRIx64, payload);
    default:
        return 0;
    }
}

void print_synthesized(const ph_event *event, const ph_sample *sample, ph_host *host)
{
    struct reader in = {sample->raw, sample->raw_size, .swapped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__};
    const uint32_t head = read_u32(&in);
    const uint64_t payload = event->config == EXECUTION_STOP ? 0 : read_u64(&in);
    if (in.overran)
        return;
    char *to = ph_room(host, PACKET_ROOM);
    const int length = format_packet(to, event->config, head, payload);
    ph_commit(host, to + length);
    if (length && length < PACKET_WIDTH)
        print_spaces(host, (size_t)(PACKET_WIDTH - length));
}

static void print_bpf_line(const uint8_t *bytes, uint32_t offset, uint32_t count, ph_host *host)
{
    ph_printf(host, "%17s %04" PRIx32 ":", offset ? "" : "BPF output:", offset);
    char *to = ph_room(host, PACKET_ROOM);
    for (uint32_t i = 0; i < BPF_BYTES_PER_LINE; i++) {
        to = PUT_LITERAL(to, "   ");
        if (i < count) {
            ph_format_hex(to - 2, bytes[i] >> 4);
            ph_format_hex(to - 1, bytes[i] & 15);
        }
    }
    to = PUT_LITERAL(to, "  ");
    for (uint32_t i = 0; i < BPF_BYTES_PER_LINE; i++)
        *to++ = (char)(i >= count ? ' ' : is_printable(bytes[i]) ? bytes[i] : '.');
    ph_commit(host, PUT_LITERAL(to, "\n"));
}

void print_bpf_output(const ph_sample *sample, ph_host *host)
{
    ph_print_char(host, '\n');
    for (uint32_t offset = 0; offset < sample->raw_size; offset += BPF_BYTES_PER_LINE)
        print_bpf_line(sample->raw + offset, offset, sample->raw_size - offset, host);
    const int length = padded_text_length(sample->raw, sample->raw_size);
    if (length >= 0 && (uint32_t)length < sample->raw_size)
        ph_printf(host, "%17s \"%s\"\n", "BPF string:", (const char *)sample->raw);
}
