/* Sites as the kernel's uprobe events: defining them, making sure that the kernel takes them, and removing them. */
#ifndef PERFHOST_PROBES_UPROBES_H
#define PERFHOST_PROBES_UPROBES_H

#include "probes/pinning.h"
#include "probes/sites.h"
#include "system/janitor.h"

struct uprobe_event {
    /* As perf spells it. */
    char *name;
    /* The function that it is for, as the user named it. */
    char *function;
    /* The lines that add its probes to the kernel's file of uprobes, and the one that removes them. */
    word_list additions;
    char *removal;
};

/* Zero is none. */
struct uprobes {
    ARRAY(struct uprobe_event) events;
    /* Every site once more. Each event that is tried costs a grace period of the kernel, so one stands for all. */
    struct uprobe_event trial;
    ARRAY(const struct code_file *) files;
    /* Those that nobody can overwrite unnoticed. */
    ARRAY(const struct code_file *) leased;
    pins pins;
    uint32_t function_count;
    const char *tracing_folder;
    struct janitor janitor;
};

/* Adds up to three events. The sites' files must stay open until the probes are removed. */
void uprobes_define(struct uprobes *uprobes, const char *function, const struct sites *sites);
/* `tasks` is the list of those that perf will attach to, or NULL. */
MUST_USE struct error *uprobes_place(struct uprobes *uprobes, const char *tasks);
/* The name of a file that another program is about to overwrite, or NULL. That has sent this process SIGTERM. */
const char *uprobes_threatened_file(const struct uprobes *uprobes);
/* Call it whatever the result, once perf has ended. */
void uprobes_remove(struct uprobes *uprobes);

#endif
