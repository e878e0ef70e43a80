#include "load/search_path.h"

#include <unistd.h>

#include "load/compile.h"
#include "load/cookbook.h"
#include "util/os/files.h"

char **plugin_folders(void)
{
    ARRAY(char *) folders = {0};
    const char *list = getenv("PERFHOST_PLUGIN_PATH");
    for (size_t length; list && *list; list += length + (list[length] == ':')) {
        length = strcspn(list, ":");
        if (length)
            *ARRAY_PUSH(&folders) = must_format("%.*s", (int)length, list);
    }
    *ARRAY_PUSH(&folders) = installed_path(PERFHOST_PLUGIN_DIR);
    *ARRAY_PUSH(&folders) = NULL;
    return folders.items;
}

/* Cargo calls its library libNAME.so, with '_' for '-'. */
static char *find_in_folder(const char *folder, const char *name)
{
    AUTO_FREE char *crate = crate_name_from(name);
    AUTO_FREE char *plain = must_format("%s/%s.so", folder, name);
    AUTO_FREE char *library = must_format("%s/lib%s.so", folder, crate);
    return access(plain, F_OK) == 0 ? must_copy(plain) : access(library, F_OK) == 0 ? must_copy(library) : NULL;
}

struct error *find_plugin(const char *name, char **path, bool *bundled)
{
    AUTO_FREE char **folders = plugin_folders();
    for (char **folder = folders; *folder; folder++) {
        if (!*path && (*path = find_in_folder(*folder, name)))
            *bundled = !folder[1];
        free(*folder);
    }
    if (!*path && (*path = cookbook_path(name, NULL)))
        *bundled = true;
    if (*path)
        return NULL;
    return error_failed(
        "there is no plugin called %s.\n`perfhost list` shows those there are. Name a file by its path, or "
        "add its folder to PERFHOST_PLUGIN_PATH.",
        name);
}
