/* What is hot: self and total weight by function, module, line, thread or CPU, and who calls whom. */
#include "report.h"

#include <strings.h>

enum { BY_COMM = 1, BY_THREAD = 2, BY_CPU = 4, BY_MODULE = 8, BY_FUNCTION = 16, BY_LINE = 32 };
enum { USUAL_ROWS = 30 };

/* The part of a row's key that a frame gives. */
struct code {
    uint64_t module;
    uint64_t function;
    uint64_t file;
    uint64_t line;
};

struct report {
    unsigned by;
    /* The function of --callers, --callees or --source, or NULL. */
    const char *focus;
    /* Where a row's frame lies from one of the focus: -1 for its caller, 1 for its callee, and 0 without a focus. */
    int neighbour;
    ph_aggregate rows;
    ph_dictionary codes;
    /* By frame. */
    PH_TABLE(uint32_t) code_of_frame;
    PH_TABLE(bool) is_focus;
    /* By code: the last stack that it counted in, plus one. */
    ph_counts counted_in;
};

static ph_status read_groups(struct report *self, ph_host *host)
{
    static const char *const names[] = {"comm", "thread", "cpu", "module", "function", "line"};
    const char *list;
    for (uint32_t use = 0; (list = host->option(host, "by", use)); use++) {
        for (size_t length; *(list += strspn(list, ", ")); list += length) {
            length = strcspn(list, ", ");
            size_t at = 0;
            while (at < sizeof names / sizeof *names &&
                   (strlen(names[at]) != length || strncasecmp(list, names[at], length) != 0))
                at++;
            if (at == sizeof names / sizeof *names)
                return ph_fail_as(host, PH_USAGE_ERROR,
                                  "--by takes function, module, line, comm, thread or cpu, not '%.*s'.", (int)length,
                                  list);
            self->by |= 1U << at;
        }
    }
    self->by |= !self->by || self->by & BY_LINE ? BY_FUNCTION : 0;
    self->by |= (self->by & BY_FUNCTION ? BY_MODULE : 0) | (self->by & BY_THREAD ? BY_COMM : 0);
    return PH_CONTINUE;
}

static uint32_t hidden_unless(const struct report *self, unsigned group)
{
    return self->by & group ? 0 : PH_COLUMN_HIDDEN;
}

static void make_rows(struct report *self, ph_host *host, uint32_t unit)
{
    self->rows = PH_AGGREGATE(host, "rows", PH_COMPUTED("self_share", .unit = PH_UNIT_PERCENT),
                              PH_COMPUTED("total_share", .unit = PH_UNIT_PERCENT), PH_SUM("self", .unit = unit),
                              PH_SUM("total", .unit = unit), PH_BY_INTEGER("cpu", .flags = hidden_unless(self, BY_CPU)),
                              PH_BY_INTEGER("pid", .flags = hidden_unless(self, BY_THREAD)),
                              PH_BY_INTEGER("tid", .flags = hidden_unless(self, BY_THREAD)),
                              PH_BY_TEXT("comm", .flags = hidden_unless(self, BY_COMM)),
                              PH_BY_TEXT("module", .flags = hidden_unless(self, BY_MODULE)),
                              PH_BY_TEXT("file", .flags = hidden_unless(self, BY_LINE)),
                              PH_BY_UNSIGNED("line", .flags = hidden_unless(self, BY_LINE)),
                              PH_BY_TEXT("function", .flags = hidden_unless(self, BY_FUNCTION)));
    ph_aggregate_set_sort(host, self->rows, self->neighbour ? "total,self" : "self,total");
    ph_aggregate_set_top(host, self->rows, USUAL_ROWS);
}

static ph_status configure(struct report *self, ph_host *host)
{
    PH_TRY(read_groups(self, host));
    const char *callers = ph_option_text(host, "callers");
    const char *callees = ph_option_text(host, "callees");
    const char *source = ph_option_text(host, "source");
    if (!!callers + !!callees + !!source > 1)
        return ph_fail_as(host, PH_USAGE_ERROR, "--callers, --callees and --source are three reports. Choose one.");
    self->focus = callers ? callers : callees ? callees : source;
    self->neighbour = !!callees - !!callers;
    ph_profile_group_by(host, (self->by & BY_THREAD ? PH_PROFILE_BY_THREAD : 0) |
                                  (self->by & BY_CPU ? PH_PROFILE_BY_CPU : 0) |
                                  (self->by & BY_LINE || source ? PH_PROFILE_BY_LINE : 0) |
                                  (self->by & BY_FUNCTION || self->focus ? 0 : PH_PROFILE_HIDES_NAMES) |
                                  (self->by & BY_MODULE || self->focus ? 0 : PH_PROFILE_HIDES_CALLERS));
    host->declare_fields(host, self->by & BY_CPU ? PH_FIELD_CPU : 0, 0);
    if (source)
        ph_keep_sources_in_states(host);
    /* For the host to check --sort. The unit is known only in `end`. */
    if (source)
        make_source_rows(host, 0, false);
    else
        make_rows(self, host, 0);
    return PH_CONTINUE;
}

