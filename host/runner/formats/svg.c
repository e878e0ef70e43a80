/* A flame graph as a plain SVG: no script, and a tooltip on each box. */
#include <math.h>
#include <sys/param.h>

#include "formats/formats.h"

enum { MARGIN = 10, HEADING_HEIGHT = 52, ROW_HEIGHT = 17, TEXT_INSET = 3, TEXT_BASELINE = 12, FEWEST_LETTERS = 3 };
#define LETTER_WIDTH 6.7
#define NARROWEST_BOX 0.25

/* A box shows the places that have one label, by the first of them; with this bit, the string that is a thread's name.
 */
#define THREAD_KEY (1ULL << 32)
#define ROOT_KEY UINT64_MAX

struct sums {
    double all;
    double off_cpu;
    double base;
};

/* One cost, as the boxes from the root outwards. */
struct path {
    ph_place_list stack;
    uint32_t comm;
    bool inverted;
    const uint32_t *label_of_place;
    struct sums weight;
};

struct box {
    uint64_t key;
    size_t depth;
    /* The weight to the left of it, and its own. */
    struct sums before;
    struct sums weight;
};

typedef PH_TABLE(struct path) path_list;
typedef PH_TABLE(struct box) box_list;

struct drawing {
    const ph_profile_tables *tables;
    const struct graph_style *style;
    box_list boxes;
    size_t rows;
    double total;
    double pixels_per_weight;
    ph_text scratch;
    /* By place: the first place that has the same label. */
    uint32_t *label_of_place;
};

static size_t path_length(const struct path *path)
{
    return path->stack.count + 2;
}

static uint64_t key_at(const struct path *path, size_t depth)
{
    if (depth == 0)
        return ROOT_KEY;
    const size_t from_thread = path->inverted ? path_length(path) - 1 - depth : depth - 1;
    return from_thread ? path->label_of_place[path->stack.at[from_thread - 1]] : THREAD_KEY | path->comm;
}

static size_t shared_depth(const struct path *a, const struct path *b)
{
    size_t depth = 0;
    while (depth < path_length(a) && depth < path_length(b) && key_at(a, depth) == key_at(b, depth))
        depth++;
    return depth;
}

static int compare_paths(const void *left, const void *right)
{
    const size_t depth = shared_depth(left, right);
    /* A function's own weight lies to the right of its callees. */
    if (depth == path_length(left) || depth == path_length(right))
        return (path_length(left) < path_length(right)) - (path_length(left) > path_length(right));
    return key_at(left, depth) < key_at(right, depth) ? -1 : 1;
}

/* A function is one box, whether it was inlined or called. */
static uint32_t *join_labels(ph_host *host, const ph_profile_tables *tables)
{
    uint32_t *first = host->resize(host, NULL, tables->place_count * sizeof *first);
    ph_dictionary labels = {0};
    PH_TABLE(uint32_t) first_of_label = {0};
    for (uint32_t place = 0; place < tables->place_count; place++) {
        uint32_t *known =
            PH_ROW(host, &first_of_label, ph_dictionary_name_id(host, &labels, ph_tables_place(tables, place)->label));
        *known = *known ?: place + 1;
        first[place] = *known - 1;
    }
    ph_dictionary_free(host, &labels);
    host->resize(host, first_of_label.rows, 0);
    return first;
}

static path_list sorted_paths(ph_host *host, struct drawing *drawing)
{
    const ph_profile_tables *tables = drawing->tables;
    path_list paths = {0};
    for (uint32_t id = 0; id < tables->cost_count; id++) {
        const ph_profile_cost *cost = ph_tables_cost(tables, id);
        const ph_profile_labels *labels = ph_tables_labels(tables, cost->labels);
        const double weight = (double)ph_cost_weight(tables, cost);
        if (!ph_cost_is_of_main_event(tables, cost) || weight == 0)
            continue;
        const struct sums sums = labels->flags & PH_STACK_IN_BASE
                                     ? (struct sums){.base = weight * tables->base_scale}
                                     : (struct sums){weight, labels->flags & PH_STACK_OFF_CPU ? weight : 0};
        *PH_APPEND(host, &paths) = (struct path){ph_tables_stack(tables, cost->stack), labels->comm,
                                                 drawing->style->inverted, drawing->label_of_place, sums};
        drawing->total += sums.all;
    }
    if (paths.count)
        qsort(paths.rows, paths.count, sizeof *paths.rows, compare_paths);
    return paths;
}

