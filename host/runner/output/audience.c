#include "output/audience.h"

#include <unistd.h>

#include "input/source.h"
#include "util/os/files.h"

/* False when it is no file or folder. */
static bool add_gate(struct audience *audience, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    const struct access gate = access_of_file(path, &status);
    *ARRAY_PUSH(&audience->gates) = gate;
    return true;
}

static void add_folders_above(struct audience *audience, const char *path, const struct destination *destination)
{
    struct stat status;
    AUTO_FREE char *folder = folder_name(path);
    if (strcmp(folder, path) == 0 || (stat(folder, &status) == 0 && destination_is_under(destination, &status)))
        return;
    /* One that this user cannot look at is closed, as far as can be told. */
    if (!add_gate(audience, folder))
        *ARRAY_PUSH(&audience->gates) = (struct access){0};
    add_folders_above(audience, folder, destination);
}

static void add_input(struct audience *audience, const char *input, const struct destination *destination)
{
    AUTO_WORDS word_list files = {0};
    source_list_files(input, &files);
    for (size_t at = 0; at < files.count; at++) {
        AUTO_FREE char *real = realpath(files.items[at], NULL);
        if (real)
            add_folders_above(audience, real, destination);
        audience->has_stream |= !add_gate(audience, files.items[at]);
    }
}

struct audience audience_of(const string_list *inputs, const struct destination *destination)
{
    struct audience audience = {.has_stream = !inputs};
    for (size_t at = 0; inputs && at < inputs->count; at++)
        add_input(&audience, inputs->items[at], destination);
    return audience;
}

void audience_free(struct audience *audience)
{
    for (size_t at = 0; at < audience->gates.count; at++)
        access_free(&audience->gates.items[at]);
    free(audience->gates.items);
}

bool audience_has_user(const struct audience *audience, uid_t user)
{
    return !user_is_stranger(user) || audience_rights(audience, &(struct access_entry){ACL_USER, .id = user}, 0) & R_OK;
}

unsigned audience_rights(const struct audience *audience, const struct access_entry *entry, gid_t group)
{
    unsigned rights = audience->has_stream ? 0 : R_OK | W_OK;
    for (size_t at = 0; rights && at < audience->gates.count; at++) {
        const struct access *gate = &audience->gates.items[at];
        const unsigned there = access_rights_of_entry(gate, entry, group);
        rights &= !gate->is_folder ? there : there & X_OK ? rights : 0;
    }
    return rights;
}
