#include "scaffold/skeleton.h"

#include <stdio.h>

#include "order/order.h"
#include "plugin/binding.h"
#include "scaffold/skeleton_plan.h"
#include "trace/tracing.h"

static const struct planned_field *fields_end(const struct planned_handler *handler)
{
    return handler->fields + handler->field_count;
}

static const char c_start[] =
    "/* A perfhost plugin with a handler for each tracepoint of a recording. A handler's parameters are fields, found "
    "by\n"
    " * name: delete those that you do not need. */\n"
    "#include <perfhost/plugin.h>\n"
    "\n"
    "/* All that the plugin remembers. It starts as zero. */\n"
    "struct state {\n"
    "    uint64_t samples;\n"
    "};\n"
    "\n"
    "static void print_origin(struct state *self, const ph_sample *sample, ph_host *host)\n"
    "{\n"
    "    self->samples++;\n"
    "    ph_print_escaped(host, PH_AS_LINE, host->comm_name(host, sample->comm));\n"
    "    ph_printf(host, \" %d [%d] %\" PRIu64 \" \", sample->tid, sample->cpu, sample->time);\n"
    "    ph_print_escaped(host, PH_AS_LINE, ph_event_name(host, sample->event));\n"
    "}\n";

static const char c_without_tracepoints[] =
    "\n"
    "/* The recording has no tracepoints. */\n"
    "static ph_status on_sample(struct state *self, const ph_sample *sample, ph_host *host)\n"
    "{\n"
    "    print_origin(self, sample, host);\n"
    "    ph_print_char(host, '\\n');\n"
    "    return PH_CONTINUE;\n"
    "}\n";

static void write_c_parameter(FILE *out, const struct planned_field *field)
{
    const char *type = trace_type_name(field->type);
    const bool renamed = strcmp(field->name, field->parameter) != 0;
    fputs(",\n           ", out);
    if (renamed)
        fprintf(out, "PH_NAMED(\"%s\", ", field->name);
    fprintf(out, "%s%s%s%s", type, ends_with(type, "*") ? "" : " ", field->parameter, renamed ? ")" : "");
}

static const char *c_printer(uint32_t type)
{
    if (type == PH_TYPE_STRING)
        return "ph_print_escaped(host, PH_AS_LINE, ";
    if (type == PH_TYPE_ARRAY)
        return "ph_print_array(host, ";
    return integer_type_is_signed(type) ? "ph_print_signed(host, " : "ph_print_unsigned(host, ";
}

static void write_c_handler(FILE *out, const struct planned_handler *handler)
{
    fprintf(out, "\nPH_HANDLER(%s, struct state *self, const ph_sample *sample, ph_host *host", handler->function);
    for (const struct planned_field *field = handler->fields; field < fields_end(handler); field++)
        write_c_parameter(out, field);
    fprintf(out, ")\n{\n%s", handler->starts_line ? "    print_origin(self, sample, host);\n" : "");
    for (const struct planned_field *field = handler->fields; field < fields_end(handler); field++)
        fprintf(out, "    ph_print(host, \" %s=\");\n    %s%s);\n", field->name, c_printer(field->type),
                field->parameter);
    fprintf(out, "%s    return PH_CONTINUE;\n}\n", handler->ends_line ? "    ph_print_char(host, '\\n');\n" : "");
}

static void write_c(FILE *out, const struct skeleton_plan *plan, const char *name)
{
    fputs(c_start, out);
    for (size_t at = 0; at < plan->handlers.count; at++)
        write_c_handler(out, &plan->handlers.items[at]);
    if (plan->handlers.count) {
        fputs("\nstatic ph_status configure(struct state *self, ph_host *host)\n{\n", out);
        for (size_t at = 0; at < plan->handlers.count; at++)
            fprintf(out, "    PH_TRY(PH_ADD_HANDLER(host, \"%s\", %s));\n", plan->handlers.items[at].event,
                    plan->handlers.items[at].function);
        fputs("    return PH_CONTINUE;\n}\n", out);
    } else {
        fputs(c_without_tracepoints, out);
    }
    fprintf(out, "\nPH_PLUGIN(struct state, .name = \"%s\", .summary = \"A line for each sample\", %s);\n", name,
            plan->handlers.count ? ".configure = configure" : ".sample = on_sample");
}

static const char rust_state[] = "\n"
                                 "/// All that the plugin remembers.\n"
                                 "#[derive(Default)]\n"
                                 "struct State {\n"
                                 "    samples: u64,\n"
                                 "}\n"
                                 "\n"
                                 "impl State {\n"
                                 "    fn print_origin(&mut self, host: &Host, sample: &Sample<'_>) -> Result {\n"
                                 "        self.samples += 1;\n"
                                 "        let comm = host.comm_name(sample.comm()).line();\n"
                                 "        let event = host.event(sample.event()).name().line();\n"
                                 "        let (tid, cpu, time) = (sample.tid(), sample.cpu(), sample.time());\n"
                                 "        write!(host, \"{comm} {tid} [{cpu}] {time} {event}\")?;\n"
                                 "        Ok(())\n"
                                 "    }\n"
                                 "}\n";