static void close_boxes(ph_host *host, struct drawing *drawing, box_list *open, size_t kept, struct sums position)
{
    for (; open->count > kept; open->count--) {
        struct box box = open->rows[open->count - 1];
        box.weight = (struct sums){position.all - box.before.all, position.off_cpu - box.before.off_cpu,
                                   position.base - box.before.base};
        if (box.weight.all * drawing->pixels_per_weight < NARROWEST_BOX)
            continue;
        *PH_APPEND(host, &drawing->boxes) = box;
        drawing->rows = box.depth < drawing->rows ? drawing->rows : box.depth + 1;
    }
}

/* Sweeps from left to right: a box stays open for as long as the paths keep to it. */
static void lay_out(ph_host *host, struct drawing *drawing)
{
    const path_list paths = sorted_paths(host, drawing);
    if (drawing->total == 0)
        return;
    drawing->pixels_per_weight = (double)(drawing->style->width - 2 * MARGIN) / drawing->total;
    box_list open = {0};
    struct sums position = {0};
    for (const struct path *path = paths.rows; path < paths.rows + paths.count; path++) {
        close_boxes(host, drawing, &open, path == paths.rows ? 0 : shared_depth(path - 1, path), position);
        for (size_t depth = open.count; depth < path_length(path); depth++)
            *PH_APPEND(host, &open) = (struct box){.key = key_at(path, depth), .depth = depth, .before = position};
        position.all += path->weight.all;
        position.off_cpu += path->weight.off_cpu;
        position.base += path->weight.base;
    }
    close_boxes(host, drawing, &open, 0, position);
}

static void write_weight(ph_host *host, const ph_profile_tables *tables, double weight)
{
    const double nanoseconds_per_millisecond = 1e6;
    if (tables->flags & PH_PROFILE_COUNTS_SAMPLES)
        ph_printf(host, "%.0f sample%s", weight, weight == 1 ? "" : "s");
    else if (tables->events->unit == PH_UNIT_BYTES)
        ph_printf(host, "%.0f bytes", weight);
    else if (tables->events->unit == PH_UNIT_NANOSECONDS)
        ph_printf(host, "%.3f ms", weight / nanoseconds_per_millisecond);
    else
        ph_printf(host, "%.0f event%s", weight, weight == 1 ? "" : "s");
}

/* Red has grown, and blue has shrunk: by a twentieth, by a quarter, or to twice or half its weight. */
static const char *fill_of_change(const struct sums *weight)
{
    static const char *const colours[2][3] = {{"#d5e4f7", "#b4d0f3", "#8db9ef"}, {"#f9dcd8", "#f7bab2", "#f4958a"}};
    const double change = fabs(weight->all - weight->base) / MAX(weight->all, weight->base);
    return change < 0.05 ? "#e3e5e9" : colours[weight->all > weight->base][(change >= 0.25) + (change >= 0.5)];
}

/* The colours have the meanings that they have on the page. `place` is NULL for the root and for a thread. */
static const char *fill_of(const struct box *box, const ph_profile_place *place, const char *name)
{
    enum { SHADES = 4 };
    static const char *const user[SHADES] = {"#f7a072", "#f9b872", "#f8cd7e", "#f6ab63"};
    static const char *const kernel[SHADES] = {"#9fd3a0", "#b3dc9c", "#8fcfae", "#a9d9b4"};
    static const char *const off_cpu[SHADES] = {"#9cc3f0", "#aecbf5", "#8fc7ea", "#b4d4f0"};
    if (!place || name[0] == '[')
        return "#d6d9de";
    unsigned shade = 0;
    for (const char *at = name; *at; at++)
        shade += (unsigned char)*at;
    return (2 * box->weight.off_cpu > box->weight.all ? off_cpu
            : place->flags & PH_PLACE_KERNEL          ? kernel
                                                      : user)[shade % SHADES];
}

