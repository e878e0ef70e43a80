/* Drawing text in the place of what was drawn before. No mode of the terminal is changed, so none needs restoring. */
#ifndef PERFHOST_OUTPUT_SCREEN_H
#define PERFHOST_OUTPUT_SCREEN_H

#include "output/output.h"

/* Whether the output is a terminal that can do it. */
bool screen_can_redraw(const struct output *output);
/* Leaves out what does not fit. The first time, what is on the screen scrolls away. */
void screen_redraw(struct output *terminal, struct bytes text);

#endif
