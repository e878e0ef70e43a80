/* The lines of --header on the BPF programs that were loaded. Their functions' names are in BTF type data. */
#include "header.h"

/* Offsets in the kernel's struct bpf_prog_info. In a recording, each pointer is an offset in the data after it. */
enum {
    INFO_ID = 4,
    INFO_NAME = 64,
    INFO_ADDRESS_COUNT = 104,
    INFO_SIZE_COUNT = 108,
    INFO_ADDRESSES = 112,
    INFO_SIZES = 120,
    INFO_TYPES_ID = 128,
    INFO_FUNCTION_SIZE = 132,
    INFO_FUNCTIONS = 136,
    INFO_TAG_COUNT = 180,
    INFO_TAGS = 184,
    NAME_SIZE = 16,
    TAG_SIZE = 8,
    LONGEST_NAME = 512,
};

enum { BTF_HEADER_SIZE_OFFSET = 4, BTF_KIND_SHIFT = 24, BTF_KIND_MASK = 31 };

/* What follows a type of each BTF_KIND_: bytes of its own, and bytes for each of its members. */
static const struct {
    uint8_t once;
    uint8_t each;
} btf_tails[BTF_KIND_MASK + 1] = {
    [1] = {4, 0},  [3] = {12, 0}, [4] = {0, 12},  [5] = {0, 12}, [6] = {0, 8},
    [13] = {0, 8}, [14] = {4, 0}, [15] = {0, 12}, [17] = {4, 0}, [19] = {0, 12},
};

/* The types that are searched for names in one header. Real ones need thousands; this bounds a hostile one's time. */
enum { SEARCH_BUDGET = 50 * 1000 * 1000 };

struct program {
    struct reader info;
    struct reader data;
    /* It has overrun when the program has no types. */
    struct reader types;
    uint32_t function_count;
    uint32_t *budget;
};

static uint64_t number_at(struct reader in, uint64_t offset, size_t size)
{
    read_part(&in, offset);
    return read_number(&in, size);
}

static uint32_t u32_at(struct reader in, uint64_t offset)
{
    return (uint32_t)number_at(in, offset, sizeof(uint32_t));
}

static struct reader element(const struct program *program, unsigned pointer, uint32_t index, uint32_t size)
{
    struct reader array = reader_from(program->data, number_at(program->info, pointer, sizeof(uint64_t)));
    read_part(&array, (uint64_t)index * size);
    return read_part(&array, size);
}

static bool spend(uint32_t *budget)
{
    return *budget && --*budget;
}

static struct reader find_types(uint32_t id, uint32_t *budget, ph_host *host)
{
    struct reader in = read_feature(host, FEATURE_BPF_TYPES);
    for (uint32_t left = read_u32(&in); id && left && in.left && spend(budget); left--) {
        const uint32_t found = read_u32(&in);
        const uint32_t size = read_u32(&in);
        const struct reader types = read_part(&in, size);
        if (found == id)
            return types;
    }
    return (struct reader){.overran = true};
}

static struct word type_name(struct reader btf, uint32_t type, uint32_t *budget)
{
    struct reader header = reader_from(btf, BTF_HEADER_SIZE_OFFSET);
    const struct reader body = reader_from(btf, read_u32(&header));
    struct reader types = reader_from(body, read_u32(&header));
    types = read_part(&types, read_u32(&header));
    const struct reader strings = reader_from(body, read_u32(&header));
    for (uint32_t id = 1; types.left && spend(budget); id++) {
        const uint32_t name = read_u32(&types);
        if (id == type) {
            struct reader text = reader_from(strings, name);
            return word_in(read_part(&text, text.left < LONGEST_NAME ? text.left : LONGEST_NAME));
        }
        const uint32_t info = read_u32(&types);
        const unsigned kind = info >> BTF_KIND_SHIFT & BTF_KIND_MASK;
        read_part(&types, sizeof(uint32_t) + btf_tails[kind].once + (uint64_t)btf_tails[kind].each * (uint16_t)info);
    }
    return (struct word){0, ""};
}

static struct word function_name(const struct program *program, uint32_t index)
{
    if (!program->types.overran) {
        const struct reader function =
            element(program, INFO_FUNCTIONS, index, u32_at(program->info, INFO_FUNCTION_SIZE));
        return type_name(program->types, u32_at(function, sizeof(uint32_t)), program->budget);
    }
    struct reader name = reader_from(program->info, INFO_NAME);
    return program->function_count == 1 ? word_in(read_part(&name, NAME_SIZE)) : (struct word){1, "F"};
}

static void print_function(const struct program *program, uint32_t index, ph_host *host)
{
    const struct reader tag = element(program, INFO_TAGS, index, TAG_SIZE);
    struct reader address = element(program, INFO_ADDRESSES, index, sizeof(uint64_t));
    struct reader size = element(program, INFO_SIZES, index, sizeof(uint32_t));
    const struct word name = function_name(program, index);
    ph_print(host, " bpf_prog_");
    for (size_t i = 0; i < tag.left; i++)
        ph_printf(host, "%02x", tag.at[i]);
    ph_printf(host, "%s%.*s addr 0x%" PRIx64 " size %u\n", name.length ? "_" : "", name.length, name.text,
              read_u64(&address), read_u32(&size));
}

static void print_program(const struct program *program, ph_host *host)
{
    const uint32_t count = program->function_count;
    if (count != u32_at(program->info, INFO_TAG_COUNT) || count != u32_at(program->info, INFO_SIZE_COUNT) ||
        count > program->data.left / TAG_SIZE)
        return;
    ph_printf(host, "# bpf_prog_info %u:%s", u32_at(program->info, INFO_ID), count == 1 ? "" : "\n");
    for (uint32_t index = 0; index < count; index++) {
        if (count > 1)
            ph_printf(host, "# \tsub_prog %u:", index);
        print_function(program, index, host);
    }
}

void print_bpf_programs(struct reader *in, ph_host *host)
{
    uint32_t budget = SEARCH_BUDGET;
    for (uint32_t left = read_u32(in); left && in->left; left--) {
        const uint32_t info_size = read_u32(in);
        const uint32_t data_size = read_u32(in);
        read_u64(in);
        struct program program = {.budget = &budget};
        program.info = read_part(in, info_size);
        program.data = read_part(in, data_size);
        program.types = find_types(u32_at(program.info, INFO_TYPES_ID), &budget, host);
        program.function_count = u32_at(program.info, INFO_ADDRESS_COUNT);
        if (!in->overran)
            print_program(&program, host);
    }
}

void print_bpf_type_ids(struct reader *in, ph_host *host)
{
    for (uint32_t left = read_u32(in); left && in->left; left--) {
        ph_printf(host, "# btf info of id %u\n", read_u32(in));
        read_part(in, read_u32(in));
    }
}
