#include "output/screen.h"

#include <perfhost/sdk/escape.h>

#include "system/terminal.h"

#define GO_HOME "\033[H"
#define CLEAR_LINE "\033[K"
#define CLEAR_BELOW "\033[J"

enum { TAB_WIDTH = 8, LONGEST_NARROW_CHARACTER = 2 };

bool screen_can_redraw(const struct output *output)
{
    return output->is_terminal && strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

/* How many bytes of a line surely fit. A character that may be wide counts as wide. */
static int fitting_length(const char *line, size_t columns)
{
    const char *at = line;
    for (size_t used = 0, length; *at; at += length) {
        length = (unsigned char)*at < 0x80 ? 1 : ph_utf8_length(at) ?: 1;
        used += *at == '\t' ? TAB_WIDTH - used % TAB_WIDTH : length > LONGEST_NARROW_CHARACTER ? 2 : 1;
        if (used > columns)
            break;
    }
    return (int)(at - line);
}

static void append_line(char **frame, const char *line, size_t columns)
{
    append_format(frame, CLEAR_LINE "%.*s\n", fitting_length(line, columns), line);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n' || !text[1];
    return count;
}

void screen_redraw(struct output *terminal, struct bytes text)
{
    const struct terminal_size size = terminal_size(fileno(terminal->stream));
    AUTO_FREE char *lines = memcpy(must_allocate(text.size + 1, 1), text.data, text.size);
    lines[make_lines_printable(lines, text.size)] = '\0';
    AUTO_FREE char *frame = NULL;
    for (size_t row = 0; !terminal->is_redrawn && row < size.rows; row++)
        append_format(&frame, "\n");
    append_format(&frame, GO_HOME);

    /* The cursor takes the last row. */
    const size_t room = MAX(size.rows, 2) - 1;
    const size_t count = count_lines(lines);
    const size_t shown = count > room ? room - 1 : count;
    char *rest = lines;
    for (size_t row = 0; row < shown; row++)
        append_line(&frame, strsep(&rest, "\n"), size.columns);
    if (shown < count) {
        AUTO_FREE char *more = must_format("(%zu more lines)", count - shown);
        append_line(&frame, more, size.columns);
    }
    append_format(&frame, CLEAR_BELOW);
    output_flush(terminal);
    terminal->is_redrawn = terminal->has_written = true;
    terminal->failure = terminal->failure ?: terminal_write(fileno(terminal->stream), frame);
}
