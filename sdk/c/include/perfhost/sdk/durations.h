/* Reading a length of time as a person types it: "250us", "1.5 min", "2H". The host reads all its options with this. */
#ifndef PERFHOST_SDK_DURATIONS_H
#define PERFHOST_SDK_DURATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* For messages. Each may also be written out, as in "msec" or "minutes". [since 1.2] */
#define PH_TIME_UNITS "ns, us, ms, s, min and h"

/* [since 1.2] */
typedef struct ph_time {
    /* Rounded; UINT64_MAX for a time that is too large. */
    uint64_t nanoseconds;
    /* A number alone counts seconds. */
    bool has_unit;
} ph_time;

static inline bool ph_is_digit_(char character)
{
    return character >= '0' && character <= '9';
}

static inline const char *ph_skip_blanks_(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* The number is `*digits` times ten to the `*power`. It is read by hand to be exact, and the same in every locale. */
static inline const char *ph_read_decimal_(const char *at, uint64_t *digits, long *power)
{
    enum { LARGEST_EXPONENT = 1000 };
    if (!ph_is_digit_(at[*at == '.']))
        return NULL;
    for (bool in_fraction = false, is_full = false; ph_is_digit_(*at) || (*at == '.' && !in_fraction); at++) {
        if (*at == '.') {
            in_fraction = true;
            continue;
        }
        const uint64_t digit = (uint64_t)(*at - '0');
        is_full = is_full || *digits > (UINT64_MAX - digit) / 10;
        *digits = is_full ? *digits : *digits * 10 + digit;
        *power += (long)is_full - (long)in_fraction;
    }
    if (*at != 'e' && *at != 'E')
        return at;
    const char *end = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!ph_is_digit_(*end))
        return at;
    long exponent = 0;
    for (; ph_is_digit_(*end); end++)
        exponent = exponent > LARGEST_EXPONENT ? exponent : exponent * 10 + (*end - '0');
    *power += at[1] == '-' ? -exponent : exponent;
    return end;
}

/* The unit is `*factor` times ten to the `*power` nanoseconds. Returns its end, or NULL when the word is none. */
static inline const char *ph_read_unit_(const char *at, uint64_t *factor, long *power)
{
    enum { LONGEST_WORD = 16 };
    /* The micro sign and the Greek letter look the same. */
    static const char *const units[] = {" ns nsec nsecs nanosecond nanoseconds ",
                                        " us \xc2\xb5s \xce\xbcs usec usecs microsecond microseconds ",
                                        " ms msec msecs millisecond milliseconds ",
                                        " s sec secs second seconds ",
                                        " m min mins minute minutes ",
                                        " h hr hrs hour hours "};
    static const uint64_t factors[] = {1, 1, 1, 1, 6, 36};
    static const long powers[] = {0, 3, 6, 9, 10, 11};
    char word[LONGEST_WORD + 2] = " ";
    size_t length = 1;
    for (; length < LONGEST_WORD && (*at & 0x80 || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z')); at++)
        word[length++] = (char)(*at & 0x80 ? *at : *at | ' ');
    word[length] = ' ';
    for (size_t unit = 0; unit < sizeof units / sizeof *units; unit++) {
        if (strstr(units[unit], word)) {
            *factor = factors[unit];
            *power = powers[unit];
            return at;
        }
    }
    return NULL;
}

/* Reads the time that `text` starts with, and returns its end; NULL when it starts with no number. [since 1.2] */
static inline const char *ph_read_time(const char *text, ph_time *time)
{
    uint64_t value = 0;
    uint64_t factor = 1;
    long power = 0;
    long power_of_unit = 9;
    const char *number_end = ph_read_decimal_(text, &value, &power);
    if (!number_end)
        return NULL;
    const char *end = ph_read_unit_(ph_skip_blanks_(number_end), &factor, &power_of_unit);
    for (power += power_of_unit; value > UINT64_MAX / factor; power++)
        value /= 10;
    for (value *= factor; power > 0; power--)
        value = value > UINT64_MAX / 10 ? UINT64_MAX : value * 10;
    for (; power < 0; power++)
        value = value / 10 + (power == -1 && value % 10 >= 5);
    time->nanoseconds = value;
    time->has_unit = end != NULL;
    return end ? end : number_end;
}

/* False unless the whole text is one time, whose nanoseconds fit an int64_t. [since 1.2] */
static inline bool ph_parse_time(const char *text, ph_time *time)
{
    text = ph_skip_blanks_(text);
    const char *end = ph_read_time(ph_skip_blanks_(text + (*text == '+')), time);
    return end && !*ph_skip_blanks_(end) && time->nanoseconds <= INT64_MAX;
}

/* The same for a time that must have its unit. For an option, PH_DURATION is simpler. */
static inline bool ph_parse_duration(const char *text, uint64_t *nanoseconds)
{
    ph_time time;
    if (!ph_parse_time(text, &time) || !time.has_unit)
        return false;
    *nanoseconds = time.nanoseconds;
    return true;
}

#endif
