/* The parts of a sample's `data_src`: what kind of memory access it was, and where it found its data. [since 1.2]
 *
 * Each name is a constant string, and "" where the CPU did not tell that part. */
#ifndef PERFHOST_SDK_DATA_SOURCES_H
#define PERFHOST_SDK_DATA_SOURCES_H

#include <stdint.h>

/* The bit-fields of the kernel's perf_mem_data_src. <linux/perf_event.h> has their values. */
typedef struct ph_data_source {
    unsigned operation, level, snoop, lock, tlb, level_number, is_remote, snoop_more, blocked, hops;
} ph_data_source;

/* `level` and `tlb` start with these bits, and most others with the first. */
enum { PH_DATA_NOT_AVAILABLE = 1 << 0, PH_DATA_HIT = 1 << 1, PH_DATA_MISS = 1 << 2 };

static inline unsigned ph_take_bits_(uint64_t *value, unsigned count)
{
    const unsigned bits = (unsigned)(*value & ((1U << count) - 1));
    *value >>= count;
    return bits;
}

static inline ph_data_source ph_data_source_of(uint64_t data_src)
{
    ph_data_source source;
    source.operation = ph_take_bits_(&data_src, 5);
    source.level = ph_take_bits_(&data_src, 14);
    source.snoop = ph_take_bits_(&data_src, 5);
    source.lock = ph_take_bits_(&data_src, 2);
    source.tlb = ph_take_bits_(&data_src, 7);
    source.level_number = ph_take_bits_(&data_src, 4);
    source.is_remote = ph_take_bits_(&data_src, 1);
    source.snoop_more = ph_take_bits_(&data_src, 2);
    source.blocked = ph_take_bits_(&data_src, 3);
    source.hops = ph_take_bits_(&data_src, 3);
    return source;
}

/* "load", "store", "load and store", "prefetch" or "exec". */
static inline const char *ph_data_operation_name(uint64_t data_src)
{
    enum { PH_LOAD_ = 1 << 1, PH_STORE_ = 1 << 2, PH_PREFETCH_ = 1 << 3, PH_EXEC_ = 1 << 4 };
    const unsigned bits = ph_data_source_of(data_src).operation;
    if (bits & PH_LOAD_)
        return bits & PH_STORE_ ? "load and store" : "load";
    return bits & PH_STORE_ ? "store" : bits & PH_PREFETCH_ ? "prefetch" : bits & PH_EXEC_ ? "exec" : "";
}

/* Such as "L1", "LFB", "L3", "RAM" or "remote cache". Where the CPU names several, it is the farthest. */
static inline const char *ph_data_level_name(uint64_t data_src)
{
    enum { PH_NO_LEVEL_ = 15, PH_FIRST_LEVEL_BIT_ = 3 };
    static const char *const numbered[] = {"",
                                           "remote L1",
                                           "remote L2",
                                           "remote L3",
                                           "remote L4",
                                           "remote L2 MHB",
                                           "remote memory-side cache",
                                           "remote L0",
                                           "remote uncached",
                                           "remote CXL",
                                           "remote I/O",
                                           "remote cache",
                                           "remote LFB",
                                           "remote RAM",
                                           "remote PMEM"};
    /* Older kernels have a bit for each. */
    static const char *const named[] = {"L1",         "LFB",          "L2",           "L3",  "RAM",     "remote RAM",
                                        "remote RAM", "remote cache", "remote cache", "I/O", "uncached"};
    const ph_data_source source = ph_data_source_of(data_src);
    const unsigned bits = source.level >> PH_FIRST_LEVEL_BIT_;
    if (source.level_number && source.level_number != PH_NO_LEVEL_)
        return numbered[source.level_number] + (source.is_remote ? 0 : sizeof "remote");
    return bits ? named[31 - __builtin_clz(bits)] : "";
}

/* "hit" or "miss", at that level. */
static inline const char *ph_data_hit_name(uint64_t data_src)
{
    const unsigned bits = ph_data_source_of(data_src).level;
    return bits & PH_DATA_HIT ? "hit" : bits & PH_DATA_MISS ? "miss" : "";
}

/* What other cores' caches answered: "hit modified", "forward", "peer", "hit", "miss", or "none" if none was asked. */
static inline const char *ph_data_snoop_name(uint64_t data_src)
{
    enum { PH_MODIFIED_ = 1 << 4, PH_FORWARD_ = 1 << 0 };
    enum { PH_NONE_ = 1 << 1, PH_HIT_ = 1 << 2, PH_MISS_ = 1 << 3 };
    const ph_data_source source = ph_data_source_of(data_src);
    if (source.snoop & PH_MODIFIED_)
        return "hit modified";
    if (source.snoop_more)
        return source.snoop_more & PH_FORWARD_ ? "forward" : "peer";
    return source.snoop & PH_HIT_ ? "hit" : source.snoop & PH_MISS_ ? "miss" : source.snoop & PH_NONE_ ? "none" : "";
}

/* "hit" or "miss", after "L1" or "L2" if the CPU names just one; "walk" of the page tables; or "fault". */
static inline const char *ph_data_tlb_name(uint64_t data_src)
{
    enum { PH_FIRST_LEVEL_BIT_ = 3, PH_WALKER_ = 1 << 5, PH_FAULT_ = 1 << 6 };
    static const char *const hits[] = {"hit", "L1 hit", "L2 hit", "hit"};
    static const char *const misses[] = {"miss", "L1 miss", "L2 miss", "miss"};
    const unsigned bits = ph_data_source_of(data_src).tlb;
    const unsigned levels = bits >> PH_FIRST_LEVEL_BIT_ & 3;
    if (bits & (PH_FAULT_ | PH_WALKER_))
        return bits & PH_FAULT_ ? "fault" : "walk";
    return bits & PH_DATA_HIT ? hits[levels] : bits & PH_DATA_MISS ? misses[levels] : "";
}

/* "locked" for an atomic access, or "unlocked". */
static inline const char *ph_data_lock_name(uint64_t data_src)
{
    enum { PH_LOCKED_ = 1 << 1 };
    const unsigned bits = ph_data_source_of(data_src).lock;
    return bits & PH_LOCKED_ ? "locked" : bits & PH_DATA_NOT_AVAILABLE || !data_src ? "" : "unlocked";
}

#endif
