/* What is hot: what the views of `report` share. */
#ifndef PERFHOST_REPORT_REPORT_H
#define PERFHOST_REPORT_REPORT_H

#include <perfhost/plugin.h>

/* Whether a frame is of the function that the user named, or of folded functions that list it. */
bool is_called(const ph_profile_frame *frame, const char *name);
bool is_folded(const ph_profile_frame *frame);
/* Whether its list of folded functions ends with the number of the rest. */
bool has_unlisted_names(const ph_profile_frame *frame);

/* Fills a computed column with the percentage that another has of the whole profile. */
static inline void set_shares(ph_host *host, ph_aggregate rows, ph_profile profile, const char *share,
                              const char *weight)
{
    for (uint64_t row = 0; row < ph_aggregate_row_count(host, rows); row++) {
        const ph_cell part = ph_aggregate_cell(host, rows, row, weight);
        if (part.type != PH_CELL_BLANK)
            ph_aggregate_set_cell(host, rows, row, share, 100 * part.real / (double)profile.summary->weight);
    }
}

/* The columns of --source. Under a heading, no column names the file. */
ph_aggregate make_source_rows(ph_host *host, uint32_t unit, bool hides_file);
/* Makes the rows of --source. */
ph_status report_source(ph_host *host, ph_profile profile, const char *function);

#endif
