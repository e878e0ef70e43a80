#include "trace/format.h"

#include "trace/format_sanitizer.h"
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

static struct integer_type declared_type(const char *declaration, struct trace_layout layout)
{
    struct tokens tokens = tokens_over((struct bytes){(const uint8_t *)declaration, strlen(declaration)});
    const struct c_type type = c_type_take(&tokens, layout.long_size);
    return type.is_pointer ? (struct integer_type){layout.long_size, false} : type.integer;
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

/* The kernel stores each argument as an unsigned register. The caller may leave anything in the bits above its type. */
static void narrow_to_argument(struct field *field, struct trace_layout layout)
{
    struct integer_type type = declared_type(field->declaration, layout);
    if (strstr(field->declaration, "enum ") && !type.size)
        type = (struct integer_type){sizeof(uint32_t), false};
    if (field->is_signed || !type.size || type.size > field->size || (type.size == field->size && !type.is_signed))
        return;
    field->register_offset = field->offset;
    field->register_size = (uint8_t)field->size;
    field->offset += layout.big_endian ? field->size - type.size : 0;
    field->size = type.size;
    field->is_signed = type.is_signed;
}

static void choose_type(struct field *field, const struct format *format, const struct tep_format_field *parsed)
{
    const bool has_brackets = strchr(field->declaration, '[');
    if (field->place == FIELD_FIXED && !has_brackets && is_integer_size(field->size)) {
        if (starts_with(format->name, "syscalls:sys_enter_") && !field->is_common)
            narrow_to_argument(field, format->layout);
        field->type = integer_type(field->size, field->is_signed);
        field->element_size = field->size;
        return;
    }
    field->element_size = declared_type(field->declaration, format->layout).size;
    if (!field->element_size)
        field->element_size = has_brackets && is_integer_size(parsed->elementsize) ? parsed->elementsize : 1;
    /* What the kernel copied from the buffer of a system call such as write is declared as text, and is any bytes. */
    const bool is_buffer = starts_with(format->name, "syscalls:") && strcmp(field->name, "__buf_val") == 0;
    field->type = holds_characters(field->declaration) && !is_buffer ? PH_TYPE_STRING : PH_TYPE_ARRAY;
}

/* It frees the list. */
static void add_fields(struct format *format, struct tep_format_field **list, bool is_common)
{
    if (!list)
        out_of_memory();
    for (struct tep_format_field **each = list; *each; each++) {
        const struct tep_format_field *parsed = *each;
        if (strings_intern(&format->field_names, parsed->name) != format->field_count)
            continue;
        struct field *field = &format->fields[format->field_count];
        *field = (struct field){
            .name = format->field_names.by_id.items[format->field_count++],
            .declaration = arena_string(&format->arena, parsed->type),
            .offset = (uint32_t)parsed->offset,
            .size = (uint32_t)parsed->size,
            .place = place_of(parsed),
            .is_signed = parsed->flags & TEP_FIELD_IS_SIGNED,
            .is_common = is_common,
        };
        choose_type(field, format, parsed);
    }
    free(list);
}

struct format *format_parse(const char *name, struct bytes source, struct trace_layout layout)
{
    struct format *format = NEW(struct format);
    *format = (struct format){.name = name, .layout = layout, .swapped = layout.big_endian != tep_is_bigendian()};
    struct sanitized_format sanitized = {0};
    sanitize_format(source, &sanitized);
    struct tep_handle *tep;
    struct tep_event *event = parser_run(text_string(&sanitized.text), layout, &tep);
    if (event) {
        format->fields = arena_allocate(&format->arena, sanitized.field_names.by_id.count * sizeof *format->fields);
        add_fields(format, tep_event_common_fields(event), true);
        add_fields(format, tep_event_fields(event), false);
        tep_free(tep);
    }
    format->program = program_compile(format, sanitized.print_format);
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
