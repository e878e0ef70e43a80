/* The comment lines of --header: what a recording says of itself. */
#ifndef SCRIPT_HEADER_H
#define SCRIPT_HEADER_H

#include "reader.h"

/* The frame, which in a file holds the features. */
void print_header(const ph_processed_file_header *file, ph_host *host);
/* In a pipe they follow it. */
void print_pipe_features(ph_host *host);

void print_bpf_programs(struct reader *in, ph_host *host);
void print_bpf_type_ids(struct reader *in, ph_host *host);

#endif
