/* Writing a test's recording as perf.data, and the program whose functions its stacks name. */
#ifndef PERFHOST_TEST_FILES_H
#define PERFHOST_TEST_FILES_H

#include <elf.h>
#include <errno.h>

#include "recording.h"

enum { PH_TEST_PATH_SIZE_ = 4096, PH_TEST_HEADER_SIZE_ = 104, PH_TEST_ATTR_SIZE_ = 128 };

static inline void ph_test_put_attr_(ph_test_bytes_ *to, const ph_test_event_ *event, uint64_t id)
{
    /* In the order of the kernel's numbers. */
    static const char *const software[] = {"cpu-clock",      "task-clock",   "page-faults", "context-switches",
                                           "cpu-migrations", "minor-faults", "major-faults"};
    const uint64_t sample_id_all = 1 << 18;
    uint32_t type = event->format.size ? PERF_TYPE_TRACEPOINT : PERF_TYPE_RAW;
    uint64_t config = id;
    for (size_t at = 0; at < sizeof software / sizeof *software; at++) {
        if (strcmp(event->name.data, software[at]) == 0) {
            type = PERF_TYPE_SOFTWARE;
            config = at;
        }
    }
    const uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                            PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                            (event->format.size ? PERF_SAMPLE_RAW : 0);
    const size_t end = to->size + PH_TEST_ATTR_SIZE_;
    PH_TEST_PUT_(to, uint32_t, type, PH_TEST_ATTR_SIZE_);
    PH_TEST_PUT_(to, uint64_t, config, 1, fields, 0, sample_id_all);
    ph_test_grow_(to, end - to->size);
}

static inline void ph_test_put_counted_(ph_test_bytes_ *to, const char *string)
{
    const size_t size = (strlen(string) + 8) / 8 * 8;
    PH_TEST_PUT_(to, uint32_t, (uint32_t)size);
    memcpy(ph_test_grow_(to, size), string, strlen(string) + 1);
}

static inline void ph_test_put_format_(ph_test_bytes_ *to, const ph_test_event_ *event, size_t id)
{
    const char *colon = strchr(event->name.data, ':');
    ph_test_bytes_ text = {0};
    ph_test_printf_(&text,
                    "name: %s\nID: %zu\nformat:\n"
                    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
                    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n%s\n",
                    colon + 1, id, event->format.data);
    ph_test_printf_(to, "%.*s%c", (int)(colon - event->name.data), event->name.data, 0);
    PH_TEST_PUT_(to, uint32_t, 1);
    PH_TEST_PUT_(to, uint64_t, text.size);
    ph_test_move_(to, &text);
}

