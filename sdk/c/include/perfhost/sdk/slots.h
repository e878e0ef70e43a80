/* The members of ph_plugin and ph_script as lists, from which PH_PLUGIN is built. Nothing here is for plugins to use.
 */
#ifndef PERFHOST_SDK_SLOTS_H
#define PERFHOST_SDK_SLOTS_H

#include <perfhost/abi.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members. */

#define PH_EACH_DESCRIPTOR_MEMBER_(m)                                                                 \
    m(size) m(abi_major) m(abi_minor) m(required_minor) m(reserved) m(flags) m(name) m(summary)       \
    m(description) m(script) m(state_size) m(needs) m(wants) m(options) m(option_size) m(state_version)

/* Each as m(result, name, parameters), with `State` in place of the ABI's `void`. */
#define PH_EACH_SLOT_(m, State)                                                               \
    m(ph_status, configure, (State *, ph_host *))                                             \
    m(ph_status, begin, (State *, ph_host *))                                                 \
    m(ph_status, end, (State *, ph_host *))                                                   \
    m(void, destroy, (State *, ph_host *))                                                    \
    m(ph_status, process_file_header, (State *, const ph_processed_file_header *, ph_host *))   \
    m(ph_status, process_event_header, (State *, const ph_processed_event_header *, ph_host *)) \
    m(ph_status, process_event_raw_data, (State *, const uint8_t *, uint32_t, ph_host *))     \
    m(ph_status, sample, (State *, const ph_sample *, ph_host *))                             \
    m(ph_status, comm, (State *, const ph_comm_record *, ph_host *))                          \
    m(ph_status, fork, (State *, const ph_task_record *, ph_host *))                          \
    m(ph_status, exit, (State *, const ph_task_record *, ph_host *))                          \
    m(ph_status, mmap, (State *, const ph_mmap_record *, ph_host *))                          \
    m(ph_status, context_switch, (State *, const ph_switch_record *, ph_host *))              \
    m(ph_status, lost, (State *, const ph_lost_record *, ph_host *))                          \
    m(ph_status, throttle, (State *, const ph_throttle_record *, ph_host *))                  \
    m(ph_status, aux, (State *, const ph_aux_record *, ph_host *))                            \
    m(ph_status, decode_error, (State *, const ph_decode_error *, ph_host *))                 \
    m(ph_status, save, (State *, ph_host *))                                                  \
    m(ph_status, merge, (State *, const uint8_t *, uint64_t, uint32_t, ph_host *))            \
    m(ph_status, run, (State *, ph_host *))                                                   \
    m(ph_status, finish, (State *, ph_host *))                                                \
    m(ph_status, interval, (State *, const ph_interval *, ph_host *))

#ifndef __cplusplus

#define PH_DECLARE_MEMBER_(member) __typeof__(((ph_plugin *)0)->member) member;
#define PH_DECLARE_SLOT_(Result, slot, parameters) Result (*slot) parameters;

/* A ph_plugin followed by its ph_script, with the plugin's own type in place of `void *state`, so that one flat
 * initializer fills both and the compiler checks every callback. */
#define PH_DECLARATION_(State)                          \
    struct {                                            \
        PH_EACH_DESCRIPTOR_MEMBER_(PH_DECLARE_MEMBER_)  \
        uint32_t script_size, script_reserved;          \
        PH_EACH_SLOT_(PH_DECLARE_SLOT_, State)          \
    }

/* The lists must follow the ABI: in their order, their types and their length. */
typedef PH_DECLARATION_(void) ph_untyped_declaration_;
#define PH_CHECK_MEMBER_(member)                                                                \
    _Static_assert(offsetof(ph_untyped_declaration_, member) == offsetof(ph_plugin, member),    \
                   "the SDK differs from the ABI at " #member);
#define PH_CHECK_SLOT_(Result, slot, parameters)                                                             \
    _Static_assert(offsetof(ph_untyped_declaration_, slot) == sizeof(ph_plugin) + offsetof(ph_script, slot) && \
                   __builtin_types_compatible_p(Result (*) parameters, __typeof__(((ph_script *)0)->slot)),  \
                   "the SDK differs from the ABI at " #slot);
PH_EACH_DESCRIPTOR_MEMBER_(PH_CHECK_MEMBER_)
PH_EACH_SLOT_(PH_CHECK_SLOT_, void)
_Static_assert(sizeof(ph_untyped_declaration_) == sizeof(ph_plugin) + sizeof(ph_script),
               "the SDK differs from the ABI at its end");

#endif

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
