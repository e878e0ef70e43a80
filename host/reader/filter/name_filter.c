#include "filter/name_filter.h"

/* Every name of a thing is tried, also after one has matched, so that none is reported as matching nothing. */
struct trial {
    struct wanted_names *wanted;
    enum name_kind kind;
    bool has_matched;
};

static struct trial start_trial(const struct name_filter *filter, enum name_kind kind)
{
    return (struct trial){filter->session->settings->wanted_names, kind};
}

static void try_name(void *context, const char *name)
{
    struct trial *trial = context;
    trial->has_matched |= wanted_names_match(trial->wanted, trial->kind, name);
}

static bool has_list(const struct name_filter *filter, enum name_kind kind)
{
    return wanted_names_has_list(filter->session->settings->wanted_names, kind);
}

bool name_filter_keeps_comm(struct name_filter *filter, ph_comm_id comm)
{
    const struct session *session = filter->session;
    return !has_list(filter, WANTED_COMMS) || RECALL(&filter->by_id[WANTED_COMMS], comm,
                                                     wanted_names_match(session->settings->wanted_names, WANTED_COMMS,
                                                                        session->machine->comms.by_id.items[comm]));
}

static const struct module *module_with(const struct name_filter *filter, ph_module_id id)
{
    return filter->session->machine->modules.by_id.items[id];
}

static bool judge_module(const struct name_filter *filter, const struct module *module)
{
    struct trial trial = start_trial(filter, WANTED_MODULES);
    if (module->kind == MODULE_NONE)
        return false;
    try_name(&trial, module->view.name);
    try_name(&trial, module->view.path);
    try_name(&trial, module->file);
    if (module->kind == MODULE_PERF_MAP) {
        AUTO_FREE char *alias = must_format("[JIT] tid %d", module->pid);
        try_name(&trial, alias);
    }
    return trial.has_matched;
}

static bool keeps_module(struct name_filter *filter, ph_module_id id)
{
    return RECALL(&filter->by_id[WANTED_MODULES], id, judge_module(filter, module_with(filter, id)));
}

static bool judge_symbol(const struct name_filter *filter, enum name_kind kind, ph_symbol_id id)
{
    const ph_symbol *symbol = frames_get_symbol(filter->session->frames, id);
    struct trial trial = start_trial(filter, kind);
    try_name(&trial, symbol->name);
    try_name(&trial, symbol->linkage_name);
    struct symbol_match match;
    if (id != PH_UNKNOWN && !(symbol->flags & PH_SYMBOL_INLINED) &&
        symbolizer_find(filter->session->symbolizer, module_with(filter, symbol->module), symbol->start, &match) &&
        strcmp(match.linkage_name, symbol->linkage_name) == 0)
        symbol_match_each_name(&match, try_name, &trial);
    return trial.has_matched;
}

static bool judge_frame(struct name_filter *filter, enum name_kind kind, ph_frame_id frame)
{
    struct frames *frames = filter->session->frames;
    const ph_symbol_id symbol = frames_symbol_of(frames, frame);
    const struct module *module = module_with(filter, frames_get(frames, frame)->module);
    struct trial trial = start_trial(filter, kind);
    trial.has_matched = RECALL(&filter->by_symbol[kind], symbol, judge_symbol(filter, kind, symbol));
    if (symbol == PH_UNKNOWN && module->kind != MODULE_NONE) {
        /* What a flame graph shows for code without a name. */
        AUTO_FREE char *label = must_format(module->view.name[0] == '[' ? "%s" : "[%s]", module->view.name);
        try_name(&trial, label);
    }
    return trial.has_matched;
}

/* The frame, or a function that is inlined there. */
static bool keeps_frame(struct name_filter *filter, enum name_kind kind, ph_frame_id frame)
{
    if (is_judged(&filter->by_id[kind], frame))
        return filter->by_id[kind].items[frame] == KEPT;
    uint32_t count = 1;
    const ph_frame_id *levels =
        filter->session->settings->inlines ? frames_inlines_of(filter->session->frames, frame, &count) : &frame;
    bool is_kept = false;
    for (uint32_t level = 0; level < count; level++)
        is_kept |= judge_frame(filter, kind, levels[level]);
    return remember(&filter->by_id[kind], frame, is_kept);
}

static bool judge_stack(struct name_filter *filter, ph_stack_id stack)
{
    uint32_t count;
    const ph_frame_id *frames = stacks_frames_briefly(filter->session->stacks, stack, PH_VIEW_NO_INLINES, &count);
    bool is_kept = false;
    for (uint32_t at = 0; at < count; at++)
        is_kept |= keeps_frame(filter, WANTED_IN_STACK, frames[at]);
    return is_kept;
}

static bool keeps_address(struct name_filter *filter, const ph_sample *sample)
{
    struct session *session = filter->session;
    const struct thread *thread = session->machine->threads.items[sample->thread];
    const ph_frame_id frame = frames_resolve(session->frames, thread, sample->mode, sample->ip, 0);
    if (has_list(filter, WANTED_MODULES) && !keeps_module(filter, frames_get(session->frames, frame)->module))
        return false;
    if (!has_list(filter, WANTED_SYMBOLS))
        return true;
    const bool has_address = wanted_names_match_address(session->settings->wanted_names, sample->ip);
    return keeps_frame(filter, WANTED_SYMBOLS, frame) || has_address;
}

bool name_filter_keeps_code(struct name_filter *filter, const ph_sample *sample)
{
    if ((has_list(filter, WANTED_MODULES) || has_list(filter, WANTED_SYMBOLS)) && !keeps_address(filter, sample))
        return false;
    if (!has_list(filter, WANTED_IN_STACK))
        return true;
    const ph_stack_id stack = stacks_find(filter->session->stacks, sample, UNMAPPED_AS_ZERO);
    return RECALL(&filter->by_stack, stack, judge_stack(filter, stack));
}

void name_filter_match_the_rest(struct name_filter *filter)
{
    const struct machine *machine = filter->session->machine;
    for (ph_comm_id comm = 0; comm < machine->comms.by_id.count; comm++)
        name_filter_keeps_comm(filter, comm);
    for (ph_module_id id = 0; has_list(filter, WANTED_MODULES) && id < machine->modules.by_id.count; id++)
        keeps_module(filter, id);
}

void name_filter_forget_verdicts(struct name_filter *filter)
{
    for (size_t kind = 0; kind < NAME_KINDS; kind++)
        filter->by_id[kind].count = filter->by_symbol[kind].count = 0;
    filter->by_stack.count = 0;
}

void name_filter_free(struct name_filter *filter)
{
    for (size_t kind = 0; kind < NAME_KINDS; kind++) {
        free(filter->by_id[kind].items);
        free(filter->by_symbol[kind].items);
    }
    free(filter->by_stack.items);
}
