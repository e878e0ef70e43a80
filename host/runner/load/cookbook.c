#include "load/cookbook.h"

#include <unistd.h>

#include "util/os/files.h"
#include "util/os/folders.h"

void cookbook_names(word_list *names)
{
    AUTO_FREE char *folder = installed_path(COOKBOOK_FOLDER);
    AUTO_WORDS word_list files = {0};
    list_folder(folder, &files);
    for (size_t at = 0; at < files.count; at++) {
        char *name = files.items[at];
        if (!ends_with(name, ".c") && !ends_with(name, ".rs"))
            continue;
        *strrchr(name, '.') = '\0';
        if (!words_have(names, name))
            words_add(names, "%s", name);
    }
}

char *cookbook_path(const char *name, const char *extension)
{
    if (!extension)
        return cookbook_path(name, ".c") ?: cookbook_path(name, ".rs");
    AUTO_FREE char *folder = installed_path(COOKBOOK_FOLDER);
    AUTO_FREE char *path = must_format("%s/%s%s", folder, name, extension);
    return !strchr(name, '/') && access(path, F_OK) == 0 ? must_copy(path) : NULL;
}

char *cookbook_summary(const char *path)
{
    AUTO_FREE char *text = read_text_file(path);
    const char *start = text ? text + strspn(text, "/*! ") : "";
    const char *end = start;
    while (*end && *end != '\n' && !starts_with(end, ". ") && !starts_with(end, ".\n") && !starts_with(end, " */"))
        end++;
    return must_format("%.*s", (int)(end - start), start);
}
