/* PH_PLUGIN and PH_HANDLER for C++17. Nothing here is for plugins to use.
 *
 * The state is constructed before `configure` and destructed after `destroy`. An exception that leaves a callback
 * fails the plugin, and never reaches the host. */
#ifndef PERFHOST_SDK_CPLUSPLUS_H
#define PERFHOST_SDK_CPLUSPLUS_H

#if __cplusplus < 201703L
#error "The perfhost SDK needs C++17 or later. Compile with -std=c++17."
#endif

#include <exception>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

#include "messages.h"
#include "slots.h"
#include "trace_macros.h"

/* clang-format off */

/* C++ wants designators in the order of the members, so each becomes an assignment. */
#define PH_ASSIGN_(designation, text, flags) (void)(ph_made_ designation);
#define PH_FILL_(Type, ...) { Type ph_made_{}; PH_EACH_FIELD_(PH_ASSIGN_, , __VA_ARGS__) return ph_made_; }
#define PH_MAKE_(Type, ...) ([&] PH_FILL_(Type, __VA_ARGS__)())
#define PH_MAKE_CONSTANT_(Type, ...) ([] PH_FILL_(Type, __VA_ARGS__)())

#define PH_CPLUSPLUS_PLUGIN_(State, ...)                                                           \
    static constexpr auto ph_declared_ =                                                           \
        PH_MAKE_CONSTANT_(ph_declaration_<State>, .required_minor = PH_ABI_MINOR, __VA_ARGS__);    \
    static constexpr ph_script ph_script_ = ph_adapter_<State, ph_declared_>::script();            \
    extern "C" __attribute__((visibility("default"))) constexpr ph_plugin perfhost_plugin =        \
        ph_adapter_<State, ph_declared_>::descriptor(&ph_script_)

#define PH_DECLARE_CPLUSPLUS_SLOT_(Result, slot, parameters) ph_slot_<Result parameters> slot;
#define PH_ADAPT_SLOT_(Result, slot, parameters) adapt<&ph_declaration_<State>::slot>(script.slot);

/* clang-format on */

template <class Call> static inline ph_status ph_catch_(ph_host *host, Call call) noexcept
{
#ifdef __cpp_exceptions
    try {
        return call();
    } catch (const std::exception &exception) {
        return ph_fail(host, "threw an exception: %s", exception.what());
    } catch (...) {
        return ph_fail(host, "threw an exception that is no std::exception");
    }
#else
    (void)host;
    return call();
#endif
}

/* Under UBSan, gcc cannot compare a function's address with null at compile time, so `filled` says it. */
template <class Function> struct ph_slot_ {
    Function *function;
    bool filled;

    constexpr void operator=(Function *given)
    {
        function = given;
        filled = true;
    }

    constexpr void operator=(decltype(nullptr))
    {
        filled = false;
    }
};

/* An array of the plugin's own, or a copy of what PH_OPTIONS lists. */
struct ph_option_list_ {
    enum { MOST_OPTIONS = 256 };
    const ph_option *own;
    bool has_own;
    ph_option listed[MOST_OPTIONS + 1];

    constexpr void operator=(const ph_option *options)
    {
        own = options;
        has_own = true;
    }

    constexpr void operator=(std::initializer_list<ph_option> options)
    {
        for (size_t at = 0; at < options.size(); at++)
            listed[at] = options.begin()[at];
    }
};

template <class State> struct ph_declaration_ : ph_plugin {
    const char *name;
    ph_option_list_ options;
    PH_EACH_SLOT_(PH_DECLARE_CPLUSPLUS_SLOT_, State)
};

