/* A function's source, with the weight of each line. What is inlined at a line counts as that line's own. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report.h"

/* Lines that are shown around those with weight, and the most that are shown between two of them. */
enum { CONTEXT_LINES = 2, LONGEST_GAP = 40, LONGEST_LINE = 200 };

#define SOURCE_CURE "Build and record again, or name the folder of that build's source with --source-dir."

struct line {
    uint32_t file;
    uint32_t number;
    uint64_t self;
    uint64_t total;
    /* The last stack that it counted in, plus one. */
    uint64_t stack;
};

/* A module that has lines of a file. */
struct use {
    uint32_t file;
    uint32_t module;
};

struct listing {
    ph_dictionary files;
    ph_dictionary modules;
    /* Each is a struct use. */
    ph_dictionary uses;
    ph_dictionary ids;
    PH_TABLE(struct line) lines;
    /* The name of a frame that lists the function among folded ones, or NULL. */
    const char *folded;
    bool for_people;
    ph_aggregate rows;
};

static struct line *line_at(struct listing *listing, ph_host *host, const char *file, uint32_t number)
{
    const uint32_t key[] = {ph_dictionary_name_id(host, &listing->files, file), number};
    struct line *line = PH_ROW(host, &listing->lines, ph_dictionary_id(host, &listing->ids, key, sizeof key));
    line->file = key[0];
    line->number = number;
    return line;
}

static void add_stack(struct listing *listing, ph_host *host, ph_profile profile, uint64_t index,
                      const ph_profile_frame *frames, const char *function)
{
    const ph_profile_stack stack = ph_profile_stack_at(host, profile, index);
    bool is_own = true;
    for (uint32_t depth = stack.frame_count; depth--;) {
        const ph_profile_frame *frame = &frames[stack.frames[depth]];
        const bool matches = is_called(frame, function);
        if (matches) {
            if (is_folded(frame))
                listing->folded = frame->function;
            struct line *line = line_at(listing, host, frame->file, frame->line);
            line->self = ph_saturating_add(line->self, is_own ? stack.weight : 0);
            line->total = ph_saturating_add(line->total, line->stack == index + 1 ? 0 : stack.weight);
            line->stack = index + 1;
            const struct use use = {line->file, ph_dictionary_name_id(host, &listing->modules, frame->module)};
            ph_dictionary_id(host, &listing->uses, &use, sizeof use);
            if (frame->function_line && frame->function_line < frame->line)
                line_at(listing, host, frame->file, frame->function_line);
        }
        is_own &= !matches && frame->flags & PH_FRAME_INLINED;
    }
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left;
    const struct line *b = right;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file)
                              : (a->number > b->number) - (a->number < b->number);
}

/* The path comes from debug data, so it may name anything. */
static FILE *open_source(ph_host *host, const char *path)
{
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        return fdopen(descriptor, "r");
    ph_note(
        host,
        "cannot read %s (%s), so its lines have no text.\nPut the source there, or name its folder with --source-dir.",
        path, descriptor < 0 ? strerror(errno) : "not a regular file");
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

/* Under --source-dir, the longest tail of the path that is there. */
static const char *locate(ph_host *host, ph_text *text, const char *path)
{
    const char *folder = ph_option_text(host, "source-dir");
    for (const char *tail = path; folder && tail; tail = strchr(tail + 1, '/')) {
        text->length = 0;
        ph_text_printf(host, text, "%s%s%s", folder, *folder && folder[strlen(folder) - 1] == '/' ? "" : "/",
                       tail + (*tail == '/'));
        if (access(ph_text_string(host, text), F_OK) == 0)
            return text->bytes;
    }
    return path;
}

/* Tells the user why not. */
static bool is_as_compiled(const struct listing *listing, ph_host *host, uint32_t file, const char *path)
{
    for (uint32_t id = 0; id < listing->uses.count; id++) {
        const struct use *use = ph_dictionary_key(&listing->uses, id);
        if (use->file != file)
            continue;
        const char *module = ph_dictionary_name(&listing->modules, use->module);
        const uint32_t verdict = ph_check_source(host, module, ph_dictionary_name(&listing->files, file), path);
        if (verdict == PH_SOURCE_FITS || ph_option_flag(host, "trust-source"))
            continue;
        ph_note_as(host, PH_NOTE_INCOMPLETE, "%s %s %s%s, so its lines have no text.\n" SOURCE_CURE "%s", path,
                   verdict == PH_SOURCE_DIFFERS ? "is not the text that was compiled into"
                   : verdict == PH_SOURCE_NEWER ? "is newer than"
                                                : "cannot be held against the build of",
                   module, verdict == PH_SOURCE_NEWER ? " or its recording" : "",
                   verdict == PH_SOURCE_DIFFERS
                       ? ""
                       : "\nIf the text is unchanged, as in a fresh checkout, add --trust-source.");
        return false;
    }
    return true;
}

static bool has_line(ph_host *host, FILE *file, const char *path, uint32_t number)
{
    char *text = NULL;
    size_t capacity = 0;
    uint32_t count = 0;
    while (count < number && getline(&text, &capacity, file) >= 0)
        count++;
    free(text);
    rewind(file);
    if (count < number)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "%s is shorter than when it was compiled, so its lines have no text.\n" SOURCE_CURE, path);
    return count == number;
}

