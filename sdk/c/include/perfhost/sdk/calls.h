/* Handlers of calls. The parameters after `host` are arguments, by their names. [since 1.2]
 *
 *   PH_CALL_HANDLER(on_read, struct state *self, const ph_call *call, ph_host *host, uint64_t count)
 *   {
 *       return PH_ADD(host, self->reads, call->file->key, count, call->duration);
 *   }
 *
 *   static ph_status configure(struct state *self, ph_host *host)
 *   {
 *       return PH_ADD_CALL_HANDLER(host, on_read, .syscalls = "read,pread64", .flags = PH_CALLS_FILES);
 *   }
 *
 * <perfhost/abi/calls.h> has the members of a call, and those of a handler. */
#ifndef PERFHOST_SDK_CALLS_H
#define PERFHOST_SDK_CALLS_H

#include "extension.h"
#include "trace.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations. */

/* Starts the definition of `static ph_status function(self, call, host, parameters...)`. It has up to eight parameters,
 * which are written as those of a PH_HANDLER. */
#define PH_CALL_HANDLER(function, self, call, ...)                                                                \
    static const ph_trace_parameter function##_fields_[] = {PH_EACH_FIELD_(PH_DESCRIBE_, __VA_ARGS__) {0, 0, 0}}; \
    static ph_status function(self, call, PH_FIRST_(__VA_ARGS__, ) PH_EACH_FIELD_(PH_DECLARE_, __VA_ARGS__));     \
    static ph_status function##_called_(void *ph_state_, const ph_call *ph_call_, ph_host *ph_host_)              \
    {                                                                                                             \
        return PH_CALL_WITH_VALUES_(function, __VA_ARGS__);                                                       \
    }                                                                                                             \
    static ph_status function(self, call, PH_FIRST_(__VA_ARGS__, ) PH_EACH_FIELD_(PH_DECLARE_, __VA_ARGS__))

/* For `configure`. After the handler come members of ph_call_handler, such as `.syscalls = "fsync"`. */
#define PH_ADD_CALL_HANDLER(host, handler, ...) \
    ph_add_call_handler_(host, PH_MAKE_(ph_call_handler, __VA_ARGS__), handler##_called_, handler##_fields_)

#ifdef __cplusplus
#define PH_CALL_WITH_VALUES_(function, ...) ph_call_with_values_(function, ph_state_, ph_call_, ph_host_)

template <class Value> Value ph_call_value_(uint64_t value)
{
    if constexpr (std::is_pointer_v<Value>)
        return reinterpret_cast<Value>(static_cast<uintptr_t>(value));
    else
        return static_cast<Value>(value);
}

template <class State, class... Values, size_t... at>
ph_status ph_call_with_values_(ph_status (*function)(State *, const ph_call *, ph_host *, Values...), void *state,
                               const ph_call *call, ph_host *host, std::index_sequence<at...>)
{
    return function(static_cast<State *>(state), call, host, ph_call_value_<Values>(call->values[at])...);
}

template <class State, class... Values>
ph_status ph_call_with_values_(ph_status (*function)(State *, const ph_call *, ph_host *, Values...), void *state,
                               const ph_call *call, ph_host *host)
{
    return ph_catch_(host, [&] {
        return ph_call_with_values_(function, state, call, host, std::index_sequence_for<Values...>());
    });
}
#else
#define PH_CALL_WITH_VALUES_(function, ...)                                                                \
    function(ph_state_, ph_call_, ph_host_                                                                 \
             PH_VALUES_OF_(__VA_ARGS__, 8_, 7_, 6_, 5_, 4_, 3_, 2_, 1_, 0_, )(0, __VA_ARGS__))
#define PH_VALUES_OF_(host, _1, _2, _3, _4, _5, _6, _7, _8, count, ...) PH_VALUES_##count
#define PH_VALUES_0_(at, host)
#define PH_VALUES_1_(at, host, field) PH_VALUE_(PH_APPLY_(PH_SIGNATURE_, field), ph_call_->values[at])
#define PH_VALUES_2_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_1_(at + 1, host, __VA_ARGS__)
#define PH_VALUES_3_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_2_(at + 1, host, __VA_ARGS__)
#define PH_VALUES_4_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_3_(at + 1, host, __VA_ARGS__)
#define PH_VALUES_5_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_4_(at + 1, host, __VA_ARGS__)
#define PH_VALUES_6_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_5_(at + 1, host, __VA_ARGS__)
#define PH_VALUES_7_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_6_(at + 1, host, __VA_ARGS__)
#define PH_VALUES_8_(at, host, field, ...) PH_VALUES_1_(at, host, field) PH_VALUES_7_(at + 1, host, __VA_ARGS__)
#define PH_SIGNATURE_(declaration, name, flags) (void (*)(declaration))0
#define PH_VALUE_AS_(Type, value) void (*)(Type): (Type)(value)
#define PH_VALUE_(signature, value)                                                                        \
    , _Generic(signature, PH_VALUE_AS_(char, value), PH_VALUE_AS_(signed char, value),                     \
               PH_VALUE_AS_(unsigned char, value), PH_VALUE_AS_(short, value),                             \
               PH_VALUE_AS_(unsigned short, value), PH_VALUE_AS_(int, value), PH_VALUE_AS_(unsigned, value), \
               PH_VALUE_AS_(long, value), PH_VALUE_AS_(unsigned long, value), PH_VALUE_AS_(long long, value), \
               PH_VALUE_AS_(unsigned long long, value), default: (const void *)(uintptr_t)(value))
#endif

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* For a handler whose parameters are chosen at run time, and which reads `call->values`. */
static inline ph_status ph_add_call_handler(ph_host *host, ph_call_handler handler)
{
    handler.size = sizeof handler;
    return ((const ph_calls_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_CALLS))->add_handler(host, &handler);
}

static inline ph_status ph_add_call_handler_(ph_host *host, ph_call_handler handler,
                                             ph_status (*function)(void *, const ph_call *, ph_host *),
                                             const ph_trace_parameter *fields)
{
    ph_trace_parameter parameters[PH_MAX_HANDLER_FIELDS];
    handler.function = function;
    handler.parameters = parameters;
    handler.parameter_count = ph_name_parameters_(parameters, fields);
    return ph_add_call_handler(host, handler);
}

#endif
