/* The test of a skeleton: a sample of each tracepoint, and the line that the skeleton prints for it. */
#include <stdio.h>

#include "plugin/binding.h"
#include "scaffold/skeleton_plan.h"

enum { TID = 10, MICROSECOND = 1000 };

static void write_c_field(FILE *out, const struct planned_field *field)
{
    if (field->type == PH_TYPE_STRING)
        fprintf(out, "PH_TEST_STRING(\"%s\", \"text\")", field->name);
    else if (field->type == PH_TYPE_ARRAY)
        fprintf(out, "PH_TEST_ARRAY(uint64_t, \"%s\", 1, 2)", field->name);
    else
        fprintf(out, "PH_TEST_INTEGER(%s, \"%s\", 1)", trace_type_name(field->type), field->name);
}

static void write_rust_field(FILE *out, const struct planned_field *field)
{
    fprintf(out, ".field(\"%s\", ", field->name);
    if (integer_type_size(field->type))
        fprintf(out, "1_%c%u)", integer_type_is_signed(field->type) ? 'i' : 'u', 8 * integer_type_size(field->type));
    else
        fputs(field->type == PH_TYPE_STRING ? "\"text\")" : "[1_u64, 2])", out);
}

static void write_c_sample(FILE *out, const struct planned_handler *handler)
{
    if (handler->starts_line)
        fprintf(out, "    PH_TEST_SAMPLE(&recording, .event = \"%s\", .tid = %d", handler->event, TID);
    for (size_t at = 0; at < handler->field_count; at++) {
        fputs(handler->starts_line && at == 0 ? ", .fields = PH_TEST_FIELDS(\n        " : ",\n        ", out);
        write_c_field(out, &handler->fields[at]);
    }
    if (handler->ends_line)
        fputs(handler->field_count ? "));\n" : ");\n", out);
}

static void write_rust_sample(FILE *out, const struct planned_handler *handler)
{
    if (handler->starts_line)
        fprintf(out, "    recording.sample(\n        TestSample::new(\"%s\")\n            .tid(%d)", handler->event,
                TID);
    for (size_t at = 0; at < handler->field_count; at++) {
        fputs("\n            ", out);
        write_rust_field(out, &handler->fields[at]);
    }
    if (handler->ends_line)
        fputs(",\n    );\n", out);
}

/* A string for each line, with `separator` after it. */
static void write_lines(FILE *out, const struct planned_handler *handlers, size_t count, const char *separator)
{
    int time = MICROSECOND;
    for (const struct planned_handler *handler = handlers; handler < handlers + count; handler++) {
        if (handler->starts_line)
            fprintf(out, "\n        \"app %d [0] %d %s", TID, time += MICROSECOND, handler->event);
        for (const struct planned_field *field = handler->fields; field < handler->fields + handler->field_count;
             field++)
            fprintf(out, " %s=%s", field->name,
                    field->type == PH_TYPE_STRING  ? "text"
                    : field->type == PH_TYPE_ARRAY ? "[1, 2]"
                                                   : "1");
        if (handler->ends_line)
            fprintf(out, "\\n\"%s", separator);
    }
}

void skeleton_write_test(FILE *out, const struct skeleton_plan *plan, bool rust)
{
    static const char about[] = "Runs the plugin through the real host, on a recording that is built here.";
    static const struct planned_handler plain_sample = {"cpu-clock", .starts_line = true, .ends_line = true};
    const struct planned_handler *handlers = plan->handlers.count ? plan->handlers.items : &plain_sample;
    const size_t count = MAX(plan->handlers.count, 1);
    if (rust)
        fprintf(out,
                "//! %s\n\nuse perfhost::testing::{this_plugin, TestRecording, TestSample};\n\n"
                "#[test]\nfn prints_each_sample() {\n    let mut recording = TestRecording::new();\n"
                "    recording.comm(%d, %d, \"app\");\n",
                about, TID, TID);
    else
        fprintf(out,
                "/* %s `make test` passes the plugin's path. */\n#include <perfhost/test.h>\n\n"
                "int main(int count, char **words)\n{\n    ph_test_recording recording = {0};\n"
                "    ph_test_add_comm(&recording, %d, %d, \"app\");\n",
                about, TID, TID);
    for (size_t at = 0; at < count; at++)
        (rust ? write_rust_sample : write_c_sample)(out, &handlers[at]);
    fputs(rust ? "\n    recording.run(this_plugin(), &[]).expect(concat!("
               : "\n    PH_TEST_EXPECT(PH_TEST_RUN(&recording, words[1]),",
          out);
    write_lines(out, handlers, count, rust ? "," : "");
    fputs(rust ? "\n    ));\n}\n" : ");\n    ph_test_free(&recording);\n}\n", out);
}
