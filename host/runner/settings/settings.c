#include "settings/settings.h"

const ph_option *find_option(const ph_option *options, const char *name)
{
    for (; options->name; options++)
        if (strcmp(options->name, name) == 0)
            return options;
    return NULL;
}

const char *option_value(const struct plugin_choice *choice, const ph_option *option, uint32_t index)
{
    uint32_t seen = 0;
    for (size_t at = 0; at < choice->uses.count; at++)
        if (choice->uses.items[at].option == option && seen++ == index)
            return choice->uses.items[at].value;
    return seen == 0 && index == 0 ? option->default_value : NULL;
}
