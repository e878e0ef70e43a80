/* Random opens, closes, forks and execs, some of them unseen, against the kernel's own table as a plain array. */
#include "unit.h"

#include "toolkit/file/descriptors.h"

/* It reaches past the numbers that are remembered as closed. */
enum { NUMBERS = 400 };

struct model {
    uint64_t seed;
    struct descriptors *table;
    /* Each has a reference, or is NULL when it is closed. */
    struct open_file *files[NUMBERS];
    bool closes_at_exec[NUMBERS];
    size_t pairs;
};

static int32_t below(struct model *model, int32_t limit)
{
    return (int32_t)random_below(&model->seed, (uint64_t)limit);
}

static int32_t lowest_free(const struct model *model, int32_t number)
{
    while (number < NUMBERS && model->files[number])
        number++;
    return number;
}

static void close_in_kernel(struct model *model, int32_t number)
{
    open_file_release(model->files[number]);
    model->files[number] = NULL;
}

/* Returns the slot for a table that is told of it. */
static struct slot open_in_kernel(struct model *model, int32_t number)
{
    close_in_kernel(model, number);
    model->files[number] = open_file_new(PH_FILE_PATH, must_copy("/file"));
    const bool closes = model->closes_at_exec[number] = !below(model, 8);
    const enum at_exec at_exec = !below(model, 50) ? UNKNOWN_AT_EXEC : closes ? CLOSES_AT_EXEC : STAYS_AT_EXEC;
    return (struct slot){number, SLOT_OPEN, at_exec, model->files[number]};
}

static struct slot held(struct slot slot)
{
    open_file_hold(slot.file);
    return slot;
}

static void make_pair(struct model *model)
{
    int32_t numbers[2];
    const bool is_known = descriptors_next_pair(model->table, numbers);
    model->pairs += is_known;
    if (!is_known)
        descriptors_add_unseen(model->table);
    for (size_t end = 0; end < 2; end++) {
        const struct slot slot = open_in_kernel(model, lowest_free(model, 0));
        if (is_known) {
            assert_int_equal(numbers[end], slot.number);
            descriptors_add(model->table, held(slot));
        }
    }
}

static void change_range(struct model *model, bool closes_now)
{
    const int32_t first = below(model, NUMBERS);
    const int32_t last = below(model, 3) ? first : first + below(model, NUMBERS - first);
    (closes_now ? descriptors_close : descriptors_close_at_exec)(model->table, (uint32_t)first, (uint32_t)last);
    for (int32_t number = first; number <= last; number++) {
        model->closes_at_exec[number] = true;
        if (closes_now)
            close_in_kernel(model, number);
    }
}

static void step(struct model *model)
{
    const int32_t deed = below(model, 100);
    const int32_t lowest = lowest_free(model, 0);
    const bool has_room = lowest_free(model, lowest + 1) < NUMBERS;
    if (deed < 50 && has_room) {
        descriptors_add(model->table, held(open_in_kernel(model, lowest)));
    } else if (deed < 65 && has_room) {
        make_pair(model);
    } else if (deed < 75) {
        descriptors_set(model->table, held(open_in_kernel(model, below(model, NUMBERS))));
    } else if (deed < 94) {
        change_range(model, deed < 92);
    } else if (deed < 97) {
        struct descriptors *child = descriptors_copy(model->table);
        descriptors_release(model->table);
        model->table = child;
    } else if (deed < 99 && model->table->is_complete) {
        descriptors_exec(model->table);
        for (int32_t number = 0; number < NUMBERS; number++)
            if (model->closes_at_exec[number])
                close_in_kernel(model, number);
    } else if (deed == 99 && has_room) {
        open_in_kernel(model, lowest);
        descriptors_add_unseen(model->table);
    }
}

/* A descriptor may be unknown, but never has another's file. */
static void check(struct model *model)
{
    for (int32_t number = 0; number < NUMBERS; number++) {
        const struct slot *slot = descriptors_find(model->table, number);
        if (slot && slot->file && (slot->state == SLOT_OPEN || model->files[number]))
            assert_ptr_equal(slot->file, model->files[number]);
        else if (model->table->is_complete && !model->table->has_unseen && !(slot && slot->file))
            assert_null(model->files[number]);
    }
}

static void check_runs(bool is_complete)
{
    size_t pairs = 0;
    for (uint64_t run = 0; run < 150; run++) {
        struct model model = {run << 32, descriptors_new(1)};
        model.table->is_complete = is_complete;
        for (int32_t number = 0, count = run % 2 ? 300 : 3; number < count; number++) {
            const struct slot slot = open_in_kernel(&model, number);
            if (is_complete)
                descriptors_add(model.table, held(slot));
        }
        for (int steps = 0; steps < 80; steps++) {
            step(&model);
            check(&model);
        }
        descriptors_release(model.table);
        for (int32_t number = 0; number < NUMBERS; number++) {
            assert_true(!model.files[number] || model.files[number]->references == 1);
            close_in_kernel(&model, number);
        }
        pairs += model.pairs;
    }
    assert_true(pairs > 10);
}

TEST(a_table_that_was_seen_from_its_start_has_every_file)
{
    check_runs(true);
}

TEST(a_table_after_an_attach_has_no_wrong_file)
{
    check_runs(false);
}

TEST(a_range_frees_the_numbers_that_were_only_known_to_be_open)
{
    struct descriptors *table = descriptors_new(1);
    int32_t numbers[2];
    descriptors_add(table, (struct slot){300, SLOT_OPEN, STAYS_AT_EXEC, open_file_new(PH_FILE_PATH, must_copy("/"))});
    descriptors_close(table, 255, UINT32_MAX);
    assert_false(descriptors_next_pair(table, numbers));
    descriptors_release(table);
}

TEST(a_wild_number_takes_no_time)
{
    struct descriptors *table = descriptors_new(1);
    int32_t numbers[2];
    descriptors_add(table,
                    (struct slot){INT32_MAX, SLOT_OPEN, STAYS_AT_EXEC, open_file_new(PH_FILE_PATH, must_copy("/"))});
    for (int times = 0; times < 1000; times++)
        assert_false(descriptors_next_pair(table, numbers));
    descriptors_release(table);
}

TEST(a_look_ends_when_its_descriptor_is_about_to_be_replaced)
{
    struct descriptors *table = descriptors_new(1);
    struct open_file *file = open_file_new(PH_FILE_UNKNOWN, must_copy("[unknown]"));
    descriptors_set(table, (struct slot){1, SLOT_OPEN, STAYS_AT_EXEC, file});
    descriptors_set(table, (struct slot){2, SLOT_OPEN, STAYS_AT_EXEC, open_file_hold(file)});
    file->look = 7;
    file->looked_in = table;
    file->looked_at = 1;
    descriptors_cancel_look(table, 2);
    assert_int_equal(file->look, 7);
    descriptors_cancel_look(table, 1);
    assert_int_equal(file->look, 0);
    descriptors_release(table);
}

RUN_TESTS(cmocka_unit_test(a_table_that_was_seen_from_its_start_has_every_file),
          cmocka_unit_test(a_table_after_an_attach_has_no_wrong_file),
          cmocka_unit_test(a_range_frees_the_numbers_that_were_only_known_to_be_open),
          cmocka_unit_test(a_wild_number_takes_no_time),
          cmocka_unit_test(a_look_ends_when_its_descriptor_is_about_to_be_replaced))
