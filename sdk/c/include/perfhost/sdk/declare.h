/* Declaring a plugin. */
#ifndef PERFHOST_SDK_DECLARE_H
#define PERFHOST_SDK_DECLARE_H

#include "slots.h"

/* Exports a plugin whose state has the type `State`. The rest are members of ph_plugin and slots of ph_script, in any
 * order:
 *
 *   PH_PLUGIN(struct hottest, .name = "hottest", .summary = "Functions by self time", .sample = on_sample);
 *
 * The plugin requires a host with this SDK's minor version, unless it sets a lower `.required_minor`. */
#ifdef __cplusplus
#include "cplusplus.h"
#define PH_PLUGIN(State, ...) PH_CPLUSPLUS_PLUGIN_(State, __VA_ARGS__)
#else
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): State is a type. */
#define PH_PLUGIN(State, ...)                                        \
    typedef PH_DECLARATION_(State) ph_declaration_;                  \
    _Pragma("GCC diagnostic push")                                   \
    _Pragma("GCC diagnostic ignored \"-Woverride-init\"")            \
    __attribute__((visibility("default")))                           \
    const ph_declaration_ perfhost_plugin = {                        \
        .size = sizeof(ph_plugin),                                   \
        .abi_major = PH_ABI_MAJOR,                                   \
        .abi_minor = PH_ABI_MINOR,                                   \
        .required_minor = PH_ABI_MINOR,                              \
        .script = (const ph_script *)(const void *)&perfhost_plugin.script_size, \
        .state_size = sizeof(State),                                 \
        .option_size = sizeof(ph_option),                            \
        .script_size = sizeof(ph_script),                            \
        __VA_ARGS__};                                                \
    _Pragma("GCC diagnostic pop")                                    \
    _Static_assert(_Alignof(State) <= 64, "a plugin's state is aligned to 64 bytes at most")
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* A function of the plugin's state, a `Subject` and the host, as the ABI takes it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): Subject is a type. */
#define PH_CALLBACK_(Subject, function)                                          \
    ((void)sizeof((function)(NULL, (const Subject *)NULL, (ph_host *)NULL) + 0), \
     (ph_status(*)(void *, const Subject *, ph_host *))(void (*)(void))(function))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A value of a struct, from designators in any order. The second is for constants, also outside a function. */
#define PH_MAKE_(Type, ...) ((Type){__VA_ARGS__})
#define PH_MAKE_CONSTANT_(Type, ...) \
    {                                \
        __VA_ARGS__                  \
    }
#endif

/* Returns from the calling function unless `call` answers PH_CONTINUE. */
#define PH_TRY(call)                        \
    do {                                    \
        const ph_status ph_tried_ = (call); \
        if (ph_tried_ != PH_CONTINUE)       \
            return ph_tried_;               \
    } while (0)

#endif