static void add_row(const struct listing *listing, ph_host *host, const char *path, struct line line, const char *text)
{
    ph_text shown = {0};
    for (; text && *text && *text != '\n' && *text != '\r' && shown.length < LONGEST_LINE; text++)
        ph_text_write(host, &shown, *text == '\t' ? "    " : text, *text == '\t' ? 4 : 1);
    PH_ADD(host, listing->rows, line.total ? line.self : PH_NO_VALUE, line.total ? line.total : PH_NO_VALUE,
           ph_text_key(host, path), line.number, ph_text_key(host, text ? ph_text_string(host, &shown) : NULL));
    ph_text_free(host, &shown);
}

static bool has_heading(const struct listing *listing)
{
    return listing->for_people && listing->files.count == 1;
}

/* `lines` are those of one file, in order. */
static void list_file(const struct listing *listing, ph_host *host, const struct line *lines, size_t count)
{
    ph_text path = {0};
    const char *name = ph_dictionary_name(&listing->files, lines->file);
    const char *found = *name ? locate(host, &path, name) : name;
    const char *shown = listing->for_people ? found : name;
    if (has_heading(listing)) {
        ph_print_escaped(host, PH_AS_LINE, shown);
        ph_print(host, ":\n");
    }
    FILE *file = *name ? open_source(host, found) : NULL;
    const bool has_text = file && is_as_compiled(listing, host, lines->file, found) &&
                          has_line(host, file, found, lines[count - 1].number);
    char *text = NULL;
    size_t capacity = 0;
    size_t next = 0;
    if (lines->number == 0)
        add_row(listing, host, shown, lines[next++], NULL);
    for (uint32_t number = 1; has_text && getline(&text, &capacity, file) >= 0; number++) {
        const uint64_t since = next ? number - lines[next - 1].number : UINT32_MAX;
        const uint64_t until = next < count ? lines[next].number - number : UINT32_MAX;
        if (until == 0)
            add_row(listing, host, shown, lines[next++], text);
        else if (since <= CONTEXT_LINES || (next && until <= CONTEXT_LINES) || since + until <= LONGEST_GAP)
            add_row(listing, host, shown, (struct line){lines->file, number}, text);
    }
    while (next < count)
        add_row(listing, host, shown, lines[next++], NULL);
    free(text);
    if (file)
        fclose(file);
}

ph_aggregate make_source_rows(ph_host *host, uint32_t unit, bool hides_file)
{
    return PH_AGGREGATE(host, "lines", PH_COMPUTED("self_share", .unit = PH_UNIT_PERCENT),
                        PH_COMPUTED("total_share", .unit = PH_UNIT_PERCENT), PH_SUM("self", .unit = unit),
                        PH_SUM("total", .unit = unit), PH_BY_TEXT("file", .flags = hides_file ? PH_COLUMN_HIDDEN : 0),
                        PH_BY_UNSIGNED("line"), PH_BY_TEXT("source"));
}

ph_status report_source(ph_host *host, ph_profile profile, const char *function)
{
    struct listing listing = {0};
    ph_profile_frame *frames = host->resize(host, NULL, (profile.summary->frame_count + 1) * sizeof *frames);
    for (uint64_t at = 0; at < profile.summary->frame_count; at++)
        frames[at] = ph_profile_frame_at(host, profile, at);
    for (uint64_t at = 0; at < profile.summary->stack_count; at++)
        add_stack(&listing, host, profile, at, frames, function);
    const bool has_lines = listing.lines.count > 1 || (listing.lines.count && listing.lines.rows->number);
    if (!has_lines && listing.folded)
        return ph_fail(host,
                       "%s has no source lines: identical functions share its code, as %s.\n"
                       "Use --callers or --callees, or rebuild their library or program with -g and without folding: "
                       "gcc's -fno-ipa-icf, the linker's --icf=none, rustc's -Zmerge-functions=disabled.",
                       function, listing.folded);
    if (!has_lines)
        return ph_fail(host, "%s has no source lines.\nBuild it with -g, or install its debug symbols.", function);

    listing.for_people = !ph_option_is(host, "format", "csv") && !ph_option_is(host, "format", "json");
    listing.rows = make_source_rows(host, profile.summary->unit, has_heading(&listing));
    ph_aggregate_set_sort(host, listing.rows, "file,line");
    struct line *lines = listing.lines.rows;
    qsort(lines, listing.lines.count, sizeof *lines, compare_lines);
    for (size_t start = 0, end = 0; start < listing.lines.count; start = end) {
        while (end < listing.lines.count && lines[end].file == lines[start].file)
            end++;
        list_file(&listing, host, lines + start, end - start);
    }
    set_shares(host, listing.rows, profile, "self_share", "self");
    set_shares(host, listing.rows, profile, "total_share", "total");
    return PH_CONTINUE;
}
