#include "services/services.h"

#include <inttypes.h>

#include "services/traced.h"

void services_init(struct services *services, struct session *session,
                   void (*blame)(ph_host *host, enum misuse misuse, const char *deed))
{
    *services = (struct services){.session = session, .blame = blame};
    services->host = (ph_host){
        .size = sizeof(ph_host),
        .abi_major = PH_ABI_MAJOR,
        .abi_minor = PH_ABI_MINOR,
        .version = PERFHOST_VERSION,
        .resize = allocation_resize,
    };
    offer_lookups(&services->host);
}

void services_free(struct services *services)
{
    traced_free(services->traced);
    allocations_free(services);
}

static PRINTF_LIKE(3, 0) void blame(ph_host *host, enum misuse misuse, const char *format, va_list arguments)
{
    AUTO_FREE char *deed = must_vformat(format, arguments);
    services_of(host)->blame(host, misuse, deed);
}

void host_misuse(ph_host *host, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    blame(host, MISUSE_BAD_ARGUMENT, format, arguments);
    va_end(arguments);
}

void host_refuse_unknown(ph_host *host, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    blame(host, MISUSE_UNKNOWN_VALUE, format, arguments);
    va_end(arguments);
}

bool host_check_sample(ph_host *host, const ph_sample *sample, const char *service)
{
    const bool is_current = sample && sample == services_of(host)->session->current;
    if (!is_current)
        host_misuse(host, "passed %s to %s", sample ? "a sample that is not the current one" : "NULL", service);
    return is_current;
}

bool host_check_id(ph_host *host, uint32_t id, size_t count, const char *service)
{
    if (id >= count)
        host_misuse(host, "passed the unknown id %" PRIu32 " to %s", id, service);
    return id < count;
}

bool host_check_pointer(ph_host *host, const void *pointer, const char *service)
{
    if (!pointer)
        host_misuse(host, "passed NULL to %s", service);
    return pointer;
}

bool host_check_flags(ph_host *host, uint64_t flags, uint64_t known, const char *service)
{
    if (flags & ~known)
        host_refuse_unknown(host, "passed %s the flag 0x%" PRIx64, service, flags & ~known);
    return !(flags & ~known);
}
