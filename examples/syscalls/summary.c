#include "summary.h"

#include "common/table.h"

/* With these, a percentile is at most 0.4% too high. */
enum { BUCKET_BITS = 9, NANOSECONDS_IN_MICROSECOND = 1000 };

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct row {
    int32_t pid;
    const char *call;
    const char *comm;
    struct call_figures figures;
    uint64_t p99;
};

uint32_t summary_row(ph_host *host, struct summary *summary, const char *call, int32_t pid, const char *comm)
{
    ph_text key = {0};
    ph_text_write(host, &key, &pid, sizeof pid);
    ph_text_write(host, &key, call, strlen(call) + 1);
    ph_text_write(host, &key, comm, strlen(comm) + 1);
    const uint32_t row = ph_dictionary_id(host, &summary->keys, key.bytes, key.length);
    ph_text_free(host, &key);
    (void)PH_ROW(host, &summary->figures, row);
    return row;
}

static struct row row_at(const struct summary *summary, uint32_t index)
{
    const int32_t *pid = ph_dictionary_key(&summary->keys, index);
    const char *call = (const char *)(pid + 1);
    return (struct row){*pid, call, call + strlen(call) + 1, summary->figures.rows[index], 0};
}

static void add_to_bucket(ph_host *host, struct summary *summary, uint32_t row, uint64_t count, uint64_t longest)
{
    const unsigned dropped_bits = longest >> BUCKET_BITS ? 64 - BUCKET_BITS - (unsigned)__builtin_clzll(longest) : 0;
    const uint64_t key = (uint64_t)row << 32 | dropped_bits << BUCKET_BITS | longest >> dropped_bits;
    struct bucket *bucket =
        PH_ROW(host, &summary->buckets, ph_dictionary_id(host, &summary->bucket_keys, &key, sizeof key));
    *bucket = (struct bucket){row, bucket->count + count, longest > bucket->longest ? longest : bucket->longest};
}

void summary_add_duration(ph_host *host, struct summary *summary, uint32_t row, uint64_t nanoseconds)
{
    summary->figures.rows[row].timed++;
    summary->figures.rows[row].total += nanoseconds;
    add_to_bucket(host, summary, row, 1, nanoseconds);
}

void summary_save(ph_host *host, const struct summary *summary)
{
    ph_save_number(host, summary->lost);
    ph_save_number(host, summary->keys.count);
    for (uint32_t index = 0; index < summary->keys.count; index++) {
        const struct row row = row_at(summary, index);
        ph_save_string(host, row.call);
        ph_save_string(host, row.comm);
        ph_save_number(host, (uint32_t)row.pid);
        ph_save_number(host, row.figures.count);
        ph_save_number(host, row.figures.errors);
        ph_save_number(host, row.figures.timed);
        ph_save_number(host, row.figures.total);
    }
    ph_save_number(host, summary->buckets.count);
    for (size_t index = 0; index < summary->buckets.count; index++) {
        ph_save_number(host, summary->buckets.rows[index].row);
        ph_save_number(host, summary->buckets.rows[index].count);
        ph_save_number(host, summary->buckets.rows[index].longest);
    }
}

static uint32_t merge_row(ph_host *host, struct summary *summary, ph_reader *reader)
{
    const char *call = ph_read_string(reader);
    const char *comm = ph_read_string(reader);
    const uint32_t row = summary_row(host, summary, call, (int32_t)ph_read_number(reader), comm);
    struct call_figures *figures = &summary->figures.rows[row];
    figures->count += ph_read_number(reader);
    figures->errors += ph_read_number(reader);
    figures->timed += ph_read_number(reader);
    figures->total += ph_read_number(reader);
    return row;
}

void summary_merge(ph_host *host, struct summary *summary, ph_reader *reader)
{
    PH_TABLE(uint32_t) rows = {0};
    summary->lost += ph_read_number(reader);
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--)
        *PH_APPEND(host, &rows) = merge_row(host, summary, reader);
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--) {
        const uint64_t saved_row = ph_read_below(reader, rows.count);
        const uint64_t count = ph_read_number(reader);
        const uint64_t longest = ph_read_number(reader);
        if (saved_row < rows.count)
            add_to_bucket(host, summary, rows.rows[saved_row], count, longest);
    }
    host->resize(host, rows.rows, 0);
}

static int longest_first_in_each_row(const void *left, const void *right)
{
    const struct bucket *a = left;
    const struct bucket *b = right;
    return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(b->longest, a->longest);
}

/* The p99 is the longest duration once the longest hundredth, rounded down, is set aside. */
static void find_percentiles(struct summary *summary, struct row *rows)
{
    struct bucket *buckets = summary->buckets.rows;
    if (buckets)
        qsort(buckets, summary->buckets.count, sizeof *buckets, longest_first_in_each_row);
    uint64_t longer = 0;
    for (size_t at = 0; buckets && at < summary->buckets.count; at++) {
        struct row *row = &rows[buckets[at].row];
        longer = at && buckets[at - 1].row == buckets[at].row ? longer + buckets[at - 1].count : 0;
        if (longer <= row->figures.timed / 100)
            row->p99 = buckets[at].longest;
    }
}

static int by_process_then_count(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    const int process = a->pid != b->pid ? COMPARE(a->pid, b->pid) : strcmp(a->comm, b->comm);
    if (process)
        return process;
    return a->figures.count != b->figures.count ? COMPARE(b->figures.count, a->figures.count)
                                                : strcmp(a->call, b->call);
}

static void print_figures(struct table *table, const struct row *row)
{
    table_text(table, row->call);
    table_number(table, row->figures.count);
    if (row->figures.timed == 0) {
        for (int column = 0; column < 4; column++)
            table_blank(table);
        return;
    }
    table_number(table, row->figures.errors);
    table_decimal(table, (row->figures.total + NANOSECONDS_IN_MICROSECOND / 2) / NANOSECONDS_IN_MICROSECOND, 3);
    table_decimal(table, row->figures.total / row->figures.timed, 3);
    table_decimal(table, row->p99, 3);
}

void summary_print(ph_host *host, struct summary *summary, bool with_pid, bool with_comm)
{
    static const struct table_column columns[] = {
        {"syscall", TABLE_LEFT},  {"count", TABLE_RIGHT},  {"errors", TABLE_RIGHT}, {"total_ms", TABLE_RIGHT},
        {"mean_us", TABLE_RIGHT}, {"p99_us", TABLE_RIGHT}, {"comm", TABLE_LEFT},    {"pid", TABLE_RIGHT},
    };
    const uint32_t count = summary->keys.count;
    struct row *rows = host->resize(host, NULL, (count + 1ULL) * sizeof *rows);
    for (uint32_t index = 0; index < count; index++)
        rows[index] = row_at(summary, index);
    find_percentiles(summary, rows);
    qsort(rows, count, sizeof *rows, by_process_then_count);

    struct table table;
    table_begin(&table, host, columns, sizeof columns / sizeof *columns - !with_pid - !with_comm);
    for (const struct row *row = rows; row < rows + count; row++) {
        print_figures(&table, row);
        if (with_comm)
            table_text(&table, row->comm);
        if (with_pid)
            table_signed(&table, row->pid);
    }
    table_end(&table);
}
