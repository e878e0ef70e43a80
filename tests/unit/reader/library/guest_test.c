/* What the library does to the program around it, and what it makes of files that change, through its public calls. */
#include "unit.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <linux/perf_event.h>
#include <perfhost/abi/reader.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Enough samples for several megabytes, of which the reader takes in one at a time. */
enum { SAMPLES = 200000, SAMPLES_IN_ROUND = 1000, PID = 5 << 20, BASE = 1 << 28, RECORD_ATTR = 64, RECORD_ROUND = 68 };

static char folder[] = "/tmp/perfhost-guest-XXXXXX";
static const char *const made_files[] = {"one", "other", "app"};

static __attribute__((noinline)) void put_record(FILE *file, uint32_t type, const void *body, size_t size)
{
    const struct perf_event_header header = {type, PERF_RECORD_MISC_USER, (uint16_t)(sizeof header + size)};
    fwrite(&header, sizeof header, 1, file);
    fwrite(body, 1, size, file);
}

static int find_offset(struct dl_phdr_info *program, size_t size, void *address)
{
    uint64_t *offset = address;
    const uint64_t linked = *offset - program->dlpi_addr;
    for (const ElfW(Phdr) *part = program->dlpi_phdr; part < program->dlpi_phdr + program->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && linked - part->p_vaddr < part->p_filesz)
            *offset = linked - part->p_vaddr + part->p_offset;
    return 1;
}

/* In pipe layout. The samples are in put_record and find_offset by turns, in a copy of this program called "app". */
static void put_recording(FILE *file, uint64_t samples)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attr,
                                         .sample_period = 1,
                                         .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                         .sample_id_all = 1};
    const uint64_t header[2] = {0x32454c4946524550, 2 * sizeof(uint64_t)};
    struct {
        uint32_t pid, tid;
        uint64_t start, size, offset;
        char path[64];
        uint64_t origin[2];
    } mapping = {PID, PID, BASE, BASE, 0, "", {0, 1}};
    uint64_t offsets[] = {(uintptr_t)put_record, (uintptr_t)find_offset};
    for (size_t at = 0; at < LENGTH_OF(offsets); at++)
        dl_iterate_phdr(find_offset, &offsets[at]);
    snprintf(mapping.path, sizeof mapping.path, "%s/app", folder);
    fwrite(header, sizeof header, 1, file);
    put_record(file, RECORD_ATTR, &attr, sizeof attr);
    put_record(file, PERF_RECORD_MMAP, &mapping, sizeof mapping);
    for (uint64_t at = 0; at < samples; at++) {
        const uint64_t sample[] = {BASE + offsets[at % 2], (uint64_t)PID << 32 | PID, 2 + at};
        put_record(file, PERF_RECORD_SAMPLE, sample, sizeof sample);
        if (at % SAMPLES_IN_ROUND == 0)
            put_record(file, RECORD_ROUND, "", 0);
    }
}

static void write_recording(const char *path)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    put_recording(file, SAMPLES);
    assert_int_equal(fclose(file), 0);
}

static void copy_program(void)
{
    char bytes[1 << 16];
    FILE *from = fopen("/proc/self/exe", "re");
    FILE *to = fopen("app", "we");
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, from));)
        fwrite(bytes, 1, size, to);
    fclose(from);
    assert_int_equal(fclose(to), 0);
}

static ph_recording_reader *open_recording(const char *path)
{
    return ph_recording_open(path, &(ph_read_options){.size = sizeof(ph_read_options), .symfs = "/"});
}

static const char *next_name(ph_recording_reader *reader)
{
    ph_host *host = ph_recording_host(reader);
    const ph_sample *sample = ph_recording_next_sample(reader);
    return sample ? host->symbol(host, host->frame_symbol(host, host->sample_frame(host, sample)))->name : NULL;
}

static size_t count_entries(const char *path)
{
    size_t count = 0;
    DIR *listing = opendir(path);
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

static size_t count_inherited_descriptors(void)
{
    size_t count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) == 0;
    return count;
}

