/* The start of a line, which samples and other records share: comm, pid, tid, cpu, misc, tod and time. */
#ifndef SCRIPT_LEAD_H
#define SCRIPT_LEAD_H

#include "fields.h"

#define NANOSECONDS_PER_SECOND 1000000000ULL

enum time_base { TIME_ABSOLUTE, TIME_FROM_FIRST, TIME_FROM_PREVIOUS };

struct name {
    const char *text;
    size_t length;
};

enum { RECENT_THREADS = 64, THREAD_TEXT_SIZE = 64 };

/* The comm, the ids and the CPU of an earlier line. */
struct recent_thread {
    const char *comm;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    field_set fields;
    bool flush_left;
    uint8_t length;
    char text[THREAD_TEXT_SIZE];
};

struct lead_printer {
    const struct dialect *dialect;
    bool nanoseconds;
    bool latency_format;
    enum time_base time_base;
    /* The time that the next one is counted from; 0 until there is one. */
    uint64_t time_origin;
    PH_TABLE(struct name) comms;
    /* The date and time of the second that `tod` printed last. */
    uint64_t date_second;
    char date[64];
    struct recent_thread recent[RECENT_THREADS];
};

struct lead {
    struct name comm;
    /* Its text is not one of the host's, which never change. */
    bool comm_is_fleeting;
    /* A sample with a call graph starts in column one. */
    bool flush_left;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    uint16_t misc;
    /* What the high bits of `misc` mean for this record, such as "Sp"; NULL for nothing. */
    const char *misc_letters;
    uint64_t time;
};

static inline struct name comm_text(struct lead_printer *printer, ph_comm_id comm, ph_host *host)
{
    struct name *name = PH_ROW(host, &printer->comms, comm);
    if (!name->text) {
        name->text = host->comm_name(host, comm);
        name->length = strlen(name->text);
    }
    return *name;
}

/* perf prints a time that was not recorded as the largest one. */
static inline uint64_t printed_time(const ph_sample *sample)
{
    return sample->fields & PH_FIELD_TIME ? sample->time : UINT64_MAX;
}

void print_lead(struct lead_printer *printer, field_set fields, const struct lead *lead, ph_host *host);

/* As "2024-05-31 23:59:59", in the local time zone. False for a time that has no date. */
bool format_date(char *date, size_t size, uint64_t seconds);

#endif
