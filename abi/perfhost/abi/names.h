/* What the ids stand for: threads, modules, symbols and frames. All are [run], with their strings. */
#ifndef PERFHOST_ABI_NAMES_H
#define PERFHOST_ABI_NAMES_H

#include "base.h"

/* One life of a tid: a tid that is used again is another thread. */
typedef struct ph_thread {
    uint32_t size;
    ph_thread_id id;
    /* -1 until a record tells it. */
    int32_t pid;
    int32_t tid;
    /* Its latest name. */
    ph_comm_id comm;
    /* The main thread of its process, which may be itself. */
    ph_thread_id process;
} ph_thread;

/* The kernel, one of its modules, or code that it made, such as a BPF program. */
#define PH_MODULE_KERNEL 0x1U
/* Code that a runtime made. */
#define PH_MODULE_JIT 0x2U
#define PH_MODULE_VDSO 0x4U
/* Memory without a file behind it, such as a heap or a stack. */
#define PH_MODULE_ANONYMOUS 0x8U

/* Something that was mapped. Two builds at one path are two modules when the recording tells them apart. */
typedef struct ph_module {
    uint32_t size;
    ph_module_id id;
    /* As perf prints it: "/usr/lib/libc.so.6", "[kernel.kallsyms]". */
    const char *path;
    /* Without the folder: "libc.so.6". */
    const char *name;
    /* From the recording, or else from the file once a name in it was looked up. Its size is 0 when unknown. */
    const uint8_t *build_id;
    uint32_t build_id_size;
    uint32_t flags;
} ph_module;

/* The function is known only as inlined into another, so it has no `start` or `length`. */
#define PH_SYMBOL_INLINED 0x1U

typedef struct ph_symbol {
    uint32_t size;
    ph_symbol_id id;
    /* Demangled, unless the user passed --no-demangle. */
    const char *name;
    /* As the file has it. */
    const char *linkage_name;
    /* Comparable with the `address` of its frames. */
    uint64_t start;
    uint64_t length;
    ph_module_id module;
    uint16_t flags;
    /* STB_LOCAL, STB_GLOBAL or STB_WEAK. */
    uint16_t binding;
} ph_symbol;

/* The address is a return address, so its symbol and line are looked up one byte back, inside the call. */
#define PH_FRAME_RETURN 0x1U
/* The frame is a function inlined into the next frame, at the same address. */
#define PH_FRAME_INLINED 0x2U
#define PH_FRAME_KERNEL 0x4U
/* The frame was found by unwinding a stack copy. */
#define PH_FRAME_UNWOUND 0x8U

/* A place in code. Every process that maps a module shares its frames. */
typedef struct ph_frame {
    uint32_t size;
    ph_frame_id id;
    /* The offset in the module's file. For the kernel, anonymous memory and no module, the run-time address. */
    uint64_t address;
    ph_module_id module;
    uint32_t flags;
} ph_frame;

/* A place in source code. In a frame that others were inlined into, it is the place of the inlined call. */
typedef struct ph_source {
    uint32_t size;
    /* 0 and "" when unknown. */
    uint32_t line;
    const char *file;
    uint32_t column;
    uint32_t discriminator;
    /* The line at which the frame's function is declared. */
    uint32_t function_line;
    uint32_t reserved;
} ph_source;

/* Views of a stack. With no flag: the right names, and inlined frames unless the user passed --no-inline. */
#define PH_VIEW_NO_INLINES 0x1U
/* The same names in the format of `perf script` 6.1: only unwound frames show inlines, and an unwound return address
 * is given less one, without PH_FRAME_RETURN. */
#define PH_VIEW_PERF 0x2U

/* Why a stack ends where it does. */
/* The kernel or the hardware made the chain, and does not say. */
#define PH_END_AS_RECORDED 0
#define PH_END_ROOT 1
/* The copy of the stack was too short. */
#define PH_END_OF_COPY 2
#define PH_END_NO_UNWIND_DATA 3
/* A limit on frames cut it: --max-stack, or that of the kernel. */
#define PH_END_MAX_STACK 4

#endif
