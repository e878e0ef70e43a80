#include "util/error.h"

#include "util/memory.h"

static _Atomic(void (*)(const char *const *)) end_fatally;

struct error *error_new(enum error_kind kind, const char *format, ...)
{
    struct error *error = NEW(struct error);
    va_list arguments;
    va_start(arguments, format);
    *error = (struct error){kind, must_vformat(format, arguments)};
    va_end(arguments);
    return error;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}

void error_fatal(const char *const *pieces)
{
    void (*const end)(const char *const *) = end_fatally;
    if (end)
        end(pieces);
    abort();
}

void error_set_fatal(void (*end)(const char *const *pieces))
{
    end_fatally = end;
}
