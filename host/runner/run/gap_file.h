/* The JSON file of --gaps. docs/gaps.md gives its format. */
#ifndef PERFHOST_RUN_GAP_FILE_H
#define PERFHOST_RUN_GAP_FILE_H

#include "gaps/gaps.h"
#include "output/output.h"
#include "settings/settings.h"

/* What one plugin's result lacks, once it is written. */
struct verdict {
    bool has_result;
    struct gaps gaps;
};

/* `verdicts` has one for each plugin. It finishes the file, unless no plugin has a result. */
MUST_USE struct error *gap_file_write(struct output *file, const struct settings *settings,
                                      const struct verdict *verdicts);

#endif