/* The kernel lists a thread for a moment after it was joined. */
static bool threads_come_down_to(size_t count)
{
    for (int tries = 0; tries < 10000 && count_entries("/proc/self/task") > count; tries++)
        usleep(1000);
    return count_entries("/proc/self/task") == count;
}

static void *count_threads(void *count)
{
    *(size_t *)count = count_entries("/proc/self/task");
    return NULL;
}

TEST(a_reader_leaves_the_process_as_it_was)
{
    /* A sanitizer starts a thread of its own with the first one. */
    pthread_t first;
    size_t threads;
    pthread_create(&first, NULL, count_threads, &threads);
    pthread_join(first, NULL);
    struct sigaction actions[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &actions[number]);
    write_recording("other");
    assert_int_equal(truncate("other", (1 << 20) + 1), 0);
    const int printed = memfd_create("printed", MFD_CLOEXEC);
    const int streams[] = {fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
    const size_t descriptors = count_entries("/proc/self/fd");
    const size_t inherited = count_inherited_descriptors();
    fflush(NULL);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);

    size_t names = 0;
    size_t errors = 0;
    size_t most_inherited = 0;
    static const char *const paths[] = {"one", "other", "app", "absent", "."};
    for (size_t at = 0; at < LENGTH_OF(paths); at++) {
        ph_recording_reader *reader = open_recording(paths[at]);
        for (const char *name; (name = next_name(reader));)
            names += starts_with(name, "put_record") || starts_with(name, "find_offset");
        errors += ph_recording_error(reader) != NULL;
        most_inherited = MAX(most_inherited, count_inherited_descriptors());
        ph_recording_close(reader);
    }
    ph_recording_close(open_recording("one"));

    fflush(NULL);
    dup2(streams[0], STDOUT_FILENO);
    dup2(streams[1], STDERR_FILENO);
    assert_true(names > SAMPLES);
    assert_int_equal(errors, LENGTH_OF(paths) - 1);
    assert_int_equal(lseek(printed, 0, SEEK_END), 0);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    assert_int_equal(most_inherited, inherited);
    assert_true(threads_come_down_to(threads - 1));
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        assert_true(action.sa_handler == actions[number].sa_handler);
    }
    close(printed);
    close(streams[0]);
    close(streams[1]);
}

TEST(a_reader_of_a_silent_pipe_takes_no_signal_and_closes)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    FILE *pipe = fdopen(ends[1], "w");
    put_recording(pipe, 2);
    fflush(pipe);
    AUTO_FREE char *path = must_format("/proc/self/fd/%d", ends[0]);
    ph_recording_reader *reader = open_recording(path);
    assert_null(ph_recording_error(reader));

    /* On a thread of the reader's, it would end the process. */
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &ours, NULL);
    kill(getpid(), SIGUSR1);
    ph_recording_close(reader);
    assert_int_equal(sigwaitinfo(&ours, NULL), SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    fclose(pipe);
    close(ends[0]);
}

