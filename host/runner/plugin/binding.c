#include "plugin/binding.h"

#include "services/traced.h"

/* On these, every integer and pointer is passed as one 64-bit word, and the caller removes them. So a function may be
 * given its arguments as words, and more of them than it takes. */
#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__LP64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define ARGUMENTS_ARE_WORDS true
#else
#define ARGUMENTS_ARE_WORDS false
#endif

#ifdef __clang__
#define CALLS_THROUGH_ANOTHER_TYPE __attribute__((no_sanitize("function")))
#else
#define CALLS_THROUGH_ANOTHER_TYPE
#endif

enum { FEW_WORDS = 3, MOST_WORDS = 8 };

/* The state, the sample and the host. */
enum { LEADING_ARGUMENTS = 3 };

static const struct {
    const char *name;
    ffi_type *passed_as;
} types[] = {
    [PH_TYPE_INT8] = {"int8_t", &ffi_type_sint8},
    [PH_TYPE_UINT8] = {"uint8_t", &ffi_type_uint8},
    [PH_TYPE_INT16] = {"int16_t", &ffi_type_sint16},
    [PH_TYPE_UINT16] = {"uint16_t", &ffi_type_uint16},
    [PH_TYPE_INT32] = {"int32_t", &ffi_type_sint32},
    [PH_TYPE_UINT32] = {"uint32_t", &ffi_type_uint32},
    [PH_TYPE_INT64] = {"int64_t", &ffi_type_sint64},
    [PH_TYPE_UINT64] = {"uint64_t", &ffi_type_uint64},
    [PH_TYPE_STRING] = {"const char *", &ffi_type_pointer},
    [PH_TYPE_ARRAY] = {"const ph_trace_array *", &ffi_type_pointer},
    [PH_TYPE_INT64_POINTER] = {"const int64_t *", &ffi_type_pointer},
    [PH_TYPE_UINT64_POINTER] = {"const uint64_t *", &ffi_type_pointer},
};

const char *trace_type_name(uint32_t type)
{
    return type < LENGTH_OF(types) ? types[type].name : NULL;
}

/* An integer type fits when it holds every value of the field. */
static bool fits(uint32_t type, const struct field *field)
{
    if (type == PH_TYPE_ARRAY || type == PH_TYPE_STRING)
        return type == PH_TYPE_ARRAY || field_can_be_string(field);
    type = type == PH_TYPE_INT64_POINTER ? PH_TYPE_INT64 : type == PH_TYPE_UINT64_POINTER ? PH_TYPE_UINT64 : type;
    if (!integer_type_size(field->type))
        return false;
    /* The format gives an argument as an unsigned register, so a handler may take it as one. */
    if (field->register_size && !integer_type_is_signed(type) && integer_type_size(type) >= field->register_size)
        return true;
    if (integer_type_is_signed(type) == field->is_signed)
        return integer_type_size(type) >= field->size;
    return integer_type_is_signed(type) && integer_type_size(type) > field->size;
}

static struct error *misfit(const ph_trace_parameter *parameter, const struct field *field, const struct format *format)
{
    AUTO_FREE char *message =
        field ? must_format("takes the field %s of %s as %s, which cannot hold a %s. Take it as %s.", field->name,
                            format->name, types[parameter->type].name, field->declaration, types[field->type].name)
              : must_format(
                    "wants the field %s, which %s does not have in this recording. Rename it, or make it optional.",
                    parameter->name, format->name);
    append_format(&message, "\nThe fields are:");
    for (const struct field *other = format->fields; other < format->fields + format->field_count; other++) {
        const char *type = types[other->type].name;
        append_format(&message, "\n  %s%s%s", type, ends_with(type, "*") ? "" : " ", other->name);
    }
    return error_failed("%s", message);
}

static struct bound_parameter bound_to(const struct field *field, uint32_t type, bool is_swapped)
{
    struct bound_parameter bound = {field, is_swapped, type, .short_cut = NO_SHORT_CUT};
    const uint32_t end = field ? field->offset + field->size : 0;
    /* Only the fields that all events share end within the first word. */
    if (end >= sizeof(uint64_t) && type <= PH_TYPE_UINT64 && !is_swapped) {
        bound.short_cut = SHORT_CUT_INTEGER;
        bound.offset = end - (uint32_t)sizeof(uint64_t);
        bound.rest = 64 - 8 * field->size;
        bound.mask = field->is_signed ? UINT64_MAX : UINT64_MAX >> bound.rest;
    } else if (field && type == PH_TYPE_STRING && field->place == FIELD_FIXED && field->size) {
        bound.short_cut = SHORT_CUT_STRING;
        bound.offset = field->offset;
        bound.rest = end - 1;
    }
    return bound;
}

/* An integer is extended as its field's sign says, which suits every type that fits it. */
static __attribute__((noinline)) uint64_t read_field(const struct bound_parameter *parameter, const ph_sample *sample,
                                                     ph_host *host)
{
    const struct field *field = parameter->field;
    const struct payload payload = {sample->raw, sample->raw_size, parameter->is_swapped};
    if (!field)
        return 0;
    if (parameter->type <= PH_TYPE_UINT64)
        return payload_integer(&payload, field);
    if (parameter->type == PH_TYPE_STRING)
        return (uintptr_t)field_string(field, &payload, traced_scratch(host));
    if (parameter->type == PH_TYPE_ARRAY)
        return (uintptr_t)field_array(field, &payload, traced_scratch(host));
    uint64_t *integer = scratch_take(traced_scratch(host), sizeof *integer);
    *integer = payload_integer(&payload, field);
    return (uintptr_t)integer;
}

