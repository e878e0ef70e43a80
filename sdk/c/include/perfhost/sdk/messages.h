/* Errors and notes, with printf formats. */
#ifndef PERFHOST_SDK_MESSAGES_H
#define PERFHOST_SDK_MESSAGES_H

#include "text.h"

/* Sets the message and returns `status`: PH_ERROR, PH_USAGE_ERROR or PH_CHECK_FAILED. */
PH_PRINTF_LIKE(3, 4) static inline ph_status ph_fail_as(ph_host *host, ph_status status, const char *format, ...)
{
    ph_text message = {NULL, 0, 0};
    va_list arguments;
    va_start(arguments, format);
    ph_text_vprintf(host, &message, format, arguments);
    va_end(arguments);
    host->fail(host, status, ph_text_string(host, &message));
    ph_text_free(host, &message);
    return status;
}

/* `flags` are PH_NOTE_ bits. */
PH_PRINTF_LIKE(3, 4) static inline void ph_note_as(ph_host *host, uint32_t flags, const char *format, ...)
{
    ph_text message = {NULL, 0, 0};
    va_list arguments;
    va_start(arguments, format);
    ph_text_vprintf(host, &message, format, arguments);
    va_end(arguments);
    host->note(host, flags, ph_text_string(host, &message));
    ph_text_free(host, &message);
}

/* Use as `return ph_fail(host, "no samples of %s", name);`. */
#define ph_fail(host, ...) ph_fail_as(host, PH_ERROR, __VA_ARGS__)
#define ph_note(host, ...) ph_note_as(host, 0, __VA_ARGS__)

#endif