/* The C functions that the host calls for a declaration. */
template <class State, const ph_declaration_<State> &declared> struct ph_adapter_ {
    static_assert(alignof(State) <= 64, "a plugin's state is aligned to 64 bytes at most");

    struct memory {
        alignas(State) char state[sizeof(State)];
        bool constructed;
    };

    static ph_host *host_among(ph_host *host)
    {
        return host;
    }

    template <class First, class... Rest> static ph_host *host_among(First, Rest... rest)
    {
        return host_among(rest...);
    }

    template <auto slot, class... Arguments> static ph_status call(void *state, Arguments... arguments)
    {
        return ph_catch_(host_among(arguments...),
                         [&] { return (declared.*slot).function(static_cast<State *>(state), arguments...); });
    }

    static ph_status configure(void *state, ph_host *host)
    {
        return ph_catch_(host, [&] {
            State *self = new (state) State();
            static_cast<memory *>(state)->constructed = true;
            return declared.configure.filled ? declared.configure.function(self, host) : PH_CONTINUE;
        });
    }

    static void destroy(void *state, ph_host *host)
    {
        if (!static_cast<memory *>(state)->constructed)
            return;
        const ph_status status = ph_catch_(host, [&] {
            struct destructor {
                State *state;
                ~destructor() noexcept(false)
                {
                    state->~State();
                }
            } even_if_it_throws{static_cast<State *>(state)};
            if (declared.destroy.filled)
                declared.destroy.function(static_cast<State *>(state), host);
            return PH_CONTINUE;
        });
        /* The result is out by now, so there is nothing left to fail. */
        if (status != PH_CONTINUE)
            ph_note(host, "threw an exception while it was being destroyed");
    }

    template <auto slot, class... Arguments> static constexpr void adapt(ph_status (*&to)(void *, Arguments...))
    {
        if constexpr ((declared.*slot).filled)
            to = call<slot, Arguments...>;
    }

    template <auto slot> static constexpr void adapt(void (*&to)(void *, ph_host *))
    {
        to = destroy;
    }

    static constexpr ph_script script()
    {
        ph_script script{};
        script.size = sizeof script;
        PH_EACH_SLOT_(PH_ADAPT_SLOT_, State)
        script.configure = configure;
        return script;
    }

    static constexpr ph_plugin descriptor(const ph_script *script)
    {
        ph_plugin plugin = declared;
        plugin.size = sizeof plugin;
        plugin.abi_major = PH_ABI_MAJOR;
        plugin.abi_minor = PH_ABI_MINOR;
        for (size_t at = 0; declared.name[at]; at++)
            plugin.name[at] = declared.name[at];
        plugin.script = script;
        plugin.state_size = sizeof(memory);
        plugin.options = declared.options.has_own ? declared.options.own : declared.options.listed;
        plugin.option_size = sizeof(ph_option);
        return plugin;
    }
};

template <auto handler> struct ph_handler_;
template <class State, class... Fields, ph_status (*handler)(State *, const ph_sample *, ph_host *, Fields...)>
struct ph_handler_<handler> {
    static ph_status call(State *self, const ph_sample *sample, ph_host *host, Fields... fields)
    {
        return ph_catch_(host, [&] { return handler(self, sample, host, fields...); });
    }
};

#define PH_CALLBACK_(Subject, function) ph_callback_<function>::call

template <auto callback> struct ph_callback_;
template <class State, class Subject, ph_status (*callback)(State *, const Subject *, ph_host *)>
struct ph_callback_<callback> {
    static ph_status call(void *self, const Subject *subject, ph_host *host)
    {
        return ph_catch_(host, [&] { return callback(static_cast<State *>(self), subject, host); });
    }
};

/* The PH_TYPE_ of a function's one parameter. */
template <class Field> constexpr uint32_t ph_type_of_(void (*)(Field))
{
    if constexpr (std::is_integral_v<Field> && !std::is_same_v<Field, bool>) {
        constexpr uint32_t type = sizeof(Field) == 1   ? PH_TYPE_INT8
                                  : sizeof(Field) == 2 ? PH_TYPE_INT16
                                  : sizeof(Field) == 4 ? PH_TYPE_INT32
                                                       : PH_TYPE_INT64;
        static_assert(sizeof(Field) <= sizeof(int64_t), "a field has 64 bits at most");
        /* Each unsigned type follows its signed one. */
        return type + std::is_unsigned_v<Field>;
    } else {
        constexpr uint32_t type = std::is_same_v<Field, const char *>             ? PH_TYPE_STRING
                                  : std::is_same_v<Field, const ph_trace_array *> ? PH_TYPE_ARRAY
                                  : std::is_same_v<Field, const int64_t *>        ? PH_TYPE_INT64_POINTER
                                  : std::is_same_v<Field, const uint64_t *>       ? PH_TYPE_UINT64_POINTER
                                                                                  : 0;
        static_assert(type != 0, "a handler cannot take a field as this type");
        return type;
    }
}

#endif
