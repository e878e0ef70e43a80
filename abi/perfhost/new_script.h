/* ABI 0: the new_script interface, as proposed for perf in 2024. Plugins built for it load unchanged.
 *
 * The order is begin, the file header, each record's header and raw data, end. `ctx` is opaque. Output goes through
 * stdio. New plugins should use <perfhost/abi.h>, which has parsed samples and names. */
#ifndef PERFHOST_NEW_SCRIPT_H
#define PERFHOST_NEW_SCRIPT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct processed_file_header {
    uint64_t size;
    uint64_t data_size;
    uint64_t data_offset;
};

struct processed_event_header {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
};

struct new_script {
    /* Set by the host: the plugin's path and its dlopen handle. */
    char *file;
    void *handle;
    void (*begin)(void *data, void *ctx);
    void (*end)(void *data, void *ctx);
    /* `data` is the processed header. A negative result is an error. */
    int (*process_file_header)(void *data, void *ctx);
    int (*process_event_header)(void *data, void *ctx);
    /* `data` is the whole record. The result is ignored, since existing plugins return none. */
    int (*process_event_raw_data)(void *data, int size, void *ctx);
};

/* The one export: it fills in the slots that the plugin has. */
void initialize_new_script(struct new_script *script);

#ifdef __cplusplus
}
#endif

#endif
