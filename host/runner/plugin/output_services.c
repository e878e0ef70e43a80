/* Writing a plugin's result. */
#include <errno.h>
#include <inttypes.h>

#include "output/output.h"
#include "plugin/services.h"

void instance_check_output(struct instance *instance)
{
    if (instance->output->failure && !instance->fault)
        instance->fault = output_take_error(instance->output) ?: error_failed("%s stopped there too.", instance->name);
    instance->output_closed = instance->output->failure == EPIPE;
}

static void make_room(ph_host *host, uint64_t bytes)
{
    struct instance *instance = instance_of(host);
    if (bytes > PH_OUTPUT_ROOM)
        host_misuse(host, "asked make_room for %" PRIu64 " bytes, which is more than PH_OUTPUT_ROOM", bytes);
    output_make_room(instance->output, MIN(bytes, PH_OUTPUT_ROOM));
    instance_check_output(instance);
}

static void write_bytes(ph_host *host, const void *bytes, uint64_t count)
{
    struct instance *instance = instance_of(host);
    if (count && host_check_pointer(host, bytes, "write"))
        output_write(instance->output, bytes, count);
    instance_check_output(instance);
}

static const char *output_path(ph_host *host)
{
    const char *path = output_file_name(instance_of(host)->output);
    instance_check_output(instance_of(host));
    return path;
}

void offer_output_services(ph_host *host)
{
    host->make_room = make_room;
    host->write = write_bytes;
    host->output_path = output_path;
}
