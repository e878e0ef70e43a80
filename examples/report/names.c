/* Which frames a name stands for. Identical functions that were folded into one are named by a list, as in "a|b|+3". */
#include "report.h"

bool is_folded(const ph_profile_frame *frame)
{
    return frame->function[ph_folded_name_length(frame->function)];
}

bool has_unlisted_names(const ph_profile_frame *frame)
{
    return is_folded(frame) && strstr(frame->function, "|+");
}

bool is_called(const ph_profile_frame *frame, const char *name)
{
    if (strcmp(frame->function, name) == 0 || strcmp(frame->label, name) == 0)
        return true;
    for (const char *rest = frame->function; *rest; rest += *rest == '|') {
        const size_t length = ph_folded_name_length(rest);
        if (strncmp(rest, name, length) == 0 && !name[length])
            return true;
        rest += length;
    }
    return false;
}
