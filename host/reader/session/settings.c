#include "session/settings.h"

#include <errno.h>
#include <sys/stat.h>

#include "util/memory.h"

struct error *read_settings_check_paths(const struct read_settings *settings)
{
    const struct symbol_options *options = &settings->symbols;
    const char *const given[][2] = {{"symfs", options->symfs},
                                    {"kallsyms", options->kallsyms},
                                    {"vmlinux", options->vmlinux},
                                    {"jit-dir", options->jit_folder}};
    for (size_t at = 0; at < LENGTH_OF(given); at++) {
        struct stat status;
        if (given[at][1] && *given[at][1] && stat(given[at][1], &status) != 0)
            return error_failed("cannot use --%s %s: %s.\nCheck the path.", given[at][0], given[at][1],
                                strerror(errno));
    }
    return NULL;
}
