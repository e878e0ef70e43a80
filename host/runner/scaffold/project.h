/* Writing a plugin's project: its source, its test, its build files and a copy of the SDK. */
#ifndef PERFHOST_SCAFFOLD_PROJECT_H
#define PERFHOST_SCAFFOLD_PROJECT_H

#include <stdbool.h>

#include "util/error.h"

struct project {
    const char *folder;
    /* Letters, digits, '-' and '_'. */
    const char *name;
    bool rust;
    /* With one of these two, the plugin is not the template's. A recording gives a handler for each of its tracepoints.
     */
    const char *recording;
    /* The name of a recipe that the cookbook has in the project's language. */
    const char *recipe;
};

/* Writes all of the project or none of it, and never overwrites. */
MUST_USE struct error *project_write(const struct project *project);

#endif
