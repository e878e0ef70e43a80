/* Prints the functions of a recording by their samples, hottest first.
 *
 *   cc hottest.c -o hottest $(pkg-config --cflags --libs perfhost-reader) */
#include <perfhost/reader.h>

/* Names and messages hold bytes from the recording, which must not reach a terminal as they are. */
static const char *as_line(ph_host *host, const char *string)
{
    ph_text line = {0};
    ph_text_add_escaped(host, &line, PH_AS_LINE, string);
    /* Closing the reader frees it. */
    return ph_text_string(host, &line);
}

int main(int argc, char **argv)
{
    ph_catch_file_faults();
    ph_recording_reader *reader = ph_recording_open(argc > 1 ? argv[1] : "perf.data", NULL);
    ph_host *host = ph_recording_host(reader);
    ph_counts samples = {0};
    for (const ph_sample *sample; (sample = ph_recording_next_sample(reader));)
        ph_counts_add(host, &samples, ph_sample_symbol(host, sample), 1);

    const ph_read_error *error = ph_recording_error(reader);
    if (error) {
        ph_text message = {0};
        ph_text_add(host, &message, error->message);
        for (const char *line = strtok(message.bytes, "\n"); line; line = strtok(NULL, "\n"))
            fprintf(stderr, "%s\n", as_line(host, line));
        ph_recording_close(reader);
        return 1;
    }
    PH_EACH_LARGEST_FIRST(host, row, &samples)
        printf("%" PRIu64 " %s\n", row->count, as_line(host, ph_symbol_name(host, row->id)));
    const bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (!written)
        perror("cannot write");

    size_t count;
    const ph_gap *const *gaps = ph_recording_gaps(reader, &count);
    for (size_t at = 0; at < count; at++)
        fprintf(stderr, "missing: %s %s\n", as_line(host, gaps[at]->message), as_line(host, gaps[at]->cure));
    ph_recording_close(reader);
    return !written;
}
