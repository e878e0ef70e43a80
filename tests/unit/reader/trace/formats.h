/* Formats and payloads for the tests of host/trace. */
#ifndef PERFHOST_TESTS_TRACE_FORMATS_H
#define PERFHOST_TESTS_TRACE_FORMATS_H

#include "unit.h"

#include "trace/print.h"

enum { PAYLOAD_SIZE = 128, DYNAMIC_START = 96 };

#define KNOWN_FUNCTION 0xffffffff81000000ULL
#define KNOWN_STRING 0xffffffff82000000ULL

/* The text of a format with a field of each kind. The caller frees it. */
static inline char *format_text(const char *print_format)
{
    return must_format("name: probe\nID: 1\nformat:\n"
                       "\tfield:unsigned char common_type;\toffset:0;\tsize:1;\tsigned:0;\n\n"
                       "\tfield:s8 tiny;\toffset:1;\tsize:1;\tsigned:1;\n"
                       "\tfield:unsigned short small;\toffset:2;\tsize:2;\tsigned:0;\n"
                       "\tfield:int medium;\toffset:4;\tsize:4;\tsigned:1;\n"
                       "\tfield:u64 large;\toffset:8;\tsize:8;\tsigned:0;\n"
                       "\tfield:char comm[16];\toffset:16;\tsize:16;\tsigned:0;\n"
                       "\tfield:u32 words[4];\toffset:32;\tsize:16;\tsigned:0;\n"
                       "\tfield:u8 v4[4];\toffset:48;\tsize:4;\tsigned:0;\n"
                       "\tfield:u8 mac[6];\toffset:52;\tsize:6;\tsigned:0;\n"
                       "\tfield:u8 v6[16];\toffset:64;\tsize:16;\tsigned:0;\n"
                       "\tfield:__data_loc char[] name;\toffset:80;\tsize:4;\tsigned:0;\n"
                       "\tfield:__rel_loc char[] note;\toffset:84;\tsize:4;\tsigned:0;\n"
                       "\tfield:__data_loc u8[] blob;\toffset:88;\tsize:4;\tsigned:0;\n"
                       "\nprint fmt: %s\n",
                       print_format);
}

static inline struct format *parse_text(const char *text, bool big_endian)
{
    return format_parse("test:probe", (struct bytes){(const uint8_t *)text, strlen(text)},
                        (struct trace_layout){big_endian, 8});
}

static inline struct format *format_with(const char *print_format)
{
    AUTO_FREE char *text = format_text(print_format);
    return parse_text(text, false);
}

static inline void put(uint8_t *payload, size_t offset, size_t size, uint64_t value, bool big_endian)
{
    for (size_t at = 0; at < size; at++, value >>= 8)
        payload[offset + (big_endian ? size - 1 - at : at)] = (uint8_t)value;
}

/* tiny=-2 small=7 medium=-3 large=5 comm="task" words={1,2,3,4} name="dynamic" note="amic" blob="more" */
static inline void fill_payload(uint8_t payload[static PAYLOAD_SIZE], bool big_endian)
{
    memset(payload, 0, PAYLOAD_SIZE);
    put(payload, 0, 1, 1, big_endian);
    put(payload, 1, 1, (uint64_t)-2, big_endian);
    put(payload, 2, 2, 7, big_endian);
    put(payload, 4, 4, (uint64_t)-3, big_endian);
    put(payload, 8, 8, 5, big_endian);
    memcpy(payload + 16, "task", sizeof "task");
    for (size_t at = 0; at < 4; at++)
        put(payload, 32 + 4 * at, 4, at + 1, big_endian);
    memcpy(payload + DYNAMIC_START, "dynamic\0more", sizeof "dynamic\0more");
    put(payload, 80, 4, 8 << 16 | DYNAMIC_START, big_endian);
    put(payload, 84, 4, 5 << 16 | (DYNAMIC_START + 3 - 88), big_endian);
    put(payload, 88, 4, 4 << 16 | (DYNAMIC_START + 8), big_endian);
}

static inline const char *test_function(void *context, uint64_t address, uint64_t *offset)
{
    *offset = address - KNOWN_FUNCTION;
    return *offset < 0x100 ? "do_work" : NULL;
}

static inline const char *test_string(void *context, uint64_t address)
{
    return address == KNOWN_STRING ? "Start context switch" : NULL;
}

static const struct kernel_names test_kernel = {test_function, test_string, NULL};

/* The caller frees it. */
static inline char *printed(const struct format *format, const uint8_t *payload, size_t size)
{
    text_buffer text = {0};
    print_payload(&(struct printing){format, {payload, size, format->swapped}, &test_kernel, &text});
    return text_string(&text);
}

#endif