static const char rust_without_tracepoints[] =
    "\n"
    "    /// The recording has no tracepoints.\n"
    "    fn sample(&mut self, host: &Host, sample: &Sample<'_>) -> Result {\n"
    "        self.print_origin(host, sample)?;\n"
    "        writeln!(host)?;\n"
    "        Ok(())\n"
    "    }\n";

static void write_rust_parameter(FILE *out, const struct planned_field *field)
{
    fputs("            ", out);
    if (strcmp(field->name, field->parameter) != 0)
        fprintf(out, "#[field(\"%s\")] ", field->name);
    if (integer_type_size(field->type))
        fprintf(out, "%s: %c%u,\n", field->parameter, integer_type_is_signed(field->type) ? 'i' : 'u',
                8 * integer_type_size(field->type));
    else
        fprintf(out, "%s: %s,\n", field->parameter, field->type == PH_TYPE_STRING ? "&Text" : "Array<'_>");
}

static void write_rust_handler(FILE *out, const struct planned_handler *handler)
{
    fprintf(out, "        #[event(\"%s\")]\n        fn %s(\n", handler->event, handler->function);
    fprintf(out, "            &mut self,\n            host: &Host,\n            %ssample: &Sample<'_>,\n",
            handler->starts_line ? "" : "_");
    for (const struct planned_field *field = handler->fields; field < fields_end(handler); field++)
        write_rust_parameter(out, field);
    fprintf(out, "        ) -> Result {\n%s",
            handler->starts_line ? "            self.print_origin(host, sample)?;\n" : "");
    for (const struct planned_field *field = handler->fields; field < fields_end(handler); field++)
        fprintf(out, "            write!(host, \" %s={}\", %s%s)?;\n", field->name, field->parameter,
                field->type == PH_TYPE_STRING ? ".line()" : "");
    fprintf(out, "%s            Ok(())\n        }\n", handler->ends_line ? "            writeln!(host)?;\n" : "");
}

static bool uses_type(const struct skeleton_plan *plan, uint32_t type)
{
    for (size_t at = 0; at < plan->handlers.count; at++) {
        const struct planned_handler *handler = &plan->handlers.items[at];
        for (const struct planned_field *field = handler->fields; field < fields_end(handler); field++) {
            if (field->type == type)
                return true;
        }
    }
    return false;
}

static void write_rust(FILE *out, const struct skeleton_plan *plan, const char *name)
{
    fputs("//! A perfhost plugin with a handler for each tracepoint of a recording. A handler's parameters are fields, "
          "found by\n"
          "//! name: delete those that you do not need.\n\n",
          out);
    fprintf(out, "use perfhost::{%sHost, Plugin, Result, Sample%s};\n%s",
            uses_type(plan, PH_TYPE_ARRAY) ? "Array, " : "", uses_type(plan, PH_TYPE_STRING) ? ", Text" : "",
            rust_state);
    fprintf(out, "\nimpl Plugin for State {\n    const NAME: &'static str = \"%s\";\n", name);
    fprintf(out, "    const SUMMARY: &'static str = \"A line for each sample\";\n%s}\n",
            plan->handlers.count ? "" : rust_without_tracepoints);
    for (size_t at = 0; at < plan->handlers.count; at++) {
        fputs(at == 0 ? "\nperfhost::handlers! {\n    impl State {\n" : "\n", out);
        write_rust_handler(out, &plan->handlers.items[at]);
    }
    fprintf(out, "%s\nperfhost::export!(State);\n", plan->handlers.count ? "    }\n}\n" : "");
}

static struct error *plan_events(struct skeleton_plan *plan, const struct recording *recording, struct tracing *tracing)
{
    for (size_t at = 0; at < recording->events.count; at++) {
        const ph_event *event = &recording->events.items[at]->view;
        if (event->type != PH_EVENT_TYPE_TRACEPOINT)
            continue;
        const struct format *format = tracing_format(tracing, event->config);
        if (!format)
            return error_failed("the tracing data of %s is missing or damaged, so the fields of %s are unknown.\n"
                                "Record again, and let perf record end by itself or by Ctrl-C.",
                                recording->label, event->name);
        skeleton_plan_add(plan, format);
    }
    return NULL;
}

static struct error *plan_recording(struct skeleton_plan *plan, const char *path)
{
    struct recording *recording = recording_new(path);
    struct tracing *tracing = tracing_new(recording);
    struct order *order = NULL;
    struct error *error = order_open(recording, (struct order_options){.descriptor = -1, .file_order = true}, &order);
    if (!error)
        error = plan_events(plan, recording, tracing);
    tracing_free(tracing);
    order_close(order);
    recording_free(recording);
    return error;
}

static FILE *open_text(char **text, size_t *size)
{
    FILE *out = open_memstream(text, size);
    if (!out)
        out_of_memory();
    return out;
}

struct error *skeleton_sources(const char *recording_path, bool rust, const char *name, char **source, char **test)
{
    struct skeleton_plan plan = {0};
    struct error *error = plan_recording(&plan, recording_path);
    if (!error) {
        size_t source_size, test_size;
        FILE *source_file = open_text(source, &source_size), *test_file = open_text(test, &test_size);
        (rust ? write_rust : write_c)(source_file, &plan, name);
        skeleton_write_test(test_file, &plan, rust);
        if (fclose(source_file) != 0 || fclose(test_file) != 0)
            out_of_memory();
    }
    skeleton_plan_free(&plan);
    return error;
}
