#include "scaffold/skeleton_plan.h"

#include <ctype.h>

#include "system/messages.h"

/* The keywords of C and Rust, the macros in lower case that a plugin may see, and the skeleton's own names. */
static const char reserved_words[] =
    " abstract alignas alignof as asm async auto await become bool box break case char const constexpr continue crate"
    " default do double dyn else enum errno extern false final float fn for gen goto host i386 if impl in inline int"
    " let linux long loop macro match mod move mut nullptr override print_origin priv pub ref register restrict return"
    " sample self short signed sizeof static static_assert stderr stdin stdout struct super switch thread_local trait"
    " true try type typedef typeof typeof_unqual union unix unsafe unsigned unsized use virtual void volatile where"
    " while yield ";

/* Words in lower case, with one '_' between them. */
static char *snake_case(const char *name)
{
    char *snake = must_allocate(strlen(name) + 1, 1);
    char *end = snake;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (!isalnum(*at))
            continue;
        if (end > snake && !isalnum(at[-1]))
            *end++ = '_';
        *end++ = (char)tolower(*at);
    }
    return snake;
}

/* An identifier like `name` that is not in `taken`, to which it is added. */
static const char *identifier(struct strings *taken, const char *name)
{
    AUTO_FREE char *snake = snake_case(name);
    AUTO_FREE char *spaced = must_format(" %s ", snake);
    const bool needs_prefix = !isalpha((unsigned char)snake[0]) || starts_with(snake, "ph_");
    const bool needs_suffix = strstr(reserved_words, spaced) || ends_with(snake, "_t");
    AUTO_FREE char *candidate = must_format("%s%s%s", needs_prefix ? "field" : "", snake, needs_suffix ? "_" : "");
    while (strings_find(taken, candidate) != NO_ID)
        append_format(&candidate, "%zu", taken->by_id.count + 1);
    const uint32_t id = strings_intern(taken, candidate);
    return taken->by_id.items[id];
}

static struct planned_handler *add_handler(struct skeleton_plan *plan, const char *event, bool starts_line)
{
    AUTO_FREE char *name = must_format("handle_%s", event);
    struct planned_handler *handler = ARRAY_PUSH(&plan->handlers);
    *handler = (struct planned_handler){event, identifier(&plan->functions, name), .starts_line = starts_line};
    return handler;
}

static bool is_plain(const char *event)
{
    while (isalnum((unsigned char)*event) || (*event && strchr("_-.:", *event)))
        event++;
    return !*event;
}

void skeleton_plan_add(struct skeleton_plan *plan, const struct format *format)
{
    if (!is_plain(format->name)) {
        note("the tracepoint %s gets no handler, as no kernel would call one so.", format->name);
        return;
    }
    const size_t count = plan->events.by_id.count;
    if (strings_intern(&plan->events, format->name) < count)
        return;
    const char *event = plan->events.by_id.items[count];

    struct strings parameters = {0};
    struct planned_handler *handler = add_handler(plan, event, true);
    for (const struct field *field = format->fields; field < format->fields + format->field_count; field++) {
        if (field->is_common)
            continue;
        if (handler->field_count == MAX_PLANNED_FIELDS)
            handler = add_handler(plan, event, false);
        handler->fields[handler->field_count++] = (struct planned_field){
            arena_string(&plan->arena, field->name),
            arena_string(&plan->arena, identifier(&parameters, field->name)),
            field->type,
        };
    }
    handler->ends_line = true;
    strings_free(&parameters);
}

void skeleton_plan_free(struct skeleton_plan *plan)
{
    free(plan->handlers.items);
    strings_free(&plan->events);
    strings_free(&plan->functions);
    arena_free(&plan->arena);
}
