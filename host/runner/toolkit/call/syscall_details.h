/* What a system call has beside its numbers: its texts, its stack and its files. The pairing asks only where these are
 * wanted. */
#ifndef PERFHOST_TOOLKIT_CALL_SYSCALL_DETAILS_H
#define PERFHOST_TOOLKIT_CALL_SYSCALL_DETAILS_H

#include "services/traced.h"
#include "toolkit/call/syscall_pairing.h"

/* A thread, and the call that it is in. */
struct caller {
    /* NULL when it is in none that is followed. */
    struct syscall *open;
    bool is_kept;
    bool was_seen;
    /* The call was an exec, which may leave with the number of another architecture. */
    bool has_executed;
    int32_t latest_cpu;
    uint64_t losses_before;
    uint64_t latest_exit;
    ph_call call;

    struct given_files given;
    uint64_t socket_bytes;
    /* The texts of arguments, and the call that they are for. They may come just before its entry. */
    const struct syscall *texts_of;
    char *texts[PH_CALL_ARGUMENTS];
    /* How many paths the kernel has copied during the call. */
    uint32_t copied_paths;
    /* Its latest sample that was neither an entry nor an exit. */
    uint64_t other_time;
    ph_event_id other_event;
};

/* A sample, with what is needed to take it. */
struct sighting {
    const ph_sample *sample;
    const struct syscall_event *event;
    struct caller *caller;
    uint32_t task;
};

static inline struct payload payload_in(const struct sighting *seen)
{
    return payload_of(seen->sample, seen->event->format);
}

static inline int64_t read_word(const struct sighting *seen, const struct field *field)
{
    int64_t word;
    if (UNLIKELY(!seen->event->is_plain)) {
        const struct payload payload = payload_in(seen);
        return (int64_t)payload_integer(&payload, field);
    }
    memcpy(&word, seen->sample->raw + field->offset, sizeof word);
    return word;
}

void forget_texts(struct caller *caller);
void take_texts(struct syscall_pairing *self, const struct sighting *seen);
/* These two are for an event during the open call. */
void see_path(struct syscall_pairing *self, const struct sighting *seen);
void see_socket_state(const struct sighting *seen);

void enter_in_detail(struct syscall_pairing *self, const struct sighting *seen, const struct syscall *syscall);
/* At an exit that has a result, before the call is delivered. */
void apply_to_files(struct syscall_pairing *self, const struct sighting *seen, const struct syscall *syscall);
/* Gives the ended call to each of its handlers, and frees its details. */
ph_status deliver_in_detail(struct syscall_pairing *self, struct syscall *syscall, struct caller *caller,
                            uint32_t task);

#endif
