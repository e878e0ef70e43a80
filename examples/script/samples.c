/* The text of a sample: its fields, in perf's order. */
#include "columns.h"
#include "script.h"

#define RARE_BEFORE_IP (FIELD_SYNTH | FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_RETIRE_LAT)
#define BRANCH_STACK_FIELDS (FIELD_BRSTACK | FIELD_BRSTACKSYM | FIELD_BRSTACKOFF)
#define RARE_AFTER_IP                                                                                              \
    (FIELD_IREGS | FIELD_UREGS | BRANCH_STACK_FIELDS | FIELD_BPF_OUTPUT | FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE | \
     FIELD_CODE_PAGE_SIZE)
/* "Not available" for the operation, the level, snooping, locking and the TLB. */
#define NO_DATA_SOURCE 0x5080021ULL

enum {
    PERIOD_WIDTH = 10,
    HARDWARE_BRANCHES = 4,
    SOFTWARE_PAGE_FAULTS = 2,
    SOFTWARE_MINOR_FAULTS = 5,
    SOFTWARE_MAJOR_FAULTS = 6,
    SOFTWARE_BPF_OUTPUT = 10,
};

static bool is_page_fault(const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_SOFTWARE &&
           (event->config == SOFTWARE_PAGE_FAULTS || event->config == SOFTWARE_MINOR_FAULTS ||
            event->config == SOFTWARE_MAJOR_FAULTS);
}

ph_status adopt_new_events(struct script *self, ph_host *host)
{
    while (self->styles.count < host->event_count(host)) {
        const ph_event *event = host->event(host, (ph_event_id)self->styles.count);
        if (event_is_announced(event, host))
            PH_TRY(fields_fit_announced(&self->fields, event, host));
        /* perf tests the number of the branch event as if it were a bit. */
        const bool is_branch =
            event->type == PH_EVENT_TYPE_HARDWARE && event->config & HARDWARE_BRANCHES && event->period == 1;
        *PH_APPEND(host, &self->styles) = (struct event_style){
            .event = event,
            .selection = &self->fields.by_kind[kind_of(event)],
            .has_call_graph = self->fields.call_graphs && event->fields & PH_FIELD_CALLCHAIN,
            .is_branch = is_branch,
            .addr_has_symbol = is_branch || is_page_fault(event),
        };
    }
    return PH_CONTINUE;
}

static bool gate_lets_through(struct gate *gate, const ph_event *event)
{
    if (event != (gate->closed ? gate->opener : gate->closer))
        return !gate->closed;
    /* With nothing to open it again, perf goes on printing, and hides only this sample. */
    gate->closed = !gate->closed && gate->opener;
    if (!gate->opener)
        gate->closer = NULL;
    return gate->shows_them;
}

/* A pipe can rename an event after it announced it, so names are measured when they are first printed. */
static void measure_event_names(struct script *self, struct event_style *style, ph_host *host)
{
    style->name_length = strlen(style->event->name);
    if (self->event_width)
        return;
    for (ph_event_id id = 0; id < host->event_count(host); id++) {
        const size_t length = strlen(ph_event_name(host, id));
        self->event_width = length > self->event_width ? length : self->event_width;
    }
}

static void print_event_name(struct script *self, struct event_style *style, ph_host *host)
{
    if (style->name != style->event->name) {
        style->name = style->event->name;
        measure_event_names(self, style, host);
    }
    if (style->name_length < self->event_width)
        print_spaces(host, self->event_width - style->name_length);
    ph_write(host, style->name, style->name_length);
    ph_write(host, ": ", 2);
}

static void print_start(struct script *self, struct event_style *style, const ph_sample *sample, ph_host *host)
{
    const field_set fields = style->selection->fields;
    const struct lead lead = {
        .comm = comm_text(&self->leads, sample->comm, host),
        .flush_left = fields & FIELD_IP && style->has_call_graph,
        .pid = sample->pid,
        .tid = sample->tid,
        .cpu = sample->cpu,
        .misc = style->event->flags & PH_EVENT_SYNTHESIZED ? 0 : sample->misc,
        .time = style->event->flags & PH_EVENT_SYNTHESIZED ? sample->time : printed_time(sample),
    };
    print_lead(&self->leads, fields, &lead, host);
    if (fields & FIELD_PERIOD)
        ph_commit(host, PUT_LITERAL(put_unsigned(ph_room(host, COLUMN_ROOM), sample->period, PERIOD_WIDTH), " "));
    if (fields & FIELD_EVENT)
        print_event_name(self, style, host);
    if (self->fields.branch_flags)
        print_branch_flags(self->dialect, sample->branch_flags, host);
}

static void print_addr(struct script *self, const struct event_style *style, const ph_sample *sample, ph_host *host)
{
    const field_set fields = style->selection->fields & (FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF);
    print_wide_hex(host, sample->addr);
    if (style->addr_has_symbol && fields)
        print_address_place(&self->places, FORM_AFTER_ADDRESS, fields, sample, sample->addr, host);
}

