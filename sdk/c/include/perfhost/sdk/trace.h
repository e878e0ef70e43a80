/* Typed tracepoint handlers. The parameters after `host` are the fields, by their names:
 *
 *   PH_HANDLER(on_switch, struct state *self, const ph_sample *sample, ph_host *host,
 *              const char *prev_comm, int32_t prev_pid, PH_OPTIONAL(int64_t prev_state))
 *   {
 *       return PH_CONTINUE;
 *   }
 *
 *   static ph_status configure(struct state *self, ph_host *host)
 *   {
 *       return PH_ADD_HANDLER(host, "sched:sched_switch", on_switch);
 *   } */
#ifndef PERFHOST_SDK_TRACE_H
#define PERFHOST_SDK_TRACE_H

#include "declare.h"
#include "output.h"
#include "trace_macros.h"

#define PH_MAX_HANDLER_FIELDS 32

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations. */

/* Starts the definition of `static ph_status function(self, sample, host, fields...)`. A field is an integer, a
 * `const char *`, a `const ph_trace_array *`, or a `const int64_t *` or `const uint64_t *`, which is NULL where the
 * format lacks the field. Any other type does not compile. */
/* clang-format off */
#define PH_HANDLER(function, self, sample, ...)                                                   \
    PH_CHECK_HANDLER_(sample, PH_FIRST_(__VA_ARGS__, ));                                          \
    static const ph_trace_parameter function##_fields_[] = {PH_EACH_FIELD_(PH_DESCRIBE_, __VA_ARGS__) {0, 0, 0}}; \
    static ph_status function(self, sample, PH_FIRST_(__VA_ARGS__, ) PH_EACH_FIELD_(PH_DECLARE_, __VA_ARGS__))
/* clang-format on */

/* A field that the format may lack; it is then 0 or NULL. */
#define PH_OPTIONAL(declaration) (declaration, #declaration, PH_TRACE_OPTIONAL)
/* A field whose name is not the parameter's, such as PH_NAMED("default", int32_t fallback). */
#define PH_NAMED(field, declaration) (declaration, field, 0)
#define PH_OPTIONAL_NAMED(field, declaration) (declaration, field, PH_TRACE_OPTIONAL)

/* For `configure`: has the host call a PH_HANDLER for each sample of the event "system:name". From 1.2, `event`
 * may be a pattern or a list, such as "syscalls:sys_exit_read*, syscalls:sys_exit_pread64". Each item must match. */
#define PH_ADD_HANDLER(host, event, function) \
    ph_add_handler_(host, event, 0, PH_HANDLER_ADDRESS_(function), function##_fields_)
/* The same, for events that the recording may lack. */
#define PH_ADD_OPTIONAL_HANDLER(host, event, function) \
    ph_add_handler_(host, event, PH_TRACE_OPTIONAL, PH_HANDLER_ADDRESS_(function), function##_fields_)

/* NOLINTEND(bugprone-macro-parentheses) */

/* The `name` of each of `fields` may be a whole declaration, whose last word counts. Returns their number. */
static inline uint32_t ph_name_parameters_(ph_trace_parameter *parameters, const ph_trace_parameter *fields)
{
    uint32_t count = 0;
    for (; fields[count].name; count++) {
        ph_trace_parameter *parameter = &parameters[count];
        *parameter = fields[count];
        for (const char *gap; (gap = strpbrk(parameter->name, " *"));)
            parameter->name = gap + 1;
        if (parameter->type == PH_TYPE_INT64_POINTER || parameter->type == PH_TYPE_UINT64_POINTER)
            parameter->flags |= PH_TRACE_OPTIONAL;
    }
    return count;
}

static inline ph_status ph_add_handler_(ph_host *host, const char *event, uint32_t flags, void (*function)(void),
                                        const ph_trace_parameter *fields)
{
    ph_trace_parameter parameters[PH_MAX_HANDLER_FIELDS];
    const uint32_t count = ph_name_parameters_(parameters, fields);
    const ph_trace_handler handler = {sizeof handler, flags, event, function, parameters, count, 0};
    return host->trace->add_handler(host, &handler);
}

/* An element of an array, extended with its sign if it has one; 0 past the end. */
static inline uint64_t ph_array_at(const ph_trace_array *array, uint32_t index)
{
    if (index >= array->count)
        return 0;
    const void *elements = array->elements;
    const uint64_t value = array->element_size == 1   ? ((const uint8_t *)elements)[index]
                           : array->element_size == 2 ? ((const uint16_t *)elements)[index]
                           : array->element_size == 4 ? ((const uint32_t *)elements)[index]
                                                      : ((const uint64_t *)elements)[index];
    const uint64_t sign = array->is_signed ? 1ULL << (8 * array->element_size - 1) : 0;
    return (value ^ sign) - sign;
}

/* Adds it as JSON. Elements of 64 bits are signed, since readers of JSON round what is larger. */
static inline void ph_text_add_array(ph_host *host, ph_text *text, const ph_trace_array *array)
{
    char *start = ph_text_room(host, text, (size_t)array->count * (PH_NUMBER_SIZE + 1) + 2);
    char *to = start;
    *to++ = '[';
    for (uint32_t index = 0; index < array->count; index++) {
        if (index)
            *to++ = ',';
        to = ph_format_signed(to, (int64_t)ph_array_at(array, index));
    }
    *to++ = ']';
    text->length += (size_t)(to - start);
}

/* Whether a field's PH_TYPE_ is a signed integer. */
static inline bool ph_type_is_signed(uint32_t type)
{
    return type == PH_TYPE_INT8 || type == PH_TYPE_INT16 || type == PH_TYPE_INT32 || type == PH_TYPE_INT64;
}

/* Prints it like "[1, 2, 3]". */
static inline void ph_print_array(ph_host *host, const ph_trace_array *array)
{
    ph_print_char(host, '[');
    for (uint32_t index = 0; index < array->count; index++) {
        ph_print(host, index ? ", " : "");
        if (array->is_signed)
            ph_print_signed(host, (int64_t)ph_array_at(array, index));
        else
            ph_print_unsigned(host, ph_array_at(array, index));
    }
    ph_print_char(host, ']');
}

#endif
