/* What a program pulls from small recordings, through the public functions alone. */
#include <perfhost/abi/reader.h>

/* After the ABI, since cmocka has a macro named fail. */
#include "unit.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/attr.h"
#include "util/os/files.h"

/* The ids of a group's two events, and a marker that older headers lack. */
enum { LEADER = 11, MEMBER = 12 };
#define USER_DEFERRED ((uint64_t)-640)

/* A recording in the format of a pipe, while it is written. Each record is later than the one before,
 * and its CPU has the number of its thread. */
struct tape {
    int in;
    int out;
    uint64_t time;
};

static void put_record(struct tape *tape, uint32_t type, const void *body, size_t size)
{
    const record_header header = {type, PERF_RECORD_MISC_USER, (uint16_t)(sizeof header + size)};
    assert_true(write_all(tape->out, &header, sizeof header) && write_all(tape->out, body, size));
}

#define PUT(tape, type, ...) \
    put_record(tape, type, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

static uint64_t tick(struct tape *tape)
{
    return ++tape->time;
}

/* Two fields of 32 bits, such as a pid and its equal tid. */
static uint64_t twice(uint64_t half)
{
    return half << 32 | half;
}

static struct tape tape_on(int in, int out, uint64_t read_format, uint64_t flags)
{
    struct tape tape = {in, out};
    assert_true(write_all(out, (uint64_t[]){0x32454c4946524550, 16}, 16));
    for (uint64_t id = LEADER; id <= MEMBER; id++) {
        const struct {
            struct attr attr;
            uint64_t id;
        } event = {{.type = PERF_TYPE_SOFTWARE,
                    .size = sizeof(struct attr),
                    .config = id - LEADER,
                    .period = 1,
                    .sample_type = PH_FIELD_IDENTIFIER | PH_FIELD_IP | PH_FIELD_TID | PH_FIELD_TIME | PH_FIELD_CPU |
                                   (read_format ? PH_FIELD_READ : PH_FIELD_CALLCHAIN),
                    .read_format = read_format,
                    .flags = ATTR_SAMPLE_ID_ALL | flags},
                   id};
        put_record(&tape, RECORD_ATTR, &event, sizeof event);
    }
    return tape;
}

static struct tape tape_with(uint64_t read_format, uint64_t flags)
{
    const int file = memfd_create("recording", 0);
    return tape_on(file, dup(file), read_format, flags);
}

static struct tape tape_new(void)
{
    return tape_with(0, 0);
}

static void put_sample(struct tape *tape, uint64_t tid)
{
    PUT(tape, RECORD_SAMPLE, LEADER, 0x1000, twice(tid), tick(tape), tid, 0);
}

static void put_group_sample(struct tape *tape, uint64_t tid, uint64_t leader, uint64_t member)
{
    PUT(tape, RECORD_SAMPLE, LEADER, 0x1000, twice(tid), tick(tape), tid, 2, leader, LEADER, member, MEMBER);
}

static void put_deferred_sample(struct tape *tape, uint64_t tid, uint64_t address, uint64_t cookie)
{
    PUT(tape, RECORD_SAMPLE, LEADER, address, twice(tid), tick(tape), tid, 4, PERF_CONTEXT_KERNEL, address,
        USER_DEFERRED, cookie);
}

static void put_chain(struct tape *tape, uint64_t tid, uint64_t address, uint64_t cookie)
{
    PUT(tape, RECORD_CALLCHAIN_DEFERRED, cookie, 1, address, twice(tid), tick(tape), tid, LEADER);
}

static void put_comm(struct tape *tape, uint64_t tid, char name)
{
    PUT(tape, RECORD_COMM, twice(tid), (uint64_t)name, twice(tid), tick(tape), tid, LEADER);
}

static void put_exit(struct tape *tape, uint64_t tid)
{
    const uint64_t time = tick(tape);
    PUT(tape, RECORD_EXIT, twice(tid), twice(tid), time, twice(tid), time, tid, LEADER);
}

static ph_recording_reader *open_tape(const struct tape *tape, ph_read_options options)
{
    AUTO_FREE char *path = must_format("/proc/self/fd/%d", tape->in);
    options.size = sizeof options;
    ph_recording_reader *reader = ph_recording_open(path, &options);
    close(tape->in);
    return reader;
}

/* As "tid", with ":comm" if it has a name, "/event*period" in a group, and its call chain in brackets. */
static void describe_sample(char **text, ph_host *host, const ph_sample *sample)
{
    const char *comm = host->comm_name(host, sample->comm);
    append_format(text, "%d", sample->tid);
    if (*comm != ':')
        append_format(text, ":%s", comm);
    if (sample->read_count)
        append_format(text, "/%" PRIu32 "*%" PRIu64, sample->event, sample->period);
    for (uint32_t at = 0; at < sample->callchain_count; at++) {
        const uint64_t entry = sample->callchain[at];
        if (entry == (uint64_t)PERF_CONTEXT_KERNEL || entry == (uint64_t)PERF_CONTEXT_USER)
            append_format(text, entry == (uint64_t)PERF_CONTEXT_USER ? ",user" : "[kernel");
        else
            append_format(text, ",%" PRIx64, entry);
    }
    if (sample->callchain_count)
        append_format(text, "]");
}

/* A word for each record up to the next pause, with a minus if it is dropped. Raw records have their type, and those
 * of perf itself are left out. */
static void assert_pulls(ph_recording_reader *reader, const char *expected)
{
    static const char *const kinds[] = {[PH_RECORD_COMM] = "comm", [PH_RECORD_EXIT] = "exit", [PH_RECORD_PAUSE] = "|"};
    AUTO_FREE char *text = must_copy("");
    for (const ph_record *record; !strchr(text, '|') && (record = ph_recording_next(reader));) {
        if (record->kind == PH_RECORD_RAW && record->as.raw->type >= RECORD_FIRST_OF_PERF)
            continue;
        append_format(&text, "%s%s", *text ? " " : "", record->flags & PH_DROPPED_BY_FILTER ? "-" : "");
        if (record->kind == PH_RECORD_SAMPLE)
            describe_sample(&text, ph_recording_host(reader), record->as.sample);
        else if (record->kind == PH_RECORD_RAW)
            append_format(&text, "r%" PRIu32, record->as.raw->type);
        else
            append_format(&text, "%s", kinds[record->kind]);
    }
    assert_string_equal(text, expected);
}

/* `damage` has words of the error, or is NULL for none. */
static void assert_reads(struct tape *tape, ph_read_options options, const char *expected, const char *damage)
{
    close(tape->out);
    ph_recording_reader *reader = open_tape(tape, options);
    assert_pulls(reader, expected);
    assert_null(ph_recording_next(reader));
    const ph_read_error *error = ph_recording_error(reader);
    if (damage ? !error || error->kind != PH_READ_ERROR_DAMAGED || !strstr(error->message, damage) : error != NULL)
        fail_msg("expected the error \"%s\", got: %s", damage ?: "none", error ? error->message : "none");
    ph_recording_close(reader);
}

static const ph_read_options plain = {0};
static const ph_read_options raw = {.flags = PH_READ_RAW};

static void assert_two_threads(ph_read_options options, const char *expected)
{
    struct tape tape = tape_new();
    put_comm(&tape, 1, 'a');
    put_sample(&tape, 1);
    put_sample(&tape, 2);
    put_exit(&tape, 2);
    put_comm(&tape, 1, 'b');
    put_sample(&tape, 1);
    assert_reads(&tape, options, expected, NULL);
}

TEST(a_raw_record_comes_before_what_is_made_of_it)
{
    assert_two_threads(plain, "comm 1:a 2 exit comm 1:b");
    assert_two_threads(raw, "r3 comm r9 1:a r9 2 r4 exit r3 comm r9 1:b");
}

TEST(what_the_filters_drop_comes_only_when_asked_for_and_is_marked)
{
    assert_two_threads((ph_read_options){.cpu = "1"}, "comm 1:a comm 1:b");
    assert_two_threads((ph_read_options){.cpu = "1", .flags = PH_READ_DROPPED}, "comm 1:a -2 -exit comm 1:b");
    assert_two_threads((ph_read_options){.cpu = "1", .flags = PH_READ_RAW}, "r3 comm r9 1:a r9 -r4 r3 comm r9 1:b");
}

TEST(records_come_by_time_unless_the_files_order_is_asked_for)
{
    for (int by_file = 0; by_file < 2; by_file++) {
        struct tape tape = tape_new();
        tape.time = 10;
        put_sample(&tape, 1);
        tape.time = 0;
        put_comm(&tape, 1, 'a');
        assert_reads(&tape, (ph_read_options){.flags = by_file ? PH_READ_FILE_ORDER : 0},
                     by_file ? "1 comm" : "comm 1:a", NULL);
    }
}

static void assert_group(uint64_t flags, ph_read_options options, const char *expected)
{
    struct tape tape = tape_with(READ_GROUP | READ_ID, flags);
    put_group_sample(&tape, 1, 10, 3);
    put_group_sample(&tape, 2, 25, 3);
    put_group_sample(&tape, 2, 25, 7);
    assert_reads(&tape, options, expected, NULL);
}

TEST(a_group_read_gives_a_sample_for_each_member_that_counted)
{
    assert_group(0, plain, "1/0*10 1/1*3 2/0*15 2/1*4");
    assert_group(0, raw, "r9 1/0*10 1/1*3 r9 2/0*15 r9 2/1*4");
}

TEST(a_dropped_sample_still_moves_its_counters)
{
    assert_group(0, (ph_read_options){.tid = "2"}, "2/0*15 2/1*4");
}

TEST(an_inherited_counter_counts_each_thread_by_itself)
{
    assert_group(ATTR_INHERIT, plain, "1/0*10 1/1*3 2/0*25 2/1*3 2/1*4");
}

TEST(a_deferred_sample_comes_in_its_place_with_its_whole_chain)
{
    struct tape tape = tape_new();
    put_deferred_sample(&tape, 1, 0xa, 71);
    put_deferred_sample(&tape, 2, 0xb, 72);
    put_comm(&tape, 1, 'a');
    put_deferred_sample(&tape, 1, 0xc, 71);
    put_chain(&tape, 2, 0xe, 72);
    put_sample(&tape, 3);
    put_chain(&tape, 1, 0xd, 71);
    put_sample(&tape, 4);
    assert_reads(&tape, raw,
                 "r9 1[kernel,a,user,d] r9 2[kernel,b,user,e] r3 comm r9 1:a[kernel,c,user,d] r22 r9 3 r22 r9 4", NULL);
}

TEST(a_sample_never_gets_the_chain_of_another_cookie)
{
    struct tape tape = tape_new();
    put_deferred_sample(&tape, 1, 0xa, 71);
    put_deferred_sample(&tape, 1, 0xb, 72);
    put_chain(&tape, 1, 0xd, 72);
    assert_reads(&tape, plain, "1[kernel,a] 1[kernel,b,user,d]", NULL);
}

TEST(an_exit_ends_the_wait_for_a_chain)
{
    struct tape tape = tape_new();
    put_deferred_sample(&tape, 1, 0xa, 71);
    put_exit(&tape, 1);
    put_chain(&tape, 1, 0xd, 71);
    assert_reads(&tape, plain, "1[kernel,a] exit", NULL);
}

TEST(the_end_of_the_recording_releases_all_that_is_held)
{
    struct tape tape = tape_new();
    put_deferred_sample(&tape, 1, 0xa, 71);
    put_deferred_sample(&tape, 2, 0xb, 72);
    put_chain(&tape, 2, 0xe, 72);
    put_sample(&tape, 3);
    assert_reads(&tape, plain, "1[kernel,a] 2[kernel,b,user,e] 3", NULL);
}

TEST(a_reader_can_be_closed_while_it_holds_records)
{
    struct tape tape = tape_new();
    for (uint64_t tid = 1; tid <= 3; tid++)
        put_deferred_sample(&tape, tid, 0xa, 71);
    close(tape.out);
    ph_recording_reader *reader = open_tape(&tape, raw);
    assert_int_equal(ph_recording_next_sample(reader)->tid, 1);
    ph_recording_close(reader);
}

TEST(a_record_that_is_too_short_is_skipped_and_told_at_the_end)
{
    struct tape tape = tape_new();
    put_sample(&tape, 1);
    AUTO_FREE char *damage = must_format("2, the first at offset %jd.", (intmax_t)lseek(tape.out, 0, SEEK_CUR));
    PUT(&tape, RECORD_SAMPLE, LEADER, 0x1000, twice(2), tick(&tape), 2, 5);
    PUT(&tape, RECORD_EXIT, twice(1), tick(&tape), 1, LEADER);
    put_sample(&tape, 3);
    assert_reads(&tape, raw, "r9 1 r9 r4 r9 3", damage);
}

TEST(a_recording_that_is_cut_short_gives_all_its_whole_records)
{
    struct tape tape = tape_new();
    put_sample(&tape, 1);
    put_deferred_sample(&tape, 2, 0xb, 72);
    put_chain(&tape, 2, 0xe, 72);
    assert_int_equal(ftruncate(tape.out, lseek(tape.out, 0, SEEK_CUR) - 1), 0);
    assert_reads(&tape, plain, "1 2[kernel,b]", "");
}

static void put_round(struct tape *tape)
{
    put_record(tape, RECORD_FINISHED_ROUND, "", 0);
}

/* A round's records are in order once the next round has ended. A reader that read on would wait for ever. */
TEST(a_pipe_pauses_after_each_round_without_waiting_for_more)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct tape tape = tape_on(ends[0], ends[1], 0, 0);
    put_sample(&tape, 1);
    put_deferred_sample(&tape, 2, 0xb, 72);
    put_round(&tape);
    put_chain(&tape, 2, 0xe, 72);
    put_round(&tape);
    ph_recording_reader *reader = open_tape(&tape, plain);
    assert_pulls(reader, "|");
    assert_pulls(reader, "1 |");
    put_sample(&tape, 3);
    put_round(&tape);
    assert_pulls(reader, "2[kernel,b,user,e] |");
    close(tape.out);
    assert_pulls(reader, "3");
    assert_null(ph_recording_error(reader));
    ph_recording_close(reader);
}