static void print_ip(struct script *self, const struct event_style *style, field_set fields, const ph_sample *sample,
                     ph_host *host)
{
    if (style->has_call_graph) {
        ph_print_char(host, '\n');
        if (self->dialect->run_time_frames && fields & FIELD_IP)
            print_stack_at_run_time(&self->places, fields, sample, host);
        else
            print_stack(&self->places, fields, host->sample_stack(host, sample), host);
        return;
    }
    ph_print_char(host, ' ');
    if (fields & FIELD_IP)
        print_wide_hex(host, sample->ip);
    if (fields & ~FIELD_IP)
        print_place(&self->places, FORM_AFTER_ADDRESS, fields, ip_frame(sample, host), host);
}

static void print_branch(struct script *self, const struct event_style *style, const ph_sample *sample, ph_host *host)
{
    const struct selection *selection = style->selection;
    const bool has_source = selection->fields & FIELD_IP;
    const field_set at_end = has_source && !style->has_call_graph ? selection->ip_fields & FIELD_SRCLINE : 0;
    if (has_source)
        print_ip(self, style, selection->ip_fields & ~at_end, sample, host);
    if (selection->fields & FIELD_ADDR || (style->event->fields & PH_FIELD_ADDR && !selection->chosen_by_user)) {
        ph_print(host, " => ");
        print_addr(self, style, sample, host);
    }
    if (at_end)
        print_place(&self->places, FORM_AFTER_ADDRESS, at_end, ip_frame(sample, host), host);
}

static void print_before_ip(struct script *self, const struct event_style *style, const ph_sample *sample,
                            ph_host *host)
{
    const field_set fields = style->selection->fields;
    if (fields & FIELD_SYNTH && style->event->type == EVENT_TYPE_SYNTH)
        print_synthesized(style->event, sample, host);
    if (fields & FIELD_ADDR)
        print_addr(self, style, sample, host);
    if (fields & FIELD_DATA_SRC) {
        const bool is_known = sample->fields & PH_FIELD_DATA_SRC || style->event->flags & PH_EVENT_SYNTHESIZED;
        print_data_source(&self->data_sources, self->dialect, is_known ? sample->data_src : NO_DATA_SOURCE, host);
    }
    if (fields & FIELD_WEIGHT)
        print_wide_unsigned(host, sample->weight);
    if (fields & FIELD_INS_LAT)
        print_wide_unsigned(host, sample->weight2);
    if (fields & FIELD_RETIRE_LAT)
        print_wide_unsigned(host, sample->weight3);
}

static void print_after_ip(struct script *self, const struct event_style *style, const ph_sample *sample, ph_host *host)
{
    const field_set fields = style->selection->fields;
    if (fields & FIELD_IREGS)
        print_registers(self->register_labels, &sample->interrupt_registers, host);
    if (fields & FIELD_UREGS)
        print_registers(self->register_labels, &sample->user_registers, host);
    if (fields & BRANCH_STACK_FIELDS)
        print_branch_stack(self, style, sample, host);
    if (fields & FIELD_BPF_OUTPUT && style->event->type == PH_EVENT_TYPE_SOFTWARE &&
        style->event->config == SOFTWARE_BPF_OUTPUT)
        print_bpf_output(sample, host);
    if (fields & FIELD_PHYS_ADDR)
        print_wide_hex(host, sample->phys_addr);
    if (fields & FIELD_DATA_PAGE_SIZE)
        print_page_size(sample->data_page_size, host);
    if (fields & FIELD_CODE_PAGE_SIZE)
        print_page_size(sample->code_page_size, host);
}

static void print_details(struct script *self, const struct event_style *style, const ph_sample *sample, ph_host *host)
{
    const field_set fields = style->selection->fields;
    if (fields & FIELD_TRACE && sample->raw) {
        uint32_t length;
        const char *text = host->trace->format(host, sample, &length);
        ph_write(host, text, length);
    }
    if (fields & RARE_BEFORE_IP)
        print_before_ip(self, style, sample, host);
    if (fields & FIELD_IP)
        print_ip(self, style, style->selection->ip_fields, sample, host);
    if (fields & RARE_AFTER_IP)
        print_after_ip(self, style, sample, host);
}

ph_status on_sample(struct script *self, const ph_sample *sample, ph_host *host)
{
    if (sample->event >= self->styles.count)
        PH_TRY(adopt_new_events(self, host));
    struct event_style *style = &self->styles.rows[sample->event];
    if (!gate_lets_through(&self->gate, style->event) || !style->selection->fields)
        return PH_CONTINUE;
    print_start(self, style, sample, host);
    if (style->is_branch)
        print_branch(self, style, sample, host);
    else
        print_details(self, style, sample, host);
    ph_print_char(host, '\n');
    return PH_CONTINUE;
}
