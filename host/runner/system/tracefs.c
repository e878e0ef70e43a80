#include "system/tracefs.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "util/os/files.h"

const char *tracefs_folder(void)
{
    const bool is_usual = access("/sys/kernel/tracing/events", F_OK) == 0 || errno == EACCES;
    return is_usual ? "/sys/kernel/tracing" : "/sys/kernel/debug/tracing";
}

/* From the folder of events on. The caller frees it. */
static char *path_of(const char *event, const char *file)
{
    const int system_length = (int)strcspn(event, ":");
    return must_format("/events/%.*s/%s/%s", system_length, event, event + system_length + !!event[system_length],
                       file);
}

static bool add_matches(const char *pattern, const char *suffix, word_list *names)
{
    const char *folder = tracefs_folder();
    AUTO_FREE char *below = path_of(pattern, "id");
    AUTO_FREE char *paths = must_format("%s%s", folder, below);
    glob_t found = {0};
    const bool any = !strchr(pattern, '/') && glob(paths, 0, NULL, &found) == 0;
    for (size_t at = 0; any && at < found.gl_pathc; at++) {
        char *name = found.gl_pathv[at] + strlen(folder) + strlen("/events/");
        *strrchr(name, '/') = '\0';
        *strchrnul(name, '/') = ':';
        words_add(names, "%s%s", name, suffix);
    }
    globfree(&found);
    return any;
}

bool tracefs_expand(const char *pattern, const char *suffix, word_list *names)
{
    AUTO_FREE char *in_lower_case = must_copy(pattern);
    for (char *letter = in_lower_case; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return add_matches(pattern, suffix, names) || add_matches(in_lower_case, suffix, names);
}

char *tracefs_format(const char *event)
{
    AUTO_FREE char *path = path_of(event, "format");
    return read_under(tracefs_folder(), path, NULL);
}