/* As trace-cmd lays it out, with a system for each tracepoint. */
static inline ph_test_bytes_ ph_test_tracing_data_(const ph_test_event_ *events, size_t count)
{
    static const char page[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                               "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                               "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                               "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";
    ph_test_bytes_ data = {0};
    uint32_t tracepoints = 0;
    for (size_t at = 0; at < count; at++)
        tracepoints += events[at].format.size != 0;
    ph_test_put_string_(&data, "\x17\x08\x44tracing0.6");
    PH_TEST_PUT_(&data, uint8_t, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, 8);
    PH_TEST_PUT_(&data, uint32_t, 4096);
    ph_test_put_string_(&data, "header_page");
    PH_TEST_PUT_(&data, uint64_t, strlen(page));
    ph_test_put_(&data, page, strlen(page));
    ph_test_put_string_(&data, "header_event");
    PH_TEST_PUT_(&data, uint64_t, 0);
    PH_TEST_PUT_(&data, uint32_t, 0, tracepoints);
    for (size_t at = 0; at < count; at++)
        if (events[at].format.size)
            ph_test_put_format_(&data, &events[at], at + 1);
    /* No kernel symbols, no printk strings and no thread names. */
    ph_test_grow_(&data, 4 + 4 + 8);
    return data;
}

/* The header, the events' ids, their attributes, the records, and the feature sections after their index. */
static inline ph_test_bytes_ ph_test_perf_data_(ph_test_recording *recording)
{
    enum { TRACING_DATA = 1, ARCH = 6, CPU_COUNT = 7, EVENT_NAMES = 12, FEATURES = 4, SECTION_SIZE = 16 };
    if (!recording->events_.size)
        ph_test_event_id_(recording, "cpu-clock", (ph_test_bytes_){0});
    size_t count;
    const ph_test_event_ *events = ph_test_events_(recording, &count);
    ph_test_bytes_ file = {0}, features[FEATURES] = {ph_test_tracing_data_(events, count)};
    ph_test_put_counted_(&features[1], recording->arch ? recording->arch : "x86_64");
    PH_TEST_PUT_(&features[2], uint32_t, recording->last_cpu_ + 1, recording->last_cpu_ + 1);
    PH_TEST_PUT_(&features[3], uint32_t, (uint32_t)count, PH_TEST_ATTR_SIZE_);

    const uint64_t attrs = PH_TEST_HEADER_SIZE_ + 8 * count, entry_size = PH_TEST_ATTR_SIZE_ + SECTION_SIZE;
    ph_test_put_(&file, "PERFILE2", 8);
    PH_TEST_PUT_(&file, uint64_t, PH_TEST_HEADER_SIZE_, entry_size, attrs, entry_size * count,
                 attrs + entry_size * count, recording->records_.size, 0, 0,
                 1 << TRACING_DATA | 1 << ARCH | 1 << CPU_COUNT | 1 << EVENT_NAMES, 0, 0, 0);
    for (size_t at = 0; at < count; at++)
        PH_TEST_PUT_(&file, uint64_t, at + 1);
    for (size_t at = 0; at < count; at++) {
        ph_test_put_attr_(&file, &events[at], at + 1);
        PH_TEST_PUT_(&file, uint64_t, PH_TEST_HEADER_SIZE_ + 8 * at, 8);
        ph_test_put_attr_(&features[3], &events[at], at + 1);
        PH_TEST_PUT_(&features[3], uint32_t, 1);
        ph_test_put_counted_(&features[3], events[at].name.data);
        PH_TEST_PUT_(&features[3], uint64_t, at + 1);
    }
    ph_test_put_(&file, recording->records_.data, recording->records_.size);
    for (size_t at = 0, offset = file.size + FEATURES * SECTION_SIZE; at < FEATURES; offset += features[at++].size)
        PH_TEST_PUT_(&file, uint64_t, offset, features[at].size);
    for (size_t at = 0; at < FEATURES; at++)
        ph_test_move_(&file, &features[at]);
    return file;
}

/* An ELF file with empty code, and a symbol for each function. One table has the names of symbols and sections. */
static inline ph_test_bytes_ ph_test_program_(const ph_test_bytes_ *functions)
{
    enum { TEXT = 1, SYMBOLS, NAMES, SECTIONS };
    static const char section_names[] = "\0.text\0.symtab\0.strtab";
    ph_test_bytes_ file = {0}, symbols = {0};
    ph_test_grow_(&file, PH_TEST_TEXT_OFFSET_);
    ph_test_grow_(&symbols, sizeof(Elf64_Sym));
    for (size_t at = 0; at < functions->size; at += strlen(functions->data + at) + 1) {
        PH_TEST_PUT_(&symbols, Elf64_Sym,
                     {(Elf64_Word)(sizeof section_names + at), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT, file.size,
                      PH_TEST_FUNCTION_SIZE_});
        ph_test_grow_(&file, PH_TEST_FUNCTION_SIZE_);
    }
    const size_t text_end = file.size, names = text_end + symbols.size;
    ph_test_move_(&file, &symbols);
    ph_test_put_(&file, section_names, sizeof section_names);
    ph_test_put_(&file, functions->data, functions->size);
    ph_test_align_(&file, 8);

    const Elf64_Shdr sections[SECTIONS] = {
        [TEXT] = {1, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, PH_TEST_TEXT_OFFSET_, PH_TEST_TEXT_OFFSET_,
                  text_end - PH_TEST_TEXT_OFFSET_, 0, 0, 1, 0},
        [SYMBOLS] = {7, SHT_SYMTAB, 0, 0, text_end, names - text_end, NAMES, 1, 8, sizeof(Elf64_Sym)},
        [NAMES] = {15, SHT_STRTAB, 0, 0, names, file.size - names, 0, 0, 1, 0},
    };
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
    } headers = {
        {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
         ET_DYN,
         EM_X86_64,
         EV_CURRENT,
         0,
         sizeof(Elf64_Ehdr),
         file.size,
         0,
         sizeof(Elf64_Ehdr),
         sizeof(Elf64_Phdr),
         1,
         sizeof(Elf64_Shdr),
         SECTIONS,
         NAMES},
        {PT_LOAD, PF_R | PF_X, 0, 0, 0, text_end, text_end, 4096},
    };
    memcpy(file.data, &headers, sizeof headers);
    ph_test_put_(&file, sections, sizeof sections);
    return file;
}

static inline char *ph_test_path_(char *path, const char *folder, const char *name)
{
    if (snprintf(path, PH_TEST_PATH_SIZE_, "%s/%s", folder, name) >= PH_TEST_PATH_SIZE_)
        ph_test_fail_("the path of %s is too long", folder);
    return path;
}

/* Frees `content`. */
static inline void ph_test_write_file_(const char *folder, const char *name, ph_test_bytes_ content)
{
    char path[PH_TEST_PATH_SIZE_];
    FILE *file = fopen(ph_test_path_(path, folder, name), "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file) != 0)
        ph_test_fail_("cannot write %s: %s", path, strerror(errno));
    free(content.data);
}

/* Writes the files perf.data and program into a folder, for commands of your own: -i FOLDER/perf.data --symfs FOLDER.
 */
static inline void ph_test_write(ph_test_recording *recording, const char *folder)
{
    ph_test_write_file_(folder, "perf.data", ph_test_perf_data_(recording));
    ph_test_write_file_(folder, PH_TEST_PROGRAM_, ph_test_program_(&recording->functions_));
}

#endif
