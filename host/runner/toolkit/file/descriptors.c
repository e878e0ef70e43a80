#include "toolkit/file/descriptors.h"

#include <fcntl.h>

/* Some programs close every number up to their limit, which must not take a slot for each. */
enum { REMEMBERED_AS_CLOSED = 256 };

#define EACH_SLOT(slot, table) \
    for (struct slot * (slot) = (table)->slots.items; (slot) < (table)->slots.items + (table)->slots.count; (slot)++)

struct open_file *open_file_new(uint32_t kind, char *name)
{
    struct open_file *file = NEW(struct open_file);
    *file = (struct open_file){{sizeof(ph_file), kind, .name = name}, .references = 1};
    return file;
}

void open_file_release(struct open_file *file)
{
    if (!file || --file->references)
        return;
    free((char *)file->view.name);
    free(file);
}

static void cancel_look(const struct descriptors *table, struct slot *slot)
{
    struct open_file *file = slot->file;
    if (file && file->looked_in == table && file->looked_at == slot->number) {
        file->looked_in = NULL;
        file->look = 0;
        slot->was_looked_up = false;
    }
}

static void close_slot(const struct descriptors *table, struct slot *slot)
{
    cancel_look(table, slot);
    open_file_release(slot->file);
    *slot = (struct slot){slot->number, SLOT_CLOSED};
}

static void doubt(struct descriptors *table, int32_t number)
{
    table->least_doubted = MIN(table->least_doubted, number);
    table->most_doubted = MAX(table->most_doubted, number);
}

struct descriptors *descriptors_new(int32_t pid)
{
    struct descriptors *table = NEW(struct descriptors);
    *table = (struct descriptors){.references = 1, .folder.number = AT_FDCWD, .origin = pid};
    return table;
}

struct descriptors *descriptors_copy(const struct descriptors *table)
{
    struct descriptors *copy = NEW(struct descriptors);
    *copy = *table;
    copy->references = 1;
    copy->changes_under_way = 0;
    copy->is_torn = copy->folder_is_torn = false;
    copy->slots = (__typeof__(copy->slots)){0};
    ARRAY_RESERVE(&copy->slots, table->slots.count);
    EACH_SLOT(slot, table)
    {
        *ARRAY_PUSH(&copy->slots) = (struct slot){slot->number, slot->state, slot->at_exec, open_file_hold(slot->file)};
    }
    open_file_hold(copy->folder.file);
    if (table->is_torn)
        descriptors_forget_all(copy, table->origin);
    return copy;
}

void descriptors_forget_all(struct descriptors *table, int32_t pid)
{
    EACH_SLOT(slot, table)
    close_slot(table, slot);
    close_slot(table, &table->folder);
    table->slots.count = 0;
    table->origin = pid;
    table->open_below = 0;
    table->is_complete = table->has_unseen = false;
}

void descriptors_release(struct descriptors *table)
{
    if (!table || --table->references)
        return;
    descriptors_forget_all(table, 0);
    free(table->slots.items);
    free(table);
}

/* The first slot whose number is not below `number`. Most tables have no holes. */
static size_t place_of(const struct descriptors *table, uint32_t number)
{
    if (LIKELY(number < table->slots.count && (uint32_t)table->slots.items[number].number == number))
        return number;
    size_t low = 0;
    for (size_t high = table->slots.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if ((uint32_t)table->slots.items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct slot *descriptors_find(struct descriptors *table, int32_t number)
{
    if (number == AT_FDCWD)
        return &table->folder;
    const size_t at = place_of(table, (uint32_t)number);
    return at < table->slots.count && table->slots.items[at].number == number ? &table->slots.items[at] : NULL;
}

void descriptors_set(struct descriptors *table, struct slot slot)
{
    struct slot *known = descriptors_find(table, slot.number);
    if (slot.state == SLOT_PERHAPS_OPEN && slot.number >= 0)
        doubt(table, slot.number);
    if (known) {
        close_slot(table, known);
        *known = slot;
        return;
    }
    const size_t at = place_of(table, (uint32_t)slot.number);
    (void)ARRAY_PUSH(&table->slots);
    memmove(table->slots.items + at + 1, table->slots.items + at, (table->slots.count - 1 - at) * sizeof slot);
    table->slots.items[at] = slot;
}

void descriptors_add(struct descriptors *table, struct slot slot)
{
    table->open_below = MAX(table->open_below, slot.number);
    descriptors_set(table, slot);
}

void descriptors_close(struct descriptors *table, uint32_t first, uint32_t last)
{
    for (size_t at = place_of(table, first); at < table->slots.count && (uint32_t)table->slots.items[at].number <= last;
         at++)
        close_slot(table, &table->slots.items[at]);
    for (uint32_t number = first; number <= last && number < REMEMBERED_AS_CLOSED; number++)
        if (!table->is_complete || (int32_t)number < table->open_below)
            descriptors_set(table, (struct slot){(int32_t)number, SLOT_CLOSED});
    /* What was known to be open there has no slot to say that it is not. */
    if (last >= REMEMBERED_AS_CLOSED && (first < last || !descriptors_find(table, (int32_t)first)))
        table->open_below = (int32_t)MIN((uint32_t)table->open_below, MAX(first, REMEMBERED_AS_CLOSED));
}

void descriptors_close_at_exec(struct descriptors *table, uint32_t first, uint32_t last)
{
    for (size_t at = place_of(table, first); at < table->slots.count && (uint32_t)table->slots.items[at].number <= last;
         at++)
        table->slots.items[at].at_exec = CLOSES_AT_EXEC;
}

void descriptors_cancel_look(struct descriptors *table, int32_t number)
{
    struct slot *slot = descriptors_find(table, number);
    if (slot)
        cancel_look(table, slot);
}

void descriptors_exec(struct descriptors *table)
{
    EACH_SLOT(slot, table)
    {
        if (slot->at_exec == CLOSES_AT_EXEC)
            close_slot(table, slot);
        else if (slot->at_exec == UNKNOWN_AT_EXEC && slot->file)
            slot->state = SLOT_PERHAPS_OPEN;
    }
    table->open_below = table->least_doubted = 0;
    table->most_doubted = INT32_MAX;
}

bool descriptors_next_pair(struct descriptors *table, int32_t numbers[2])
{
    size_t found = 0;
    size_t at = 0;
    for (int32_t number = 0; !table->has_unseen && found < 2 && number < INT32_MAX; number++) {
        const int32_t next_slot = at < table->slots.count ? table->slots.items[at].number : INT32_MAX;
        if (number < table->open_below)
            number = MIN(next_slot, table->open_below);
        if (number == INT32_MAX)
            break;
        const struct slot *slot = number == next_slot ? &table->slots.items[at++] : NULL;
        if (slot ? slot->state == SLOT_CLOSED : table->is_complete)
            numbers[found++] = number;
        else if (number >= table->open_below && (!slot || slot->state != SLOT_OPEN))
            return false;
    }
    return found == 2;
}

void descriptors_add_unseen(struct descriptors *table)
{
    table->has_unseen = true;
    for (size_t at = place_of(table, (uint32_t)table->least_doubted);
         at < table->slots.count && table->slots.items[at].number <= table->most_doubted; at++) {
        struct slot *slot = &table->slots.items[at];
        if (slot->state == SLOT_PERHAPS_OPEN && slot->number >= table->open_below)
            close_slot(table, slot);
        else if (slot->state == SLOT_PERHAPS_OPEN)
            slot->state = SLOT_OPEN;
    }
    table->least_doubted = INT32_MAX;
    table->most_doubted = 0;
}
