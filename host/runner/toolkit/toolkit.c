#include "toolkit/toolkit.h"

#include "filter/filter.h"
#include "gaps/wording.h"
#include "system/messages.h"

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

void toolkit_note_short_payload(struct toolkit *toolkit, const char *event)
{
    const size_t known = toolkit->gaps.list.count;
    const struct gap gap = {GAP_SHORT_PAYLOAD, toolkit_plugin_name(toolkit), event, toolkit->session->recording->label};
    gaps_add_once(&toolkit->gaps, &gap);
    if (toolkit->gaps.list.count == known)
        return;
    AUTO_FREE char *line = gap_line(&toolkit->gaps, &toolkit->gaps.list.items[known]);
    note("%s", line);
}

struct error *toolkit_check_event_is_kept(const struct toolkit *toolkit, const ph_event *event)
{
    if (filter_keeps_event(toolkit->session->filter, event->id))
        return NULL;
    return error_usage("%s needs the event %s, which --event leaves out.\nAdd it to --event, or run %s by itself.",
                       toolkit_plugin_name(toolkit), event->name, toolkit_plugin_name(toolkit));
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
