#include "toolkit/toolkit.h"

void toolkit_fail(struct toolkit *toolkit, struct error *error)
{
    if (*toolkit->fault)
        error_free(error);
    else
        *toolkit->fault = error;
}

void toolkit_misuse(struct toolkit *toolkit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *deed = must_vformat(format, arguments);
    va_end(arguments);
    toolkit_fail(toolkit, error_failed("%s %s.\nThis is a bug in the plugin.", toolkit_plugin_name(toolkit), deed));
}

const char *toolkit_option(const struct toolkit *toolkit, const ph_option *option)
{
    const ph_option *declared = find_option(toolkit->choice->plugin->options.items, option->name);
    if (!declared || declared->help != option->help)
        return NULL;
    const char *last = NULL;
    const char *value;
    for (uint32_t use = 0; (value = option_value(toolkit->choice, declared, use)); use++)
        last = value;
    return last;
}
