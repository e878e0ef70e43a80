/* Memory accesses in words: where the data came from, and the size of a page. */
#include "columns.h"
#include "script.h"

enum { LOCKED = 1 << 1, BLOCKED_BY_DATA = 1 << 1, BLOCKED_BY_ADDRESS = 1 << 2, SNOOP_BITS = 5 };

/* The names of the bits that are set, with " or " between them. */
static void add_alternatives(ph_text *text, unsigned bits, const char *const *names, ph_host *host)
{
    for (const char *gap = ""; bits; bits &= bits - 1, gap = " or ")
        ph_text_printf(host, text, "%s%s", gap, names[__builtin_ctz(bits)]);
}

static void add_outcome(ph_text *text, unsigned bits, ph_host *host)
{
    ph_text_printf(host, text, "%s%s", bits & PH_DATA_HIT ? " hit" : "", bits & PH_DATA_MISS ? " miss" : "");
}

static const char *const named_levels[] = {"N/A",
                                           "",
                                           "",
                                           "L1",
                                           "LFB/MAB",
                                           "L2",
                                           "L3",
                                           "Local RAM",
                                           "Remote RAM (1 hop)",
                                           "Remote RAM (2 hops)",
                                           "Remote Cache (1 hop)",
                                           "Remote Cache (2 hops)",
                                           "I/O",
                                           "Uncached"};
static const char *const numbered_levels[16] = {
    [1] = "L1",  "L2",      "L3",  "L4",   "L2 MHB", "Memory-side Cache", "Unknown level 7", "Uncached", "CXL", "I/O",
    "Any cache", "LFB/MAB", "RAM", "PMEM", "N/A"};

enum { FIRST_LEVEL_THAT_6_1_NAMES = 9, NO_LEVEL = 15 };

static void add_distance(ph_text *text, const ph_data_source *access, ph_host *host)
{
    static const char *const hops[8] = {
        "", "core, same node", "node, same socket", "socket, same board", "board", "N/A", "N/A", "N/A"};
    if (access->is_remote)
        ph_text_add(host, text, "Remote ");
    if (access->hops)
        ph_text_printf(host, text, "%s ", hops[access->hops]);
}

static void add_both_levels(ph_text *text, const ph_data_source *access, ph_host *host)
{
    const size_t start = text->length;
    const unsigned named = access->hops ? 0 : access->level & ~(PH_DATA_HIT | PH_DATA_MISS);
    add_distance(text, access, host);
    add_alternatives(text, named, named_levels, host);
    if (named && access->level_number)
        ph_text_add(host, text, " or ");
    if (access->level_number >= FIRST_LEVEL_THAT_6_1_NAMES)
        ph_text_add(host, text, numbered_levels[access->level_number]);
    else if (access->level_number)
        ph_text_printf(host, text, "L%u", access->level_number);
    if (text->length == start)
        ph_text_add(host, text, "N/A");
    add_outcome(text, access->level, host);
}

static void add_one_level(ph_text *text, const ph_data_source *access, ph_host *host)
{
    const unsigned named = access->level & ~(PH_DATA_NOT_AVAILABLE | PH_DATA_HIT | PH_DATA_MISS);
    if (access->level_number && access->level_number != NO_LEVEL) {
        add_distance(text, access, host);
        ph_text_add(host, text, numbered_levels[access->level_number]);
    } else if (named) {
        add_alternatives(text, named, named_levels, host);
    } else {
        ph_text_add(host, text, "N/A");
        return;
    }
    ph_text_add(host, text, access->level & PH_DATA_HIT ? " hit" : access->level & PH_DATA_MISS ? " miss" : " ");
}

static void describe_access(ph_text *text, const struct dialect *dialect, uint64_t value, ph_host *host)
{
    static const char *const operations[] = {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"};
    static const char *const snoops[] = {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"};
    static const char *const tlbs[] = {"N/A", "", "", "L1", "L2", "Walker", "Fault"};
    const ph_data_source access = ph_data_source_of(value);
    const unsigned snoop = access.snoop | access.snoop_more << SNOOP_BITS;
    const unsigned tlb = access.tlb & ~(PH_DATA_HIT | PH_DATA_MISS);
    ph_text_printf(host, text, "%16" PRIx64 " |OP %s|LVL ", value,
                   access.operation ? operations[__builtin_ctz(access.operation)] : "No");
    (dialect->numbered_levels ? add_one_level : add_both_levels)(text, &access, host);
    ph_text_add(host, text, "|SNP ");
    add_alternatives(text, snoop ? snoop : PH_DATA_NOT_AVAILABLE, snoops, host);
    ph_text_add(host, text, "|TLB ");
    add_alternatives(text, tlb ? tlb : PH_DATA_NOT_AVAILABLE, tlbs, host);
    add_outcome(text, access.tlb, host);
    ph_text_printf(host, text, "|LCK %s|BLK ",
                   access.lock & PH_DATA_NOT_AVAILABLE ? "N/A"
                   : access.lock & LOCKED              ? "Yes"
                                                       : "No");
    if (!access.blocked || access.blocked & PH_DATA_NOT_AVAILABLE)
        ph_text_add(host, text, " N/A");
    else
        ph_text_printf(host, text, "%s%s", access.blocked & BLOCKED_BY_DATA ? " Data" : "",
                       access.blocked & BLOCKED_BY_ADDRESS ? " Addr" : "");
}

void print_data_source(struct data_sources *sources, const struct dialect *dialect, uint64_t value, ph_host *host)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15ULL;
    struct data_source *source = &sources->recent[(value * golden_ratio >> 32) % DATA_SOURCE_SLOTS];
    if (!source->text.length || source->value != value) {
        source->value = value;
        source->text.length = 0;
        describe_access(&source->text, dialect, value, host);
        source->text.length = source->text.length < LONGEST_DATA_SOURCE ? source->text.length : LONGEST_DATA_SOURCE;
    }
    sources->width = source->text.length > sources->width ? source->text.length : sources->width;
    ph_write(host, source->text.bytes, source->text.length);
    print_spaces(host, sources->width - source->text.length);
}

void print_page_size(uint64_t size, ph_host *host)
{
    if (!size) {
        ph_print(host, " N/A");
        return;
    }
    /* perf takes the next unit only from two of them up, so a gigabyte is 1024M. */
    const char *unit = "BKMG";
    for (; size >= 2 * 1024 && unit[1]; unit++)
        size /= 1024;
    char *to = put_unsigned(PUT_LITERAL(ph_room(host, COLUMN_ROOM), " "), size, 0);
    ph_commit(host, put_bytes(to, unit, 1));
}
