/* The tables of a pprof profile: strings, mappings, locations and functions. */
#include "formats/pprof_tables.h"

#include <sys/param.h>

/* A profile spans processes, each with addresses of its own, so every file gets a made-up range of this size. */
#define FILE_RANGE (1ULL << 36)

uint32_t text_index(struct encoder *encoder, const char *text)
{
    /* The format wants "" first. */
    if (encoder->strings.count == 0)
        ph_dictionary_name_id(encoder->host, &encoder->strings, "");
    return ph_dictionary_name_id(encoder->host, &encoder->strings, text);
}

uint32_t string_index(struct encoder *encoder, uint32_t string)
{
    uint32_t *index = PH_ROW(encoder->host, &encoder->string_indexes, string);
    if (!*index)
        *index = text_index(encoder, encoder->tables->strings[string]);
    return *index;
}

static void find_mappings(struct encoder *encoder)
{
    ph_host *host = encoder->host;
    const ph_profile_tables *tables = encoder->tables;
    ph_dictionary modules = {0};
    for (uint32_t id = 0; id < tables->place_count; id++) {
        const ph_profile_place *place = ph_tables_place(tables, id);
        const uint64_t address = place->address;
        const uint32_t index =
            ph_dictionary_id(host, &modules, (uint32_t[]){place->module, place->build_id}, 2 * sizeof(uint32_t));
        *PH_ROW(host, &encoder->mapping_of_place, id) = index;
        struct pprof_mapping *mapping = PH_ROW(host, &encoder->mappings, index);
        if (!mapping->place)
            *mapping = (struct pprof_mapping){.place = place, .lowest = address};
        mapping->lowest = address < mapping->lowest ? address : mapping->lowest;
        mapping->highest = address > mapping->highest ? address : mapping->highest;
        mapping->code_offset = MAX(mapping->code_offset, place->code_offset);
        mapping->has_functions |= !(place->flags & PH_PLACE_UNNAMED);
        mapping->has_lines |= place->line != 0;
    }
    for (uint32_t at = 0; at < tables->cost_count; at++) {
        const ph_profile_cost *cost = ph_tables_cost(tables, at);
        const ph_place_list stack = ph_tables_stack(tables, cost->stack);
        /* Every frame counts: a program may spend all its time in libraries. */
        for (size_t depth = 0; depth < stack.count; depth++)
            encoder->mappings.rows[encoder->mapping_of_place.rows[stack.at[depth]]].samples += cost->samples;
    }
}

static bool is_program(const struct encoder *encoder, const struct pprof_mapping *mapping)
{
    const char *path = encoder->tables->strings[mapping->place->module];
    return mapping->place->flags & PH_PLACE_IN_FILE && path[0] == '/' && !strstr(strrchr(path, '/'), ".so");
}

/* pprof takes the first mapping for the program's. NULL when none looks like one. */
static struct pprof_mapping *busiest_program(const struct encoder *encoder)
{
    struct pprof_mapping *busiest = NULL;
    for (size_t at = 0; at < encoder->mappings.count; at++) {
        struct pprof_mapping *mapping = &encoder->mappings.rows[at];
        if (is_program(encoder, mapping) && (!busiest || mapping->samples > busiest->samples))
            busiest = mapping;
    }
    return busiest;
}

static void encode_mapping(struct encoder *encoder, struct pprof_mapping *mapping, uint32_t id)
{
    ph_host *host = encoder->host;
    ph_text *part = &encoder->outer;
    const bool in_file = mapping->place->flags & PH_PLACE_IN_FILE;
    mapping->id = id;
    mapping->bias = in_file ? id * FILE_RANGE : 0;
    put_number(host, part, MAPPING_ID, id);
    /* pprof finds the segment by the offset at which the mapping starts. */
    const uint64_t offset = in_file ? MIN(mapping->code_offset, mapping->lowest) : 0;
    put_number(host, part, MAPPING_MEMORY_START, in_file ? mapping->bias + offset : mapping->lowest);
    put_number(host, part, MAPPING_MEMORY_LIMIT, ph_saturating_add(mapping->bias + mapping->highest, 1));
    put_number(host, part, MAPPING_FILE_OFFSET, offset);
    put_number(host, part, MAPPING_FILENAME, string_index(encoder, mapping->place->module));
    put_number(host, part, MAPPING_BUILD_ID, string_index(encoder, mapping->place->build_id));
    put_number(host, part, MAPPING_HAS_FUNCTIONS, mapping->has_functions);
    put_number(host, part, MAPPING_HAS_FILENAMES, mapping->has_lines);
    put_number(host, part, MAPPING_HAS_LINE_NUMBERS, mapping->has_lines);
    put_number(host, part, MAPPING_HAS_INLINE_FRAMES, mapping->has_lines);
    put_part(host, &encoder->message, PROFILE_MAPPING, part);
}

