/* What a test's recording holds, between its description and its files. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_STORY_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_STORY_H

#include "scaffold/test_recording/description.h"
#include "scaffold/test_recording/image.h"

#define PROGRAM_PATH "/program"
#define KERNEL_PATH "/vmlinux"
#define RECORDING_PATH "/perf.data"
#define KERNEL_MODULE "[kernel.kallsyms]"

struct story_event {
    /* PERF_SAMPLE_ bits. */
    uint64_t fields;
    /* A tracepoint's own fields, as tracefs describes them; else NULL. */
    char *format;
};

/* A library in a process. */
struct story_mapping {
    int32_t pid;
    uint32_t library;
    uint64_t start;
    uint64_t end;
};

/* Zero is the empty one. */
struct story {
    const char *arch;
    uint32_t last_cpu;
    bool has_switches;
    /* An event's id in the records is its index and 1, and so is a cgroup's. */
    struct strings event_names;
    ARRAY(struct story_event) events;
    struct strings cgroups;
    struct image program;
    struct image kernel;
    struct strings library_paths;
    ARRAY(struct image) libraries;
    byte_buffer records;

    /* As of the last record. */
    uint64_t time;
    ARRAY(struct story_mapping) mappings;
    uint32_t mappings_placed;
    struct {
        bool holds;
        int32_t pid;
        uint64_t time;
    } last_program_mapping;
};

/* Makes the records. The story borrows from the entries. */
MUST_USE struct error *story_tell(struct story *story, const struct entry *entries);
void story_free(struct story *story);

#endif
