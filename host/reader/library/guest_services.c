/* What becomes of a program that misuses a service, or calls one that only a plugin has. */
#include "library/guest.h"

static void blame(ph_host *host, enum misuse misuse, const char *deed)
{
    reader_check(((struct guest *)host)->reader,
                 misuse == MISUSE_UNKNOWN_VALUE
                     ? error_usage("the program %s, which this libperfhost does not know.\nUpgrade libperfhost.", deed)
                     : error_usage("the program %s.", deed));
}

void guest_refuse(ph_host *host, const char *service)
{
    host_misuse(host, "called %s, which only a plugin has", service);
}

/* The SDK writes into the room whatever has happened. */
static void make_room(ph_host *host, uint64_t bytes)
{
    struct guest *guest = (struct guest *)host;
    guest_refuse(host, "make_room");
    if (!guest->output.end)
        guest->output.end = (char *)arena_allocate(&guest->arena, PH_OUTPUT_ROOM) + PH_OUTPUT_ROOM;
    guest->output.cursor = guest->output.end - PH_OUTPUT_ROOM;
}

static void write_bytes(ph_host *host, const void *bytes, uint64_t count)
{
    guest_refuse(host, "write");
}

static const char *output_path(ph_host *host)
{
    guest_refuse(host, "output_path");
    return NULL;
}

static ph_status fail(ph_host *host, ph_status status, const char *message)
{
    if (host_check_pointer(host, message, "fail"))
        reader_check(((struct guest *)host)->reader, error_failed("%s", message));
    return status;
}

static void take_note(ph_host *host, uint32_t flags, const char *message)
{
    if (flags & PH_NOTE_MISUSE && message)
        host_misuse(host, "%s", message);
    else
        guest_refuse(host, "note");
}

static const char *option(ph_host *host, const char *name, uint32_t index)
{
    guest_refuse(host, "option");
    return NULL;
}

static const char *const *command(ph_host *host)
{
    static const char *const none[] = {NULL};
    guest_refuse(host, "command");
    return none;
}

static void declare_fields(ph_host *host, uint64_t needs, uint64_t wants)
{
    guest_refuse(host, "declare_fields");
}

static uint32_t request(ph_host *host, uint32_t kind, const char *text)
{
    guest_refuse(host, "request");
    return 0;
}

static ph_status add_handler(ph_host *host, const ph_trace_handler *handler)
{
    guest_refuse(host, "add_handler");
    return PH_ERROR;
}

void guest_offer_services(struct guest *guest)
{
    static const ph_trace_api trace = TRACE_SERVICES(add_handler);
    ph_host *host = &guest->services.host;
    services_init(&guest->services, guest->reader->session, blame);
    host->trace = &trace;
    host->output = &guest->output;
    host->make_room = make_room;
    host->write = write_bytes;
    host->output_path = output_path;
    host->fail = fail;
    host->note = take_note;
    host->option = option;
    host->command = command;
    host->declare_fields = declare_fields;
    host->request = request;
    host->extension = guest_extension;
}