void encode_mappings(struct encoder *encoder)
{
    find_mappings(encoder);
    uint32_t count = 0;
    struct pprof_mapping *program = busiest_program(encoder);
    if (program)
        encode_mapping(encoder, program, ++count);
    for (size_t at = 0; at < encoder->mappings.count; at++) {
        struct pprof_mapping *mapping = &encoder->mappings.rows[at];
        if (mapping != program && *encoder->tables->strings[mapping->place->module])
            encode_mapping(encoder, mapping, ++count);
    }
}

static uint32_t location_id(struct encoder *encoder, const uint32_t *places, size_t count)
{
    uint32_t *known = count == 1 ? PH_ROW(encoder->host, &encoder->plain_locations, places[0]) : &(uint32_t){0};
    if (!*known)
        *known = ph_dictionary_id(encoder->host, &encoder->locations, places, count * sizeof *places) + 1;
    return *known;
}

void put_location_ids(struct encoder *encoder, ph_text *ids, uint32_t stack)
{
    const ph_place_list places = ph_tables_stack(encoder->tables, stack);
    for (size_t end = places.count; end;) {
        size_t start = end - 1;
        while (start && ph_tables_place(encoder->tables, places.at[start])->flags & PH_PLACE_INLINED)
            start--;
        put_varint(encoder->host, ids, location_id(encoder, places.at + start, end - start));
        end = start;
    }
}

static uint32_t function_id(struct encoder *encoder, const ph_profile_place *place)
{
    ph_host *host = encoder->host;
    const uint32_t key[] = {place->function, place->linkage_name, place->file, place->function_line};
    const uint32_t known = encoder->functions.count;
    const uint32_t id = ph_dictionary_id(host, &encoder->functions, key, sizeof key) + 1;
    if (id > known) {
        ph_text *part = &encoder->inner;
        put_number(host, part, FUNCTION_ID, id);
        put_number(host, part, FUNCTION_NAME, string_index(encoder, place->function));
        put_number(host, part, FUNCTION_SYSTEM_NAME, string_index(encoder, place->linkage_name));
        put_number(host, part, FUNCTION_FILENAME, string_index(encoder, place->file));
        put_number(host, part, FUNCTION_START_LINE, place->function_line);
        put_part(host, &encoder->message, PROFILE_FUNCTION, part);
    }
    return id;
}

static void encode_location(struct encoder *encoder, uint32_t index)
{
    ph_host *host = encoder->host;
    const ph_place_list places = {ph_dictionary_key(&encoder->locations, index),
                                  ph_dictionary_key_length(&encoder->locations, index) / sizeof(uint32_t)};
    const struct pprof_mapping *mapping = &encoder->mappings.rows[encoder->mapping_of_place.rows[places.at[0]]];
    put_number(host, &encoder->outer, LOCATION_ID, index + 1);
    put_number(host, &encoder->outer, LOCATION_MAPPING_ID, mapping->id);
    put_number(host, &encoder->outer, LOCATION_ADDRESS,
               mapping->bias + ph_tables_place(encoder->tables, places.at[0])->address);
    for (size_t at = places.count; at--;) {
        const ph_profile_place *place = ph_tables_place(encoder->tables, places.at[at]);
        /* Without a line, pprof shows the module's name, and can still look the address up. */
        if (mapping->id && places.count == 1 && place->flags & PH_PLACE_UNNAMED)
            break;
        const uint32_t function = function_id(encoder, place);
        put_number(host, &encoder->inner, LINE_FUNCTION_ID, function);
        put_number(host, &encoder->inner, LINE_LINE, place->line);
        put_part(host, &encoder->outer, LOCATION_LINE, &encoder->inner);
    }
    put_part(host, &encoder->message, PROFILE_LOCATION, &encoder->outer);
}

void encode_tables(struct encoder *encoder)
{
    for (uint32_t index = 0; index < encoder->locations.count; index++)
        encode_location(encoder, index);
    for (uint32_t index = 0; index < encoder->strings.count; index++) {
        ph_text_add_escaped(encoder->host, &encoder->outer, PH_AS_UTF8, ph_dictionary_name(&encoder->strings, index));
        put_part(encoder->host, &encoder->message, PROFILE_STRING_TABLE, &encoder->outer);
    }
}
