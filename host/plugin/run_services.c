#include <errno.h>
#include <inttypes.h>

#include "output/output.h"
#include "plugin/services.h"

/* It stands before each piece of a plugin's memory, and keeps that aligned to 16 bytes. */
struct allocation {
    struct allocation *next;
    struct allocation **link;
    size_t size;
    const struct instance *owner;
};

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
        instance_misuse(instance, "asked make_room for %" PRIu64 " bytes, which is more than PH_OUTPUT_ROOM", bytes);
    output_make_room(instance->output, MIN(bytes, PH_OUTPUT_ROOM));
    instance_check_output(instance);
}

static void write_bytes(ph_host *host, const void *bytes, uint64_t count)
{
    struct instance *instance = instance_of(host);
    if (count && instance_check_pointer(instance, bytes, "write"))
        output_write(instance->output, bytes, count);
    instance_check_output(instance);
}

static const char *output_path(ph_host *host)
{
    const char *path = output_file_name(instance_of(host)->output);
    instance_check_output(instance_of(host));
    return path;
}

static ph_status fail(ph_host *host, ph_status status, const char *message)
{
    struct instance *instance = instance_of(host);
    if (instance_check_pointer(instance, message, "fail")) {
        free(instance->message);
        instance->message = must_copy(message);
    }
    return status;
}

static void take_note(ph_host *host, uint32_t flags, const char *message)
{
    struct instance *instance = instance_of(host);
    if (instance_check_pointer(instance, message, "note"))
        note("%s: %s", instance->name, message);
    instance->session->incomplete |= flags & PH_NOTE_INCOMPLETE;
}

static void *resize(ph_host *host, void *memory, uint64_t bytes)
{
    struct instance *instance = instance_of(host);
    struct allocation *old = memory ? (struct allocation *)memory - 1 : NULL;
    if (old && old->owner != instance) {
        instance_misuse(instance, "passed resize memory that did not come from it");
        old = NULL;
    }
    if (old && (*old->link = old->next))
        old->next->link = old->link;
    if (!bytes) {
        free(old);
        return NULL;
    }
    if (bytes > PTRDIFF_MAX)
        out_of_memory();

    /* Fresh memory is zero without being touched. */
    const size_t kept = old ? old->size : bytes;
    struct allocation *piece = old ? must_resize(old, sizeof *old + bytes, 1) : must_allocate(sizeof *old + bytes, 1);
    if (bytes > kept)
        memset((char *)(piece + 1) + kept, 0, bytes - kept);
    *piece = (struct allocation){instance->allocations, &instance->allocations, bytes, instance};
    if (piece->next)
        piece->next->link = &piece->next;
    instance->allocations = piece;
    return piece + 1;
}

void instance_free_allocations(struct instance *instance)
{
    while (instance->allocations)
        resize(&instance->host, instance->allocations + 1, 0);
}

static const char *option(ph_host *host, const char *name, uint32_t index)
{
    struct instance *instance = instance_of(host);
    if (!instance_check_pointer(instance, name, "option"))
        return NULL;
    const ph_option *declared = find_option(instance->choice->plugin->options.items, name);
    if (declared)
        return option_value(instance->choice, declared, index);
    instance_misuse(instance, "asked for the option \"%s\", which it does not declare", name);
    return NULL;
}

static const char *const *command(ph_host *host)
{
    return instance_of(host)->session->settings->command;
}

static void declare_fields(ph_host *host, uint64_t needs, uint64_t wants)
{
    struct instance *instance = instance_of(host);
    if (instance_check_configuring(instance, "declare_fields")) {
        instance->requests.needs |= needs;
        instance->requests.wants |= wants;
    }
}

static uint32_t request(ph_host *host, uint32_t kind, const char *text)
{
    struct instance *instance = instance_of(host);
    struct requests *requests = &instance->requests;
    if (!instance_check_configuring(instance, "request") || !instance_check_pointer(instance, text, "request"))
        return false;
    text = arena_string(&instance->arena, text);
    switch (kind) {
    case PH_REQUEST_EVENT:
        *ARRAY_PUSH(&requests->events) = text;
        return true;
    case PH_REQUEST_RECORD_ARGUMENT:
        *ARRAY_PUSH(&requests->record_arguments) = text;
        return true;
    case PH_REQUEST_ITRACE:
        requests->itrace = text;
        return true;
    case PH_REQUEST_FILE_ORDER:
        requests->file_order = true;
        return true;
    default:
        return false;
    }
}

void offer_run_services(ph_host *host)
{
    host->make_room = make_room;
    host->write = write_bytes;
    host->output_path = output_path;
    host->fail = fail;
    host->note = take_note;
    host->resize = resize;
    host->option = option;
    host->command = command;
    host->declare_fields = declare_fields;
    host->request = request;
}
