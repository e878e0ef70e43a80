/* The start of a line, which samples and other records share. */
#include "lead.h"

#include <time.h>

#include "columns.h"
#include "reader.h"

enum {
    COMM_WIDTH = 16,
    LATENCY_COMM_WIDTH = 8,
    CPU_WIDTH = 3,
    MISC_WIDTH = 6,
    SECONDS_WIDTH = 5,
    /* All the fields after the comm, at their longest. */
    LEAD_ROOM = 256,
};

static void print_comm(const struct lead_printer *printer, const struct lead *lead, ph_host *host)
{
    size_t length = lead->comm.length;
    unsigned width = lead->flush_left ? 0 : COMM_WIDTH;
    if (printer->latency_format) {
        width = LATENCY_COMM_WIDTH;
        length = length < width ? length : width;
    }
    if (length < width)
        ph_commit(host, put_padding(ph_room(host, COLUMN_SLACK), ' ', (unsigned)length, width));
    ph_write(host, lead->comm.text, length);
}

static char *put_ids(char *to, field_set fields, const struct lead *lead, unsigned width)
{
    if (fields & FIELD_PID && fields & FIELD_TID)
        return PUT_LITERAL(put_id_pair(to, lead->pid, lead->tid, width), " ");
    return PUT_LITERAL(put_signed(to, fields & FIELD_PID ? lead->pid : lead->tid, width), " ");
}

static char *put_cpu(char *to, const struct lead_printer *printer, int32_t cpu)
{
    if (printer->latency_format)
        return PUT_LITERAL(put_signed(to, cpu, CPU_WIDTH), " ");
    *to++ = '[';
    unsigned width = CPU_WIDTH;
    if (cpu < 0) {
        *to++ = '-';
        width--;
    }
    const uint64_t magnitude = (uint64_t)(cpu < 0 ? -(int64_t)cpu : cpu);
    return PUT_LITERAL(ph_format_unsigned(put_padding(to, '0', decimal_length(magnitude), width), magnitude), "] ");
}

static char *put_misc(char *to, const struct lead *lead)
{
    /* perf tests the mode's number as if it were a set of bits, so the hypervisor is "KUH". */
    static const char mode_letters[] = {[PH_MODE_KERNEL] = 'K',
                                        [PH_MODE_USER] = 'U',
                                        [PH_MODE_HYPERVISOR] = 'H',
                                        [PH_MODE_GUEST_KERNEL] = 'G',
                                        [PH_MODE_GUEST_USER] = 'g'};
    const char *start = to;
    for (unsigned mode = PH_MODE_KERNEL; mode <= PH_MODE_GUEST_USER; mode++)
        if ((lead->misc & mode) == mode)
            *to++ = mode_letters[mode];
    if (lead->misc_letters)
        to = put_bytes(to, lead->misc_letters, strlen(lead->misc_letters));
    *to++ = ' ';
    return put_padding(to, ' ', (unsigned)(to - start), MISC_WIDTH);
}

static char *put_fraction(char *to, const struct lead_printer *printer, uint64_t time)
{
    const uint32_t nanoseconds = (uint32_t)(time % NANOSECONDS_PER_SECOND);
    *to++ = '.';
    to = put_digits(to, digits_of(nanoseconds / 1000), 6);
    return printer->nanoseconds ? put_digits(to, digits_of(nanoseconds % 1000), 3) : to;
}

bool format_date(char *date, size_t size, uint64_t seconds)
{
    const time_t moment = (time_t)seconds;
    struct tm parts;
    return localtime_r(&moment, &parts) && strftime(date, size, "%F %T", &parts);
}

static char *put_time_of_day(char *to, struct lead_printer *printer, uint64_t time, ph_host *host)
{
    const ph_recording *recording = host->recording(host);
    if (!recording->wall_time_reference && !has_feature(host, FEATURE_CLOCK_DATA))
        return PUT_LITERAL(to, "disabled ");
    const uint64_t wall_time = time - recording->clock_time_reference + recording->wall_time_reference;
    const uint64_t second = wall_time / NANOSECONDS_PER_SECOND;
    if (!*printer->date || second != printer->date_second) {
        printer->date_second = second;
        if (!format_date(printer->date, sizeof printer->date, second))
            *printer->date = '\0';
    }
    if (!*printer->date)
        return PUT_LITERAL(to, "failed ");
    to = put_bytes(to, printer->date, strlen(printer->date));
    return PUT_LITERAL(put_fraction(to, printer, wall_time), " ");
}

static char *put_time(char *to, struct lead_printer *printer, uint64_t time)
{
    if (printer->time_base != TIME_ABSOLUTE) {
        const uint64_t origin = printer->time_origin ? printer->time_origin : time;
        printer->time_origin = printer->time_base == TIME_FROM_FIRST ? origin : time;
        time -= origin;
    }
    to = put_unsigned(to, time / NANOSECONDS_PER_SECOND, SECONDS_WIDTH);
    return PUT_LITERAL(put_fraction(to, printer, time), ": ");
}

static void print_thread(const struct lead_printer *printer, field_set fields, const struct lead *lead, ph_host *host)
{
    if (fields & FIELD_COMM)
        print_comm(printer, lead, host);
    char *to = ph_room(host, LEAD_ROOM);
    if (fields & FIELD_COMM)
        *to++ = ' ';
    if (fields & (FIELD_PID | FIELD_TID))
        to = put_ids(to, fields, lead, printer->dialect->id_width);
    if (fields & FIELD_CPU)
        to = put_cpu(to, printer, lead->cpu);
    ph_commit(host, to);
}

static void print_new_thread(const struct lead_printer *printer, struct recent_thread *recent, field_set fields,
                             const struct lead *lead, ph_host *host)
{
    /* With room for all of it, the text stays in one piece. */
    const char *start = ph_room(host, THREAD_TEXT_SIZE + LEAD_ROOM);
    print_thread(printer, fields, lead, host);
    if (lead->comm_is_fleeting || lead->comm.length > THREAD_TEXT_SIZE ||
        host->output->cursor - start > THREAD_TEXT_SIZE)
        return;
    const uint8_t length = (uint8_t)(host->output->cursor - start);
    *recent =
        (struct recent_thread){lead->comm.text, lead->pid, lead->tid, lead->cpu, fields, lead->flush_left, length, {0}};
    memcpy(recent->text, start, length);
}

void print_lead(struct lead_printer *printer, field_set fields, const struct lead *lead, ph_host *host)
{
    struct recent_thread *recent = &printer->recent[((uint32_t)lead->tid + 7 * (uint32_t)lead->cpu) % RECENT_THREADS];
    const bool is_recent = recent->comm == lead->comm.text && recent->pid == lead->pid && recent->tid == lead->tid &&
                           recent->cpu == lead->cpu && recent->fields == fields &&
                           recent->flush_left == lead->flush_left;
    if (!is_recent)
        print_new_thread(printer, recent, fields, lead, host);
    char *to = ph_room(host, THREAD_TEXT_SIZE + LEAD_ROOM);
    if (is_recent) {
        memcpy(to, recent->text, sizeof recent->text);
        to += recent->length;
    }
    if (fields & FIELD_MISC)
        to = put_misc(to, lead);
    if (fields & FIELD_TOD)
        to = put_time_of_day(to, printer, lead->time, host);
    if (fields & FIELD_TIME)
        to = put_time(to, printer, lead->time);
    ph_commit(host, to);
}
