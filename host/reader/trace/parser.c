#include "trace/parser.h"

#include <pthread.h>

/* The parser keeps its input in globals of the library. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

struct tep_event *parser_run(const char *text, struct trace_layout layout, struct tep_handle **owner)
{
    struct tep_handle *tep = *owner = tep_alloc();
    if (!tep)
        out_of_memory();
    tep_set_file_bigendian(tep, layout.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_local_bigendian(tep, tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(tep, layout.long_size);

    struct tep_event *event = NULL;
    pthread_mutex_lock(&parser_lock);
    tep_set_loglevel(TEP_LOG_NONE);
    const enum tep_errno result = tep_parse_format(tep, &event, text, strlen(text), "sanitized");
    pthread_mutex_unlock(&parser_lock);
    if (result == TEP_ERRNO__SUCCESS)
        return event;
    tep_free(tep);
    return NULL;
}