static void write_label(ph_host *host, struct drawing *drawing, const char *name, size_t most_letters)
{
    size_t kept = 0;
    size_t letters = 0;
    for (size_t end = 0; name[end] && letters <= most_letters; letters++) {
        kept = letters < most_letters ? end : kept;
        const size_t length = ph_utf8_length(name + end);
        end += length ? length : 1;
    }
    if (letters > most_letters) {
        drawing->scratch.length = 0;
        ph_text_write(host, &drawing->scratch, name, kept);
        ph_text_add(host, &drawing->scratch, "…");
        name = ph_text_string(host, &drawing->scratch);
    }
    ph_print_escaped(host, PH_AS_MARKUP, name);
}

static void write_box(ph_host *host, struct drawing *drawing, const struct box *box)
{
    const ph_profile_tables *tables = drawing->tables;
    const ph_profile_place *place = box->key & THREAD_KEY ? NULL : ph_tables_place(tables, (uint32_t)box->key);
    const char *name = place ? place->label : box->key == ROOT_KEY ? "all" : tables->strings[(uint32_t)box->key];
    const double x = MARGIN + box->before.all * drawing->pixels_per_weight;
    const double width = box->weight.all * drawing->pixels_per_weight;
    const size_t y =
        HEADING_HEIGHT + ROW_HEIGHT * (drawing->style->inverted ? box->depth : drawing->rows - 1 - box->depth);

    ph_print(host, "<g><title>");
    ph_print_escaped(host, PH_AS_MARKUP, name);
    ph_print(host, " (");
    write_weight(host, tables, box->weight.all);
    ph_printf(host, ", %.2f%%", 100 * box->weight.all / drawing->total);
    if (tables->base_recordings) {
        ph_print(host, "; base: ");
        write_weight(host, tables, box->weight.base);
    }
    ph_printf(host, ")</title><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>", x, y, width,
              ROW_HEIGHT - 1, tables->base_recordings ? fill_of_change(&box->weight) : fill_of(box, place, name));
    const double letters = (width - 2 * TEXT_INSET) / LETTER_WIDTH;
    if (letters >= FEWEST_LETTERS) {
        ph_printf(host, "<text x=\"%.2f\" y=\"%zu\">", x + TEXT_INSET, y + TEXT_BASELINE);
        write_label(host, drawing, name, (size_t)letters);
        ph_print(host, "</text>");
    }
    ph_print(host, "</g>\n");
}

static void write_heading(ph_host *host, const struct drawing *drawing)
{
    const ph_profile_tables *tables = drawing->tables;
    ph_printf(host, "<text x=\"%d\" y=\"24\" font-family=\"sans-serif\" font-size=\"17\" font-weight=\"bold\">",
              MARGIN);
    ph_print_escaped(host, PH_AS_MARKUP, drawing->style->title);
    ph_printf(host, "</text>\n<text x=\"%d\" y=\"42\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#5b6470\">",
              MARGIN);
    if (tables->event_count) {
        ph_print_escaped(host, PH_AS_MARKUP, tables->strings[tables->events->name]);
        ph_print(host, ": ");
        write_weight(host, tables, drawing->total);
    } else {
        ph_print(host, "No samples");
    }
    ph_print(host, "</text>\n");
}

void write_svg(ph_host *host, const struct graph_style *style)
{
    const ph_profile_tables *tables =
        ph_profile_read_tables(host, FOR_WRITING | PH_TABLES_JOIN_STEPS | PH_TABLES_NOTE_LEFT_OUT, 0);
    struct drawing drawing = {tables, style, .label_of_place = join_labels(host, tables)};
    lay_out(host, &drawing);
    const size_t height = HEADING_HEIGHT + ROW_HEIGHT * drawing.rows + MARGIN;
    ph_printf(host,
              "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
              "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%" PRId64 "\" height=\"%zu\" viewBox=\"0 0 %" PRId64
              " %zu\" font-family=\"monospace\" font-size=\"11\" fill=\"#1c2128\">\n"
              "<style>g rect{stroke:#fff;stroke-width:.25}</style>\n"
              "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
              style->width, height, style->width, height);
    write_heading(host, &drawing);
    for (size_t at = drawing.boxes.count; at--;)
        write_box(host, &drawing, &drawing.boxes.rows[at]);
    ph_print(host, "</svg>\n");
}