static uint64_t text_if(ph_host *host, bool wanted, const char *text)
{
    return wanted && *text ? ph_text_key(host, text) : PH_NO_VALUE;
}

static void read_frames(struct report *self, ph_host *host, ph_profile profile)
{
    for (uint64_t at = 0; at < profile.summary->frame_count; at++) {
        const ph_profile_frame frame = ph_profile_frame_at(host, profile, at);
        const struct code code = {text_if(host, self->by & BY_MODULE, *frame.module ? frame.module : "[unknown]"),
                                  text_if(host, self->by & BY_FUNCTION, frame.function),
                                  text_if(host, self->by & BY_LINE, frame.file),
                                  self->by & BY_LINE && frame.line ? frame.line : PH_NO_VALUE};
        *PH_APPEND(host, &self->code_of_frame) = ph_dictionary_id(host, &self->codes, &code, sizeof code);
        *PH_APPEND(host, &self->is_focus) = self->focus && is_called(&frame, self->focus);
    }
}

/* A row's total has each stack once, however often it recurs there. With a focus, `self` is the weight of the stacks
 * that end in the call's callee. */
static void add_stack(struct report *self, ph_host *host, const ph_profile_stack *stack, uint64_t index)
{
    const uint64_t comm = text_if(host, self->by & BY_COMM, stack->comm);
    const uint64_t weight = ph_clamp_value(stack->weight);
    const int64_t leaf = stack->frame_count - 1;
    for (int64_t depth = leaf; depth >= 0; depth--) {
        const int64_t focus = depth - self->neighbour;
        if (self->neighbour && (focus < 0 || focus > leaf || !self->is_focus.rows[stack->frames[focus]]))
            continue;
        const uint32_t id = self->code_of_frame.rows[stack->frames[depth]];
        uint64_t *counted_in = PH_ROW(host, &self->counted_in, id);
        if (*counted_in == index + 1)
            continue;
        *counted_in = index + 1;
        const struct code *code = ph_dictionary_key(&self->codes, id);
        PH_ADD(host, self->rows, depth == leaf || focus == leaf ? weight : 0, weight, stack->cpu, stack->pid,
               stack->tid, comm, code->module, code->file, code->line, code->function);
    }
}

static ph_status check_focus(const struct report *self, ph_host *host, ph_profile profile)
{
    const char *similar = NULL;
    bool may_be_unlisted = false;
    for (size_t at = 0; at < self->is_focus.count; at++) {
        if (self->is_focus.rows[at])
            return PH_CONTINUE;
        const ph_profile_frame frame = ph_profile_frame_at(host, profile, at);
        const char *name = frame.function;
        may_be_unlisted |= has_unlisted_names(&frame);
        if (strcasestr(name, self->focus) && (!similar || strlen(name) < strlen(similar)))
            similar = name;
    }
    return ph_fail(
        host, "no sample has a function called '%s'.\n%s%s%s", self->focus,
        similar ? "The nearest is: " : "See those that there are with: perfhost report --top 0", similar ? similar : "",
        may_be_unlisted ? "\nIf it is folded with many others, name their list, which --symbols NAME shows." : "");
}

static ph_status end(struct report *self, ph_host *host)
{
    const ph_profile profile = ph_profile_read(host);
    read_frames(self, host, profile);
    const bool is_interval = host->recording(host)->flags & PH_RECORDING_IN_INTERVALS;
    const ph_status found = self->focus ? check_focus(self, host, profile) : PH_CONTINUE;
    if (found != PH_CONTINUE && is_interval)
        ph_note(host, "an interval has no sample of a function called '%s'.", self->focus);
    else
        PH_TRY(found);
    if (self->focus && !self->neighbour)
        return found == PH_CONTINUE ? report_source(host, profile, self->focus) : PH_CONTINUE;
    make_rows(self, host, profile.summary->unit);
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        add_stack(self, host, &stack, at);
    }
    set_shares(host, self->rows, profile, "self_share", "self");
    set_shares(host, self->rows, profile, "total_share", "total");
    return PH_CONTINUE;
}

PH_PLUGIN(struct report, .name = "report", .summary = "What is hot: functions by self and total weight",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_SAMPLE_PROFILE, .state_version = 1, .configure = configure,
          .end = end,
          .options = PH_OPTIONS(
              PH_TEXT("by", "LIST", "A row for each function, module, line, comm, thread or cpu, or several of them",
                      .default_value = "function", .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("callers", "NAME", "Show what calls this function"),
              PH_TEXT("callees", "NAME", "Show what this function calls"),
              PH_TEXT("source", "NAME", "Show this function's source, with each line's share",
                      .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("source-dir", "DIR", "Look for the source under this folder"),
              PH_FLAG("trust-source", "Show the source even if it seems to have changed since the build")));
