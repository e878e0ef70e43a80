#include "trace/format.h"

#include "trace/parser.h"
#include "trace/program.h"

static bool is_integer_size(uint32_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* The integer types come in pairs of one size, the signed one first. */
uint32_t integer_type_size(uint32_t type)
{
    return type >= PH_TYPE_INT8 && type <= PH_TYPE_UINT64 ? 1U << (type - PH_TYPE_INT8) / 2 : 0;
}

bool integer_type_is_signed(uint32_t type)
{
    return (type - PH_TYPE_INT8) % 2 == 0;
}

static uint32_t integer_type(uint32_t size, bool is_signed)
{
    return PH_TYPE_INT8 + 2 * (uint32_t)__builtin_ctz(size) + !is_signed;
}

/* The size of the C type that a declaration starts with, or 0 for one that only the kernel knows. */
static uint32_t size_of_type(const char *declaration, struct trace_layout layout)
{
    static const char *const words_by_size[][10] = {
        {"char", "bool", "u8", "s8", "__u8", "__s8", "uint8_t", "int8_t"},
        {"short", "u16", "s16", "__u16", "__s16", "uint16_t", "int16_t", "__le16", "__be16"},
        {"int", "u32", "s32", "__u32", "__s32", "uint32_t", "int32_t", "__le32", "__be32"},
        {"u64", "s64", "__u64", "__s64", "uint64_t", "int64_t", "__le64", "__be64"},
    };
    static const char *const long_words[] = {"long", "size_t", "ssize_t", "cpumask_t", NULL};
    uint32_t size = 0;
    uint32_t longs = 0;
    struct tokens type = tokens_over((struct bytes){(const uint8_t *)declaration, strcspn(declaration, "[")});
    for (; type.kind == TOKEN_WORD; tokens_advance(&type)) {
        longs += token_is_among(&type, long_words);
        for (uint32_t at = 0; at < LENGTH_OF(words_by_size) && !size; at++)
            size = token_is_among(&type, words_by_size[at]) ? 1U << at : 0;
    }
    if (token_is(&type, "*") || longs == 1)
        return layout.long_size;
    return longs ? sizeof(uint64_t) : size;
}

static enum field_place place_of(const struct tep_format_field *parsed)
{
    if (parsed->size == 0)
        return FIELD_REST;
    if (starts_with(parsed->type, "__data_loc"))
        return FIELD_DATA_LOC;
    return starts_with(parsed->type, "__rel_loc") ? FIELD_REL_LOC : FIELD_FIXED;
}

static bool holds_characters(const char *declaration)
{
    const size_t length = strcspn(declaration, "[");
    return length >= strlen("char") && starts_with(declaration + length - strlen("char"), "char") &&
           !strstr(declaration, "signed char");
}

static void choose_type(struct field *field, struct trace_layout layout)
{
    const bool is_single = field->place == FIELD_FIXED && !field->has_brackets;
    if (is_single && is_integer_size(field->size)) {
        field->type = integer_type(field->size, field->is_signed);
        field->element_size = field->size;
        return;
    }
    field->element_size = size_of_type(field->declaration, layout);
    if (!field->element_size)
        field->element_size =
            is_integer_size(field->printed_element_size) && field->has_brackets ? field->printed_element_size : 1;
    field->type = holds_characters(field->declaration) ? PH_TYPE_STRING : PH_TYPE_ARRAY;
}

static void add_fields(struct format *format, const struct tep_format_field *parsed, bool is_common)
{
    for (; parsed; parsed = parsed->next) {
        if (strings_intern(&format->field_names, parsed->name) != format->field_count)
            continue;
        struct field *field = &format->fields[format->field_count];
        *field = (struct field){
            .name = format->field_names.by_id.items[format->field_count++],
            .declaration = arena_string(&format->arena, parsed->type),
            .offset = (uint32_t)parsed->offset,
            .size = (uint32_t)parsed->size,
            .place = place_of(parsed),
            .printed_element_size = parsed->elementsize,
            .is_signed = parsed->flags & TEP_FIELD_IS_SIGNED,
            .is_common = is_common,
            .has_brackets = strchr(parsed->type, '['),
        };
        choose_type(field, format->layout);
    }
}

struct format *format_parse(const char *name, struct bytes source, struct trace_layout layout)
{
    struct format *format = NEW(struct format);
    *format = (struct format){.name = name, .layout = layout, .swapped = layout.big_endian != tep_is_bigendian()};
    struct sanitized_format sanitized = {0};
    sanitize_format(source, &sanitized);
    struct tep_event *event = parser_run(text_string(&sanitized.text), layout);
    if (event) {
        format->fields = arena_allocate(&format->arena, sanitized.field_names.by_id.count * sizeof *format->fields);
        add_fields(format, event->format.common_fields, true);
        add_fields(format, event->format.fields, false);
    }
    format->program = program_compile(format, event, &sanitized);
    if (event)
        tep_free(event->tep);
    sanitized_free(&sanitized);
    return format;
}

void format_free(struct format *format)
{
    if (!format)
        return;
    program_free(format->program);
    strings_free(&format->field_names);
    arena_free(&format->arena);
    free(format);
}

const struct field *format_find_field(const struct format *format, const char *name)
{
    const uint32_t index = strings_find(&format->field_names, name);
    return index == NO_ID ? NULL : &format->fields[index];
}
