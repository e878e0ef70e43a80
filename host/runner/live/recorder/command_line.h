/* Into a pipe, perf 7.2 writes a command line without its arguments. Only those tell which calls, CPUs and threads a
 * recording leaves out. */
#ifndef PERFHOST_LIVE_RECORDER_COMMAND_LINE_H
#define PERFHOST_LIVE_RECORDER_COMMAND_LINE_H

#include "live/recorder/record_cutter.h"
#include "live/recorder/supervisor.h"

bool is_bare_command_line(struct output_piece record);
/* The record to put in its place, with as many of the words as fit. The caller frees its data. */
struct bytes command_line_record(const word_list *words);

#endif