TEST(a_binary_that_claims_too_many_sections_is_no_lack_of_memory)
{
    const struct {
        Elf64_Ehdr header;
        Elf64_Shdr first;
    } start = {{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                .e_shoff = sizeof(Elf64_Ehdr),
                .e_shentsize = sizeof(Elf64_Shdr)},
               {.sh_size = UINT32_MAX}};
    const int descriptor = open("app", O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(write(descriptor, &start, sizeof start), sizeof start);
    const bool has_hole = ftruncate(descriptor, (off_t)1 << 39) == 0;
    close(descriptor);
    ph_recording_reader *reader = open_recording("one");
    assert_string_equal(next_name(reader), "[unknown]");
    ph_recording_close(reader);
    copy_program();
    if (!has_hole)
        skip();
}

/* cmocka puts back its own handler after each test, so the rest run in a child, which returns what went wrong. */
static int status_of(int (*test)(void))
{
    int status;
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGBUS, SIG_DFL);
        _exit(test());
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

struct reading {
    const char *path;
    /* Where to cut it after the first sample, or -1. */
    off_t cut;
    uint64_t samples;
    bool is_in_order;
    int error;
};

static void *read_all(void *argument)
{
    struct reading *reading = argument;
    ph_recording_reader *reader = open_recording(reading->path);
    reading->is_in_order = true;
    for (const ph_sample *sample; (sample = ph_recording_next_sample(reader)); reading->samples++) {
        reading->is_in_order &= sample->time == 2 + reading->samples;
        if (!reading->samples && reading->cut >= 0 && truncate(reading->path, reading->cut) != 0)
            break;
    }
    const ph_read_error *error = ph_recording_error(reader);
    reading->error = !error ? -1 : strstr(error->message, "other was cut short") ? (int)error->kind : -2;
    ph_recording_close(reader);
    return NULL;
}

static struct reading read_beside_another(off_t cut)
{
    struct reading whole = {"one", -1};
    struct reading other = {"other", cut};
    pthread_t thread;
    ph_catch_file_faults();
    pthread_create(&thread, NULL, read_all, &whole);
    read_all(&other);
    pthread_join(thread, NULL);
    if (whole.samples != SAMPLES || !whole.is_in_order || whole.error != -1)
        _exit(2);
    return other;
}

static int cut_ahead(void)
{
    const struct reading other = read_beside_another(5000001);
    return other.error != PH_READ_ERROR_DAMAGED || !other.is_in_order || other.samples < SAMPLES / 2 ||
           other.samples >= SAMPLES;
}

static int cut_behind(void)
{
    return read_beside_another(0).error != PH_READ_ERROR_FAILED;
}

TEST(a_recording_that_is_cut_is_an_error_of_its_reader_alone)
{
    write_recording("other");
    assert_int_equal(status_of(cut_ahead), 0);
    write_recording("other");
    assert_int_equal(status_of(cut_behind), 0);
}

static int cut_binary(void)
{
    ph_catch_file_faults();
    ph_recording_reader *reader = open_recording("one");
    const char *before = next_name(reader);
    const bool is_right = truncate("app", 0) == 0 && strcmp(next_name(reader), "[unknown]") == 0 &&
                          starts_with(before, "put_record") && !ph_recording_error(reader);
    ph_recording_close(reader);
    return !is_right;
}

TEST(a_binary_that_is_cut_gives_no_more_names_and_spoils_none)
{
    assert_int_equal(status_of(cut_binary), 0);
    copy_program();
}

static int fault_elsewhere(void)
{
    ph_catch_file_faults();
    ph_catch_file_faults();
    return *(volatile char *)mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", MFD_CLOEXEC), 0);
}

static void exit_with_signal(int number)
{
    _exit(number);
}

static int fault_with_handler(void)
{
    signal(SIGBUS, exit_with_signal);
    return fault_elsewhere();
}

TEST(the_programs_own_fault_goes_where_it_went_before)
{
    const int handled = status_of(fault_with_handler);
    assert_true(WIFEXITED(handled) && WEXITSTATUS(handled) == SIGBUS);
    const int unhandled = status_of(fault_elsewhere);
    assert_true(WIFSIGNALED(unhandled) && WTERMSIG(unhandled) == SIGBUS);
}

static int set_up(void **state)
{
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    copy_program();
    write_recording("one");
    return 0;
}

static int tear_down(void **state)
{
    for (size_t at = 0; at < LENGTH_OF(made_files); at++)
        unlink(made_files[at]);
    return rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_leaves_the_process_as_it_was),
        cmocka_unit_test(a_reader_of_a_silent_pipe_takes_no_signal_and_closes),
        cmocka_unit_test(a_binary_that_claims_too_many_sections_is_no_lack_of_memory),
        cmocka_unit_test(a_recording_that_is_cut_is_an_error_of_its_reader_alone),
        cmocka_unit_test(a_binary_that_is_cut_gives_no_more_names_and_spoils_none),
        cmocka_unit_test(the_programs_own_fault_goes_where_it_went_before),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
