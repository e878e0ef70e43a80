/* Declaring a plugin. */
#ifndef PERFHOST_SDK_DECLARE_H
#define PERFHOST_SDK_DECLARE_H

#include <perfhost/abi.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): State is a type. */

/* A ph_plugin followed by its ph_script, with the plugin's own type in place of `void *state`, so that one flat
 * initializer fills both and the compiler checks every callback. */
#define PH_DECLARATION_(State)                                                                    \
    struct {                                                                                      \
        uint32_t size;                                                                            \
        uint16_t abi_major, abi_minor, required_minor, reserved;                                  \
        uint32_t flags;                                                                           \
        char name[PH_NAME_SIZE];                                                                  \
        const char *summary, *description;                                                        \
        const void *script;                                                                       \
        uint64_t state_size, needs, wants;                                                        \
        const ph_option *options;                                                                 \
        uint32_t option_size, state_version;                                                      \
        uint32_t script_size, script_reserved;                                                    \
        ph_status (*configure)(State *, ph_host *);                                               \
        ph_status (*begin)(State *, ph_host *);                                                   \
        ph_status (*end)(State *, ph_host *);                                                     \
        void (*destroy)(State *, ph_host *);                                                      \
        ph_status (*process_file_header)(State *, const ph_processed_file_header *, ph_host *);   \
        ph_status (*process_event_header)(State *, const ph_processed_event_header *, ph_host *); \
        ph_status (*process_event_raw_data)(State *, const uint8_t *, uint32_t, ph_host *);       \
        ph_status (*sample)(State *, const ph_sample *, ph_host *);                               \
        ph_status (*comm)(State *, const ph_comm_record *, ph_host *);                            \
        ph_status (*fork)(State *, const ph_task_record *, ph_host *);                            \
        ph_status (*exit)(State *, const ph_task_record *, ph_host *);                            \
        ph_status (*mmap)(State *, const ph_mmap_record *, ph_host *);                            \
        ph_status (*context_switch)(State *, const ph_switch_record *, ph_host *);                \
        ph_status (*lost)(State *, const ph_lost_record *, ph_host *);                            \
        ph_status (*throttle)(State *, const ph_throttle_record *, ph_host *);                    \
        ph_status (*aux)(State *, const ph_aux_record *, ph_host *);                              \
        ph_status (*decode_error)(State *, const ph_decode_error *, ph_host *);                   \
        ph_status (*save)(State *, ph_host *);                                                    \
        ph_status (*merge)(State *, const uint8_t *, uint64_t, uint32_t, ph_host *);              \
        ph_status (*run)(State *, ph_host *);                                                     \
    }

/* Exports a plugin whose state has the type `State`. The rest are members of ph_plugin and slots of ph_script:
 *
 *   PH_PLUGIN(struct hottest, .name = "hottest", .summary = "Functions by self time", .sample = on_sample); */
#define PH_PLUGIN(State, ...)                                                        \
    typedef PH_DECLARATION_(State) ph_declaration_;                                  \
    __attribute__((visibility("default")))                                           \
    const ph_declaration_ perfhost_plugin = {.size = sizeof(ph_plugin),              \
                                             .abi_major = PH_ABI_MAJOR,              \
                                             .abi_minor = PH_ABI_MINOR,              \
                                             .script = &perfhost_plugin.script_size, \
                                             .state_size = sizeof(State),            \
                                             .option_size = sizeof(ph_option),       \
                                             .script_size = sizeof(ph_script),       \
                                             __VA_ARGS__};                           \
    _Static_assert(sizeof(ph_declaration_) == sizeof(ph_plugin) + sizeof(ph_script), "the SDK mirrors the ABI")

/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns from the calling function unless `call` answers PH_CONTINUE. */
#define PH_TRY(call)                        \
    do {                                    \
        const ph_status ph_tried_ = (call); \
        if (ph_tried_ != PH_CONTINUE)       \
            return ph_tried_;               \
    } while (0)

#endif
