#include "run/gap_state.h"

#include <endian.h>

static void write_number(struct output *output, uint64_t number)
{
    output_write(output, &(uint64_t){htole64(number)}, sizeof number);
}

void gaps_write(const struct gaps *gaps, struct output *output)
{
    AUTO_FREE struct gap *all = gaps_sorted(gaps);
    write_number(output, gaps->recordings);
    write_number(output, gaps->samples);
    write_number(output, gaps->list.count);
    for (const struct gap *gap = all; gap < all + gaps->list.count; gap++) {
        const char *const texts[] = {cause_of(gap)->name, gap->owner, gap->subject,
                                     gap->detail,         gap->place, gap->example};
        const uint64_t numbers[] = {gap->recordings,  gap->samples,    gap->is_counted, gap->circumstances,
                                    gap->buffer_size, gap->amounts[0], gap->amounts[1], gap->amounts[2]};
        for (size_t at = 0; at < LENGTH_OF(texts); at++)
            output_write(output, texts[at], strlen(texts[at]) + 1);
        for (size_t at = 0; at < LENGTH_OF(numbers); at++)
            write_number(output, numbers[at]);
    }
}

static void read_amounts(struct gap *gap, struct cursor *in)
{
    for (size_t at = 0; at < GAP_AMOUNTS; at++)
        gap->amounts[at] = cursor_u64(in);
}

static struct gap read_gap(struct cursor *in)
{
    const char *name = cursor_string(in);
    struct gap gap = {cause_named(name)};
    gap.owner = cursor_string(in);
    gap.subject = cursor_string(in);
    gap.detail = cursor_string(in);
    gap.place = cursor_string(in);
    gap.example = cursor_string(in);
    gap.recordings = cursor_u64(in);
    gap.samples = cursor_u64(in);
    gap.is_counted = cursor_u64(in);
    gap.circumstances = (uint32_t)cursor_u64(in);
    gap.buffer_size = cursor_u64(in);
    read_amounts(&gap, in);
    if (gap.cause == GAP_NONE) {
        gap.cause = GAP_OF_LATER_VERSION;
        gap.detail = name;
    }
    return gap;
}

/* Its words are all that tells a loss from other gaps of records. */
static void recognize_loss(struct gap *gap)
{
    /* For a pause whose length was not noted: a few milliseconds at perf's usual rate. */
    enum { SAMPLES_IN_USUAL_PAUSE = 10 };
    if (starts_with(gap->detail, "The kernel throttled sampling ")) {
        gap->cause = GAP_SAID_OF_THROTTLING;
        gap->samples = MIN(gap->amounts[0], UINT64_MAX / SAMPLES_IN_USUAL_PAUSE) * SAMPLES_IN_USUAL_PAUSE;
        gap->is_counted = true;
    } else if (starts_with(gap->detail, "Lost while recording: ")) {
        if (!strstr(gap->detail, " chunk")) {
            gap->amounts[2] = gap->amounts[0];
            gap->amounts[0] = 0;
        }
        gap->cause = GAP_LOST;
        gap->samples = MAX(gap->amounts[0], gap->amounts[2]);
        gap->is_counted = true;
        gap->circumstances = HAS_FREQUENCY | (strstr(gap->detail, "--freq") ? IS_LIVE | COPIES_STACKS : 0);
        gap->detail = NULL;
    }
}

static struct gap read_gap_of_1_1(struct cursor *in)
{
    enum { LEFT_OUT, DAMAGE, RECORDS, MODULE, STACKS };
    const uint64_t kind = cursor_u64(in);
    struct gap gap = {GAP_SAID, .recordings = cursor_u64(in)};
    read_amounts(&gap, in);
    gap.detail = cursor_string(in);
    gap.example = cursor_string(in);
    if (kind == LEFT_OUT || kind == DAMAGE) {
        gap.cause = kind == LEFT_OUT ? GAP_LEFT_OUT : GAP_DAMAGED;
        gap.detail = NULL;
    } else if (kind == RECORDS) {
        recognize_loss(&gap);
    } else if (kind == MODULE || kind == STACKS) {
        gap.cause = kind == MODULE ? GAP_SAID_OF_NAMES : GAP_SAID_OF_STACKS;
        gap.samples = gap.amounts[0];
        gap.is_counted = true;
        /* It may have been saved with such filters, and does not say. */
        gap.circumstances = FILTERS_BY_NAME | FILTERS_BY_STACK;
    }
    return gap;
}

static void read_all(struct gaps *gaps, struct cursor *in, struct gap (*read_one)(struct cursor *in))
{
    gaps->recordings = cursor_u64(in);
    gaps->samples = cursor_u64(in);
    for (uint64_t left = cursor_u64(in); left && !in->overran; left--) {
        const struct gap gap = read_one(in);
        gaps_add(gaps, &gap);
    }
}

void gaps_read(struct gaps *gaps, struct cursor *in)
{
    read_all(gaps, in, read_gap);
}

void gaps_read_of_1_1(struct gaps *gaps, struct cursor *in)
{
    read_all(gaps, in, read_gap_of_1_1);
}
