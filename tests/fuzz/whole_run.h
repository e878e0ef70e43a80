/* Runs the host over some bytes, with a plugin that touches all that it is given. */
#ifndef PERFHOST_TESTS_WHOLE_RUN_H
#define PERFHOST_TESTS_WHOLE_RUN_H

#include <sys/mman.h>
#include <unistd.h>

#include "../unit/hosted.h"
#include "util/os/files.h"

static ph_status touch(const void *bytes, size_t size)
{
    static volatile uint64_t sink;
    sink = size ? hash_bytes(bytes, size, sink) : 0;
    return PH_CONTINUE;
}

static ph_status touch_string(const char *string)
{
    return touch(string, strlen(string));
}

static ph_status touch_sample(void *state, const ph_sample *sample, ph_host *host)
{
    uint32_t count;
    const ph_frame_id *frames = host->stack_frames(host, host->sample_stack(host, sample), sample->ip & 3, &count);
    for (uint32_t at = 0; at < count; at++)
        touch_string(host->symbol(host, host->frame_symbol(host, frames[at]))->name);
    host->address_frame(host, sample, sample->addr);
    touch(sample->raw, sample->raw_size);
    touch(sample->reads, sample->read_count * sizeof *sample->reads);
    touch_string(host->event(host, sample->event)->name);
    return touch_string(host->comm_name(host, sample->comm));
}

static ph_status touch_record(void *state, const uint8_t *data, uint32_t size, ph_host *host)
{
    return touch(data, size);
}

static ph_status touch_mmap(void *state, const ph_mmap_record *record, ph_host *host)
{
    touch(record->build_id, record->build_id_size);
    touch_string(host->module(host, record->module)->name);
    return touch_string(record->path);
}

static ph_status touch_aux(void *state, const ph_aux_record *record, ph_host *host)
{
    return touch(record->data, record->data_size);
}

/* The recording is `head` and then `rest`. */
static void run_over(struct bytes head, struct bytes rest)
{
    const int file = memfd_create("recording", 0);
    if (file < 0 || !write_all(file, head.data, head.size) || !write_all(file, rest.data, rest.size))
        abort();
    struct hosted *hosted = hosted_new(
        (ph_script){
            .sample = touch_sample, .process_event_raw_data = touch_record, .mmap = touch_mmap, .aux = touch_aux},
        "-");
    run_configure(hosted->run);
    run_read(hosted->run, (struct read_options){.descriptor = file});
    run_end(hosted->run);
    hosted_free(hosted);
    close(file);
}

/* A pipe with two events, which have the ids 100 and 101, so that what follows gets as far as the machine. */
static inline struct bytes pipe_head(void)
{
    static struct {
        uint64_t magic, size;
        struct {
            record_header header;
            struct attr attr;
            uint64_t id;
        } events[2];
    } head = {0x32454c4946524550, 16, {{{0}, {0}, 100}, {{0}, {0}, 101}}};
    const uint64_t fields =
        PH_FIELD_IDENTIFIER | PH_FIELD_IP | PH_FIELD_TID | PH_FIELD_TIME | PH_FIELD_CPU | PH_FIELD_PERIOD;
    for (size_t at = 0; at < LENGTH_OF(head.events); at++) {
        head.events[at].header = (record_header){RECORD_ATTR, 0, sizeof head.events[at]};
        head.events[at].attr = (struct attr){.size = sizeof(struct attr),
                                             .sample_type = fields | (at ? PH_FIELD_READ : PH_FIELD_CALLCHAIN),
                                             .read_format = READ_GROUP | READ_ID,
                                             .flags = ATTR_SAMPLE_ID_ALL};
    }
    return (struct bytes){(const uint8_t *)&head, sizeof head};
}

#endif
