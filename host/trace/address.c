#include "trace/address.h"

#include "trace/parser.h"

enum { EVENT_ID = 1, ADDRESS_OFFSET = 8, LONGEST_ADDRESS = 128, LONGEST_EXTENSION = 8 };

struct address_printer {
    struct tep_handle *tep;
    struct trace_seq output;
};

struct address_printer *address_printer_new(const char *extension, size_t length, uint32_t field_size,
                                            struct trace_layout layout)
{
    AUTO_FREE char *text = must_format("name: address\nID: %d\nformat:\n"
                                       "field:u8 common_type; offset:0; size:1;\n\n"
                                       "field:u8 address[]; offset:%d; size:%u;\n\n"
                                       "print fmt: \"%%p%.*s\", REC->address\n",
                                       EVENT_ID, ADDRESS_OFFSET, MIN(field_size, LONGEST_ADDRESS),
                                       (int)MIN(length, LONGEST_EXTENSION), extension);
    const struct tep_event *event = parser_run(text, layout);
    if (!event)
        return NULL;
    struct address_printer *printer = NEW(struct address_printer);
    printer->tep = event->tep;
    trace_seq_init(&printer->output);
    return printer;
}

void address_printer_free(struct address_printer *printer)
{
    if (!printer)
        return;
    trace_seq_destroy(&printer->output);
    tep_free(printer->tep);
    free(printer);
}

void address_print(struct address_printer *printer, struct bytes address, text_buffer *text)
{
    if (!printer)
        return;
    _Alignas(uint64_t) uint8_t payload[ADDRESS_OFFSET + LONGEST_ADDRESS] = {EVENT_ID};
    memcpy(payload + ADDRESS_OFFSET, address.data, MIN(address.size, LONGEST_ADDRESS));
    struct tep_record record = {.data = payload, .size = sizeof payload};
    trace_seq_reset(&printer->output);
    tep_print_event(printer->tep, &printer->output, &record, "%s", TEP_PRINT_INFO);
    text_write(text, printer->output.buffer, printer->output.len);
}
