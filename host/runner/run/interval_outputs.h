/* Where a plugin's result for each interval goes: to a file of its own, after the one before, or over it on a screen.
 */
#ifndef PERFHOST_RUN_INTERVAL_OUTPUTS_H
#define PERFHOST_RUN_INTERVAL_OUTPUTS_H

#include "output/pattern.h"
#include "plugin/instance.h"

/* Zero is none. */
struct interval_output {
    /* With a pattern: the present interval's file and its name, unless that is the file which the run was given. */
    struct output *file;
    char *name;
    /* While a table is redrawn: the borrowed terminal, and the memory that the plugin writes to instead. */
    struct output *terminal;
    struct output *frame;
};

/* Returns whether the plugin's table is redrawn. */
bool interval_output_start(struct interval_output *output, struct instance *instance);
/* For a plugin with a pattern. `state_file` points to where its output for states is, or to NULL. */
void interval_output_open_file(struct interval_output *output, struct instance *instance, struct output **state_file,
                               struct pattern_values values);
/* Once the result is written, for an output that goes on. `has_samples` tells whether the run has had any so far. */
void interval_output_show(struct interval_output *output, struct instance *instance, bool has_samples);
/* Before the last result, which goes below the table on the screen. */
void interval_output_stop_redrawing(struct interval_output *output, struct instance *instance);
void interval_output_free(struct interval_output *output);

#endif
