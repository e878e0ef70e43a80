#include "run/interval_outputs.h"

#include "output/screen.h"
#include "run/recorded_files.h"

static bool prints_table_for_people(const struct plugin_choice *choice)
{
    if (!(choice->plugin->descriptor.flags & PH_PLUGIN_AGGREGATES) || choice->save_state)
        return false;
    const ph_option *option = find_option(choice->plugin->options.items, "format");
    const char *format = "";
    for (uint32_t use = 0; option && option_value(choice, option, use); use++)
        format = option_value(choice, option, use);
    return strcmp(format, "csv") != 0 && strcmp(format, "json") != 0;
}

bool interval_output_start(struct interval_output *output, struct instance *instance)
{
    if (!is_live(instance->settings) || !screen_can_redraw(instance->output) ||
        !prints_table_for_people(instance->choice))
        return false;
    output->terminal = instance->output;
    output->frame = output_to_memory();
    output->frame->is_terminal = true;
    instance_set_output(instance, output->frame);
    return true;
}

void interval_output_open_file(struct interval_output *output, struct instance *instance, struct output **state_file,
                               struct pattern_values values)
{
    AUTO_FREE char *name = pattern_fill(path_of_result(instance->choice), values);
    if (strcmp(name, (*state_file ?: instance->output)->label) == 0)
        return;
    const char *path = instance->session->recording->view.path;
    const string_list inputs = {&path, 1};
    struct output *file;
    struct error *error = output_to_path(name, is_live(instance->settings) ? NULL : &inputs, &file);
    if (error) {
        instance_fail(instance, error);
        return;
    }
    if (*state_file)
        *state_file = file;
    else
        instance_set_output(instance, file);
    interval_output_free(output);
    *output = (struct interval_output){file, name};
    name = NULL;
}

/* A recording that is still being made has no end to wait for. But an empty result replaces no file. */
static bool is_due_in_place(const struct instance *instance, bool has_samples)
{
    const struct replacement *replacement = &instance->output->replacement;
    if (!replacement->target || !replacement->audience.has_stream)
        return false;
    const bool has_heading_alone = instance->choice->plugin->descriptor.flags & PH_PLUGIN_AGGREGATES;
    return !replacement_has_target(replacement) || instance->toolkit.interval.output_has_rows ||
           (instance->output->has_written && (has_samples || !has_heading_alone));
}

void interval_output_show(struct interval_output *output, struct instance *instance, bool has_samples)
{
    struct interval *interval = &instance->toolkit.interval;
    if (output->frame) {
        screen_redraw(output->terminal, output_bytes(output->frame));
        output->frame->room.cursor = output->frame->buffer;
        interval->output_has_rows = false;
        if (output->terminal->failure)
            interval_output_stop_redrawing(output, instance);
    } else {
        output_flush(instance->output);
        interval->follows_in_output = true;
    }
    if (is_due_in_place(instance, has_samples)) {
        spare_recorded_code(instance->session);
        output_publish(instance->output);
    }
    instance_check_output(instance);
    instance_settle(instance, PH_CONTINUE);
}

void interval_output_stop_redrawing(struct interval_output *output, struct instance *instance)
{
    if (!output->frame)
        return;
    const struct bytes written = output_bytes(output->frame);
    output_write(output->terminal, written.data, written.size);
    instance->toolkit.interval.follows_in_output = output->terminal->is_redrawn;
    instance_set_output(instance, output->terminal);
    output_free(output->frame);
    output->frame = NULL;
}

void interval_output_free(struct interval_output *output)
{
    output_free(output->file);
    output_free(output->frame);
    free(output->name);
}
