/* The life of a plugin's toolkit: each step goes to the parts that the plugin has. */
#ifndef PERFHOST_PLUGIN_TOOLKIT_PARTS_H
#define PERFHOST_PLUGIN_TOOLKIT_PARTS_H

#include "toolkit/toolkit.h"

/* Adds the parts' options to those of a plugin that has just been loaded. */
void toolkit_add_options(struct loaded_plugin *plugin);

/* These report a failure through `toolkit_fail`. */
void toolkit_configure(struct toolkit *toolkit);
void toolkit_begin(struct toolkit *toolkit);
/* Before the plugin's `finish`, and after it. */
void toolkit_finish(struct toolkit *toolkit);
void toolkit_finished(struct toolkit *toolkit);
void toolkit_print(struct toolkit *toolkit);
/* For the plugin's next life: its results go, and its spans and texts stay. */
void toolkit_renew(struct toolkit *toolkit);
/* Between two lives. The first adds the numbers that may be ids in what outlives them. The second comes once the reader
 * has forgotten all other ids, and does the same for the tasks and texts. */
void toolkit_list_kept(const struct toolkit *toolkit, struct number_map *kept);
void toolkit_forget(struct toolkit *toolkit, const struct number_map *kept);
void toolkit_free(struct toolkit *toolkit);

/* Writes the parts. What the plugin saves itself follows. */
void toolkit_save(struct toolkit *toolkit);
/* Merges the parts, and leaves the plugin's own share in `state`. False for a state that the toolkit did not save. */
bool toolkit_merge(struct toolkit *toolkit, ph_reader *state);

#endif
