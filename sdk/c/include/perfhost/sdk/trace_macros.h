/* How PH_HANDLER takes a list of parameters apart. Nothing here is for plugins to use. */
#ifndef PERFHOST_SDK_TRACE_MACROS_H
#define PERFHOST_SDK_TRACE_MACROS_H

#include <perfhost/abi.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations. */

/* The compiler finds the type of a declaration as that of a function's parameter. */
#ifdef __cplusplus
#define PH_TYPE_OF_(declaration) ph_type_of_((void (*)(declaration))0)
#define PH_CHECK_HANDLER_(...)                                                                        \
    static_assert(std::is_same_v<void(__VA_ARGS__), void(const ph_sample *, ph_host *)>, PH_HANDLER_RULE_)
#define PH_HANDLER_ADDRESS_(function) (void (*)(void))ph_handler_<function>::call
#else
#define PH_CHECK_HANDLER_(...)                                                                                  \
    _Static_assert(_Generic((void (*)(__VA_ARGS__))0, void (*)(const ph_sample *, ph_host *): 1, default: 0),   \
                   PH_HANDLER_RULE_)
#define PH_HANDLER_ADDRESS_(function) (void (*)(void))function
#define PH_TYPE_OF_(declaration)                                                      \
    _Generic((void (*)(declaration))0,                                                \
        void (*)(signed char): PH_TYPE_INT8,                                          \
        void (*)(unsigned char): PH_TYPE_UINT8,                                       \
        void (*)(char): (char)-1 == -1 ? PH_TYPE_INT8 : PH_TYPE_UINT8,                \
        void (*)(short): PH_TYPE_INT16,                                               \
        void (*)(unsigned short): PH_TYPE_UINT16,                                     \
        void (*)(int): PH_TYPE_INT32,                                                 \
        void (*)(unsigned): PH_TYPE_UINT32,                                           \
        void (*)(long): sizeof(long) == 8 ? PH_TYPE_INT64 : PH_TYPE_INT32,            \
        void (*)(unsigned long): sizeof(long) == 8 ? PH_TYPE_UINT64 : PH_TYPE_UINT32, \
        void (*)(long long): PH_TYPE_INT64,                                           \
        void (*)(unsigned long long): PH_TYPE_UINT64,                                 \
        void (*)(const char *): PH_TYPE_STRING,                                       \
        void (*)(const ph_trace_array *): PH_TYPE_ARRAY,                              \
        void (*)(const int64_t *): PH_TYPE_INT64_POINTER,                             \
        void (*)(const uint64_t *): PH_TYPE_UINT64_POINTER)
#endif
#define PH_HANDLER_RULE_ "a handler's parameters start with the state, the sample and the host"

#define PH_DECLARE_(declaration, name, flags) , declaration
#define PH_DESCRIBE_(declaration, name, flags) {name, PH_TYPE_OF_(declaration), flags},

/* A field is a declaration, or (declaration, name, flags). PH_APPLY_ hands `m` those three either way: PH_PROBE_
 * expands only before parentheses, and then moves another macro into second place. */
#define PH_FIRST_(first, ...) first
#define PH_SECOND_(first, second, ...) second
#define PH_CHOOSE_(...) PH_SECOND_(__VA_ARGS__)
#define PH_PROBE_(declaration, name, flags) , PH_APPLY_TO_THREE_
#define PH_APPLY_TO_THREE_(m, three) m three
#define PH_APPLY_TO_ONE_(m, declaration) m(declaration, #declaration, 0)
#define PH_APPLY_(m, field) PH_CHOOSE_(PH_PROBE_ field, PH_APPLY_TO_ONE_, )(m, field)

/* Applies `m` to each argument after the first. */
#define PH_EACH_FIELD_(m, ...) PH_EACH_OF_(__VA_ARGS__, \
    32_, 31_, 30_, 29_, 28_, 27_, 26_, 25_, 24_, 23_, 22_, 21_, 20_, 19_, 18_, 17_, \
    16_, 15_, 14_, 13_, 12_, 11_, 10_, 9_, 8_, 7_, 6_, 5_, 4_, 3_, 2_, 1_, 0_, )(m, __VA_ARGS__)
#define PH_EACH_OF_(host, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, \
    _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, count, ...) PH_EACH_##count
#define PH_EACH_0_(m, host)
#define PH_EACH_1_(m, host, field) PH_APPLY_(m, field)
#define PH_EACH_2_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_1_(m, host, __VA_ARGS__)
#define PH_EACH_3_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_2_(m, host, __VA_ARGS__)
#define PH_EACH_4_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_3_(m, host, __VA_ARGS__)
#define PH_EACH_5_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_4_(m, host, __VA_ARGS__)
#define PH_EACH_6_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_5_(m, host, __VA_ARGS__)
#define PH_EACH_7_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_6_(m, host, __VA_ARGS__)
#define PH_EACH_8_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_7_(m, host, __VA_ARGS__)
#define PH_EACH_9_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_8_(m, host, __VA_ARGS__)
#define PH_EACH_10_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_9_(m, host, __VA_ARGS__)
#define PH_EACH_11_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_10_(m, host, __VA_ARGS__)
#define PH_EACH_12_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_11_(m, host, __VA_ARGS__)
#define PH_EACH_13_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_12_(m, host, __VA_ARGS__)
#define PH_EACH_14_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_13_(m, host, __VA_ARGS__)
#define PH_EACH_15_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_14_(m, host, __VA_ARGS__)
#define PH_EACH_16_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_15_(m, host, __VA_ARGS__)
#define PH_EACH_17_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_16_(m, host, __VA_ARGS__)
#define PH_EACH_18_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_17_(m, host, __VA_ARGS__)
#define PH_EACH_19_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_18_(m, host, __VA_ARGS__)
#define PH_EACH_20_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_19_(m, host, __VA_ARGS__)
#define PH_EACH_21_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_20_(m, host, __VA_ARGS__)
#define PH_EACH_22_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_21_(m, host, __VA_ARGS__)
#define PH_EACH_23_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_22_(m, host, __VA_ARGS__)
#define PH_EACH_24_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_23_(m, host, __VA_ARGS__)
#define PH_EACH_25_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_24_(m, host, __VA_ARGS__)
#define PH_EACH_26_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_25_(m, host, __VA_ARGS__)
#define PH_EACH_27_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_26_(m, host, __VA_ARGS__)
#define PH_EACH_28_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_27_(m, host, __VA_ARGS__)
#define PH_EACH_29_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_28_(m, host, __VA_ARGS__)
#define PH_EACH_30_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_29_(m, host, __VA_ARGS__)
#define PH_EACH_31_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_30_(m, host, __VA_ARGS__)
#define PH_EACH_32_(m, host, field, ...) PH_APPLY_(m, field) PH_EACH_31_(m, host, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
