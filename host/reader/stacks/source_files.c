#include "stacks/source_files.h"

#include <unistd.h>

#include "stacks/frames_private.h"

static struct source_version version_at(struct frames *frames, const struct frame *frame)
{
    const struct module *module = module_of(frames, frame);
    struct binary *binary = module->kind == MODULE_NONE ? NULL : symbolizer_binary(frames->symbolizer, module);
    uint64_t link_address;
    if (binary && symbolizer_link_address(frames->symbolizer, module, lookup_address(frame), &link_address))
        return source_version_in(binary, link_address, frame->source->file);
    return (struct source_version){.latest = INT64_MAX};
}

void frames_list_source_files(struct frames *frames, source_file_list *files)
{
    /* Copying a program renews its time, and JIT code has none. But the code was compiled before it was recorded. */
    const char *path = frames->machine->recording->view.path;
    struct stat recording = {0};
    const bool is_live = frames->machine->recording->view.flags & PH_RECORDING_LIVE;
    AUTO_FREE char *inner = must_format("%s/data", path);
    if (!is_live && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &recording) != 0
                                            : stat(inner, &recording) != 0 && stat(path, &recording) != 0))
        recording.st_mode = 0;
    struct number_map seen = {0};
    for (size_t id = 0; id < frames->by_id.count; id++) {
        const struct frame *frame = frames->by_id.items[id];
        if (!frame->source || !*frame->source->file)
            continue;
        const uint64_t key = hash_pair((uintptr_t)frame->source->file, frame->view.module);
        if (number_map_get(&seen, key) != NO_ID)
            continue;
        number_map_set(&seen, key, 0);
        struct source_file file = {module_of(frames, frame)->view.path, frame->source->file, version_at(frames, frame)};
        source_version_precede(&file.version, &recording);
        *ARRAY_PUSH(files) = file;
    }
    number_map_free(&seen);
}