TEST(a_file_never_pauses)
{
    struct tape tape = tape_new();
    for (uint64_t tid = 1; tid <= 3; tid++) {
        put_sample(&tape, tid);
        put_round(&tape);
    }
    assert_reads(&tape, plain, "1 2 3", NULL);
}

TEST(a_file_that_is_cut_while_records_are_held_ends_in_an_error)
{
    enum { SAMPLES_IN_PAGES = 4096 };
    struct tape tape = tape_new();
    put_deferred_sample(&tape, 1, 0xa, 71);
    put_deferred_sample(&tape, 2, 0xb, 72);
    put_chain(&tape, 1, 0xd, 71);
    for (size_t at = 0; at < SAMPLES_IN_PAGES; at++)
        put_sample(&tape, 3);
    put_chain(&tape, 2, 0xe, 72);
    ph_catch_file_faults();
    ph_recording_reader *reader = open_tape(&tape, plain);
    assert_int_equal(ph_recording_next(reader)->as.sample->tid, 1);
    assert_int_equal(ftruncate(tape.out, 0), 0);
    while (ph_recording_next(reader))
        continue;
    assert_non_null(strstr(ph_recording_error(reader)->message, "while it was being read"));
    ph_recording_close(reader);
    close(tape.out);
}

RUN_TESTS(cmocka_unit_test(a_raw_record_comes_before_what_is_made_of_it),
          cmocka_unit_test(what_the_filters_drop_comes_only_when_asked_for_and_is_marked),
          cmocka_unit_test(records_come_by_time_unless_the_files_order_is_asked_for),
          cmocka_unit_test(a_group_read_gives_a_sample_for_each_member_that_counted),
          cmocka_unit_test(a_dropped_sample_still_moves_its_counters),
          cmocka_unit_test(an_inherited_counter_counts_each_thread_by_itself),
          cmocka_unit_test(a_deferred_sample_comes_in_its_place_with_its_whole_chain),
          cmocka_unit_test(a_sample_never_gets_the_chain_of_another_cookie),
          cmocka_unit_test(an_exit_ends_the_wait_for_a_chain),
          cmocka_unit_test(the_end_of_the_recording_releases_all_that_is_held),
          cmocka_unit_test(a_reader_can_be_closed_while_it_holds_records),
          cmocka_unit_test(a_file_that_is_cut_while_records_are_held_ends_in_an_error),
          cmocka_unit_test(a_record_that_is_too_short_is_skipped_and_told_at_the_end),
          cmocka_unit_test(a_recording_that_is_cut_short_gives_all_its_whole_records),
          cmocka_unit_test(a_pipe_pauses_after_each_round_without_waiting_for_more),
          cmocka_unit_test(a_file_never_pauses))
