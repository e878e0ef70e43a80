#include "run/recorded_files.h"

#include "stacks/frames.h"
#include "util/os/files_read.h"

void spare_recorded_code(const struct session *session)
{
    const struct modules *modules = &session->machine->modules;
    const char *symfs = session->settings->symbols.symfs;
    for (size_t id = 0; files_read_are_wanted() && id < modules->by_id.count; id++) {
        const struct module *module = modules->by_id.items[id];
        if (module->file[0] != '/' || (module->kind == MODULE_FILE && !module->first_code.end))
            continue;
        files_read_add_path(module->file);
        if (symfs) {
            AUTO_FREE char *moved = must_format("%s%s", symfs, module->file);
            files_read_add_path(moved);
        }
    }
}

void spare_code_and_sources(const struct session *session)
{
    spare_recorded_code(session);
    for (ph_frame_id id = 0; id < frames_count(session->frames); id++) {
        uint32_t count;
        const ph_frame_id *levels = frames_inlines_of(session->frames, id, &count);
        for (uint32_t level = 0; level < count; level++)
            files_read_add_path(frames_source_of(session->frames, levels[level])->file);
    }
}
