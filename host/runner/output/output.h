/* Where a plugin's result goes: standard output, a device, a file that is replaced only on success, or memory. */
#ifndef PERFHOST_OUTPUT_OUTPUT_H
#define PERFHOST_OUTPUT_OUTPUT_H

#include <stdio.h>

#include <perfhost/abi.h>

#include "output/replacement.h"
#include "system/janitor.h"
#include "system/messages.h"
#include "util/cursor.h"
#include "util/strings.h"

struct output {
    ph_output room;
    char *buffer;
    /* What messages call it. */
    const char *label;
    /* NULL for memory. Foreign code that prints through stdio prints here. */
    FILE *stream;
    bool is_terminal;
    bool has_written;
    bool is_redrawn;
    /* It is started once the output has proved long, and may then still be NULL. */
    struct write_behind *behind;
    size_t filled_buffers;
    /* The errno of the first write that failed, or 0. What comes after it is dropped. */
    int failure;
    bool failure_reported;
    /* The names in the CSV header that it has had, under which the rows of later intervals go. */
    struct strings csv_columns;

    /* Its target is NULL when the stream is written directly. */
    struct replacement replacement;
    /* For a plugin that writes by name to such a stream: a file that is copied there at the end. */
    char *side_file;
    /* It removes the file that a plugin writes by name, should the run be killed. */
    struct janitor janitor;
};

struct output *output_to_stdout(void);
struct output *output_to_memory(void);
/* The file is for those who may read all of `inputs`, in which "-" is standard input; with NULL, it is private. It
 * replaces no file that the run has read by then: see files_read.h. */
MUST_USE struct error *output_to_path(const char *path, const string_list *inputs, struct output **output);
/* A file that was not finished is removed, and its target stays as it was. */
void output_free(struct output *output);

/* `size` is at most PH_OUTPUT_ROOM. */
void output_make_room(struct output *output, size_t size);
void output_write(struct output *output, const void *bytes, size_t size);
void output_flush(struct output *output);
/* What a memory output holds. */
struct bytes output_bytes(const struct output *output);

/* An empty file that becomes the output; NULL, with `failure` set, when none can be made. */
const char *output_file_name(struct output *output);

/* Call these around foreign code that may print to `stream`, to keep the order and to notice its failures. */
void output_before_stdio(struct output *output);
void output_after_stdio(struct output *output);

/* Puts a file in place with what it has so far. What follows is added to it there. */
void output_publish(struct output *output);
/* Writes what is left, and puts a file in place. Standard output can be finished more than once. */
void output_finish(struct output *output);
/* The error for `failure`, the first time it is asked for; otherwise NULL. A closed pipe is no error. */
MUST_USE struct error *output_take_error(struct output *output);
MUST_USE struct error *output_is_input(enum error_kind kind, const char *label);

#endif
