/* A profile.proto message in the making. */
#ifndef PERFHOST_FORMATS_PPROF_TABLES_H
#define PERFHOST_FORMATS_PPROF_TABLES_H

#include "formats/formats.h"
#include "formats/protobuf.h"

/* The field numbers of profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING_TABLE = 6,
    PROFILE_DURATION_NANOS = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATION_ID = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STR, LABEL_NUM };
enum {
    MAPPING_ID = 1,
    MAPPING_MEMORY_START,
    MAPPING_MEMORY_LIMIT,
    MAPPING_FILE_OFFSET,
    MAPPING_FILENAME,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_FILENAMES,
    MAPPING_HAS_LINE_NUMBERS,
    MAPPING_HAS_INLINE_FRAMES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING_ID, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION_ID = 1, LINE_LINE };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILENAME, FUNCTION_START_LINE };

struct pprof_mapping {
    /* A place in it, for its names and flags. */
    const ph_profile_place *place;
    uint64_t lowest;
    uint64_t highest;
    uint64_t code_offset;
    /* What is added to the addresses of its places. */
    uint64_t bias;
    uint64_t samples;
    uint32_t id;
    bool has_functions;
    bool has_lines;
};

typedef PH_TABLE(uint32_t) id_table;

struct encoder {
    ph_host *host;
    const ph_profile_tables *tables;
    ph_text message;
    /* Scratch for a message inside it, and for one inside that. */
    ph_text outer;
    ph_text inner;
    ph_dictionary strings;
    /* By string of the profile: its index in `strings`, or 0. */
    id_table string_indexes;
    PH_TABLE(struct pprof_mapping) mappings;
    /* By place: its index in `mappings`. */
    id_table mapping_of_place;
    ph_dictionary functions;
    /* The keys are the places at one address, outermost first. */
    ph_dictionary locations;
    /* By place: the id of the location that has that place alone, or 0. */
    id_table plain_locations;
};

/* The index in the string table of a text, or of one of the profile's strings. */
uint32_t text_index(struct encoder *encoder, const char *text);
uint32_t string_index(struct encoder *encoder, uint32_t string);

/* The order of the calls is that of these declarations. */
void encode_mappings(struct encoder *encoder);
/* Adds the packed ids of a stack's locations to `ids`, leaf first. */
void put_location_ids(struct encoder *encoder, ph_text *ids, uint32_t stack);
/* The locations that were used, their functions, and the strings. */
void encode_tables(struct encoder *encoder);

#endif