ph_status call_through_libffi(void *state, const ph_sample *sample, ph_host *host, struct binding *binding)
{
    uint64_t words[MAX_HANDLER_PARAMETERS];
    void *arguments[LEADING_ARGUMENTS + MAX_HANDLER_PARAMETERS];
    arguments[0] = (void *)&state;
    arguments[1] = (void *)&sample;
    arguments[2] = (void *)&host;
    for (uint32_t at = 0; at < binding->parameter_count; at++) {
        const size_t unused = sizeof *words - types[binding->parameters[at].type].passed_as->size;
        words[at] = read_field(&binding->parameters[at], sample, host);
        arguments[LEADING_ARGUMENTS + at] = (char *)&words[at] + unused * (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    }
    ffi_sarg status;
    ffi_call(&binding->signature, binding->function, &status, arguments);
    return (ph_status)status;
}

typedef uint64_t word;
typedef ph_status takes_few(void *, const ph_sample *, ph_host *, word, word, word);
typedef ph_status takes_most(void *, const ph_sample *, ph_host *, word, word, word, word, word, word, word, word);

static inline word integer_at(const struct bound_parameter *parameter, const ph_sample *sample)
{
    word bits;
    memcpy(&bits, sample->raw + parameter->offset, sizeof bits);
    return (word)((int64_t)bits >> parameter->rest) & parameter->mask;
}

CALLS_THROUGH_ANOTHER_TYPE
static ph_status call_with_few_integers(void *state, const ph_sample *sample, ph_host *host, struct binding *binding)
{
#define ARGUMENT(at) ((at) < binding->parameter_count ? integer_at(&binding->parameters[at], sample) : 0)
    return ((takes_few *)binding->function)(state, sample, host, ARGUMENT(0), ARGUMENT(1), ARGUMENT(2));
#undef ARGUMENT
}

static inline __attribute__((always_inline)) word argument_at(const struct binding *binding, uint32_t at,
                                                              const ph_sample *sample, ph_host *host)
{
    const struct bound_parameter *parameter = &binding->parameters[at];
    if (parameter->short_cut == SHORT_CUT_INTEGER)
        return integer_at(parameter, sample);
    if (parameter->short_cut == SHORT_CUT_STRING && LIKELY(sample->raw[parameter->rest] == '\0'))
        return (uintptr_t)(sample->raw + parameter->offset);
    return read_field(parameter, sample, host);
}

CALLS_THROUGH_ANOTHER_TYPE
static ph_status call_with_words(void *state, const ph_sample *sample, ph_host *host, struct binding *binding)
{
    word words[MOST_WORDS] = {0};
#pragma GCC unroll 8
    for (uint32_t at = 0; at < MOST_WORDS; at++) {
        if (at == binding->parameter_count)
            break;
        words[at] = argument_at(binding, at, sample, host);
    }
    return ((takes_most *)binding->function)(state, sample, host, words[0], words[1], words[2], words[3], words[4],
                                             words[5], words[6], words[7]);
}

struct error *binding_make(struct binding *binding, const ph_trace_handler *handler, const struct format *format,
                           struct arena *arena)
{
    const uint32_t count = handler->parameter_count;
    *binding = (struct binding){
        .function = handler->function,
        .parameters = arena_allocate(arena, count * sizeof *binding->parameters),
        .parameter_count = count,
    };
    bool takes_few_integers = count <= FEW_WORDS;
    ffi_type **passed_as = arena_allocate(arena, (LEADING_ARGUMENTS + count) * sizeof(ffi_type *));
    for (uint32_t at = 0; at < LEADING_ARGUMENTS; at++)
        passed_as[at] = &ffi_type_pointer;

    for (uint32_t at = 0; at < count; at++) {
        const ph_trace_parameter *parameter = &handler->parameters[at];
        const struct field *field = format_find_field(format, parameter->name);
        if (field ? !fits(parameter->type, field) : !(parameter->flags & PH_TRACE_OPTIONAL))
            return misfit(parameter, field, format);
        binding->parameters[at] = bound_to(field, parameter->type, format->swapped);
        takes_few_integers &= binding->parameters[at].short_cut == SHORT_CUT_INTEGER;
        binding->needed_size = MAX(binding->needed_size, field ? field->offset + field->size : 0);
        passed_as[LEADING_ARGUMENTS + at] = types[parameter->type].passed_as;
    }
    binding->call = !ARGUMENTS_ARE_WORDS || count > MOST_WORDS ? call_through_libffi
                    : takes_few_integers                       ? call_with_few_integers
                                                               : call_with_words;
    if (ffi_prep_cif(&binding->signature, FFI_DEFAULT_ABI, LEADING_ARGUMENTS + count, &ffi_type_sint32, passed_as) !=
        FFI_OK)
        return error_failed("has a handler of %s that libffi cannot call", format->name);
    return NULL;
}
