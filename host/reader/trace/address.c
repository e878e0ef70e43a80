#include "trace/address.h"

#include "trace/parser.h"

enum { EVENT_ID = 1, ADDRESS_OFFSET = 8, LONGEST_ADDRESS = 128, LONGEST_EXTENSION = 8 };

struct address_printer {
    struct tep_handle *tep;
    struct trace_seq output;
    /* It writes to `text`. */
    FILE *stream;
    char *text;
    size_t length;
};

/* 0 for an IP address of no known kind. */
static unsigned address_size(const char *extension)
{
    enum { IPV4 = 4, MAC = 6, IPV6 = 16, UUID = 16 };
    if (*extension != 'I' && *extension != 'i')
        return *extension == 'U' ? UUID : MAC;
    return extension[1] == '4' ? IPV4 : extension[1] == '6' ? IPV6 : extension[1] == 'S' ? LONGEST_ADDRESS : 0;
}

struct address_printer *address_printer_new(const char *extension, size_t length, struct trace_layout layout)
{
    if (length > LONGEST_EXTENSION || !address_size(extension))
        return NULL;
    AUTO_FREE char *text = must_format("name: address\nID: %d\nformat:\n"
                                       "field:u8 common_type; offset:0; size:1;\n\n"
                                       "field:u8 address[]; offset:%d; size:%u;\n\n"
                                       "print fmt: \"%%p%.*s\", REC->address\n",
                                       EVENT_ID, ADDRESS_OFFSET, address_size(extension), (int)length, extension);
    struct tep_handle *tep;
    if (!parser_run(text, layout, &tep))
        return NULL;
    struct address_printer *printer = NEW(struct address_printer);
    printer->tep = tep;
    trace_seq_init(&printer->output);
    if (!(printer->stream = open_memstream(&printer->text, &printer->length)))
        out_of_memory();
    return printer;
}

void address_printer_free(struct address_printer *printer)
{
    if (!printer)
        return;
    fclose(printer->stream);
    free(printer->text);
    trace_seq_destroy(&printer->output);
    tep_free(printer->tep);
    free(printer);
}

void address_print(struct address_printer *printer, struct bytes address, text_buffer *text)
{
    _Alignas(uint64_t) uint8_t payload[ADDRESS_OFFSET + LONGEST_ADDRESS] = {EVENT_ID};
    memcpy(payload + ADDRESS_OFFSET, address.data, MIN(address.size, LONGEST_ADDRESS));
    struct tep_record record = {.data = payload, .size = sizeof payload};
    trace_seq_reset(&printer->output);
    tep_print_event(printer->tep, &printer->output, &record, "%s", TEP_PRINT_INFO);
    rewind(printer->stream);
    if (trace_seq_do_fprintf(&printer->output, printer->stream) < 0 || fflush(printer->stream) != 0)
        out_of_memory();
    text_write(text, printer->text, printer->length);
}
