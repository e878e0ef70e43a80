#include "machine/machine.h"

#include "unit.h"

enum { LEADER = 10, SECOND = 11, THIRD = 12 };

static const ph_sample origin = {.time = 1, .mode = PH_MODE_USER};

static int open_machine(void **state)
{
    struct recording *recording = recording_new("-");
    recording->view.arch = "x86_64";
    struct machine *machine = *state = machine_new(recording);
    for (int32_t tid = LEADER; tid <= THIRD; tid++)
        machine_thread(machine, LEADER, tid);
    return 0;
}

static int close_machine(void **state)
{
    struct machine *machine = *state;
    struct recording *recording = (struct recording *)machine->recording;
    machine_free(machine);
    recording_free(recording);
    return 0;
}

static void end(struct machine *machine, int32_t tid)
{
    machine_exit(machine, &(ph_task_record){.origin = &origin, .pid = LEADER, .tid = tid});
}

static const struct thread *exec(struct machine *machine)
{
    machine_comm(machine, &(ph_comm_record){.flags = PH_COMM_EXEC, .origin = &origin, .pid = LEADER, .tid = LEADER},
                 "next");
    return machine_find_thread(machine, LEADER);
}

static const struct module *map(struct machine *machine, const char *path, uint64_t start, uint64_t inode,
                                uint64_t generation)
{
    ph_mmap_record record = {.origin = &origin,
                             .pid = LEADER,
                             .tid = LEADER,
                             .start = start,
                             .length = 4096,
                             .path = path,
                             .inode = inode,
                             .inode_generation = generation};
    machine_mmap(machine, &record);
    return machine->modules.by_id.items[record.module];
}

TEST(an_exec_from_a_second_thread_goes_on_as_the_first)
{
    struct machine *machine = *state;
    end(machine, THIRD);
    end(machine, LEADER);
    const struct thread *leader = exec(machine);
    assert_ptr_equal(leader->exec_caller, machine_find_thread(machine, SECOND));
    assert_true(leader->exec_caller->exited && !leader->exited);
    assert_int_equal(leader->process->live_threads, 1);
    assert_null(exec(machine)->exec_caller);
}

TEST(an_exec_from_the_first_thread_has_no_other_caller_even_if_an_exit_was_lost)
{
    struct machine *machine = *state;
    end(machine, THIRD);
    assert_null(exec(machine)->exec_caller);
    assert_true(machine_find_thread(machine, SECOND)->exited);
}

TEST(a_process_is_32_bit_through_a_fork_and_until_an_exec)
{
    struct machine *machine = *state;
    map(machine, "[vdso]", 0xf7f00000, 0, 0);
    machine_fork(machine, &(ph_task_record){
                              .origin = &origin, .pid = 20, .tid = 20, .parent_pid = LEADER, .parent_tid = SECOND});
    assert_false(exec(machine)->process->is_32_bit);
    assert_true(machine_find_thread(machine, 20)->process->is_32_bit);
}

TEST(a_file_is_its_inode_and_generation_of_which_the_second_may_be_unknown)
{
    struct machine *machine = *state;
    const struct module *first = map(machine, "/app", 0x1000, 5, 0);
    assert_ptr_equal(map(machine, "/app", 0x1000, 5, 70), first);
    assert_ptr_equal(map(machine, "/app", 0x1000, 5, 0), first);
    assert_false(first->shares_path);
    const struct module *second = map(machine, "/app", 0x1000, 5, 71);
    assert_true(second != first && first->shares_path && second->shares_path);
    assert_ptr_equal(map(machine, "/app", 0x1000, 5, 70), first);
}

#define MACHINE_TEST(name) cmocka_unit_test_setup_teardown(name, open_machine, close_machine)

RUN_TESTS(MACHINE_TEST(an_exec_from_a_second_thread_goes_on_as_the_first),
          MACHINE_TEST(an_exec_from_the_first_thread_has_no_other_caller_even_if_an_exit_was_lost),
          MACHINE_TEST(a_process_is_32_bit_through_a_fork_and_until_an_exec),
          MACHINE_TEST(a_file_is_its_inode_and_generation_of_which_the_second_may_be_unknown))
