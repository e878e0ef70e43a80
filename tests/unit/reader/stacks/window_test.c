/* Which samples the window has a chain ready for. The one worker is kept busy, and the test runs its jobs instead. */
#include "unit.h"

#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include "delivery/reader.h"
#include "stacks/stacks_private.h"
#include "util/os/files.h"

enum { SAMPLES = 1500, CODE = 0x400000, PAGE = 0x1000, STACK = 0x70000000, STEADY = 5, CHANGING = 6 };

struct scene {
    int descriptor;
    uint64_t time;
    struct read_settings settings;
    struct binary_cache *binary_cache;
    ph_recording_reader *reader;
    sem_t worker_is_held;
    sem_t worker_may_go;
};

static void put_record(struct scene *scene, uint32_t type, const void *body, size_t size)
{
    const record_header header = {type, PH_MODE_USER, (uint16_t)(sizeof header + size)};
    assert_true(write_all(scene->descriptor, &header, sizeof header) && write_all(scene->descriptor, body, size));
}

static uint64_t as_pid_and_tid(uint64_t pid)
{
    return pid << 32 | pid;
}

static void put_mapping(struct scene *scene, uint64_t pid, uint64_t start)
{
    uint64_t body[] = {as_pid_and_tid(pid), start, PAGE, 0, 0, as_pid_and_tid(pid), ++scene->time};
    strcpy((char *)&body[4], "//anon");
    put_record(scene, RECORD_MMAP, body, sizeof body);
}

/* Its one caller lies in the page after its own. */
static void put_sample(struct scene *scene, uint64_t pid)
{
    const uint64_t body[] = {CODE, as_pid_and_tid(pid), ++scene->time, 2, STACK, STACK, CODE, 16, 0, CODE + PAGE + 8,
                             16};
    put_record(scene, RECORD_SAMPLE, body, sizeof body);
}

static void begin_recording(struct scene *scene)
{
    enum { FRAME_STACK_AND_IP = 0x1c0 };
    const struct attr attr = {.size = sizeof attr,
                              .sample_type =
                                  PH_FIELD_IP | PH_FIELD_TID | PH_FIELD_TIME | PH_FIELD_REGS_USER | PH_FIELD_STACK_USER,
                              .flags = ATTR_SAMPLE_ID_ALL,
                              .user_register_mask = FRAME_STACK_AND_IP,
                              .user_stack_size = 16};
    const struct {
        uint64_t feature;
        uint32_t length;
        char name[12];
    } arch = {FEATURE_ARCH, 12, "x86_64"};
    *scene = (struct scene){.descriptor = memfd_create("recording", 0)};
    assert_true(write_all(scene->descriptor, (uint64_t[]){0x32454c4946524550, 16}, 16));
    put_record(scene, RECORD_ATTR, &attr, sizeof attr);
    put_record(scene, RECORD_FEATURE, &arch, sizeof arch);
    put_mapping(scene, STEADY, CODE);
    put_mapping(scene, CHANGING, CODE);
}

static void hold_worker(void *argument)
{
    struct scene *scene = argument;
    sem_post(&scene->worker_is_held);
    sem_wait(&scene->worker_may_go);
}

static void start_reading(struct scene *scene, uint32_t threads)
{
    lseek(scene->descriptor, 0, SEEK_SET);
    scene->settings.symbols.threads = threads;
    scene->binary_cache = binary_cache_new(&scene->settings.symbols);
    scene->reader = reader_new(&scene->settings, scene->binary_cache, "-");
    assert_no_error(reader_open(scene->reader, (struct order_options){.descriptor = scene->descriptor}));
    assert_no_error(reader_start(scene->reader, NULL));
    sem_init(&scene->worker_is_held, 0, 0);
    sem_init(&scene->worker_may_go, 0, 0);
    if (background_add(scene->reader->session->background, hold_worker, scene))
        sem_wait(&scene->worker_is_held);
}

static void end_reading(struct scene *scene)
{
    sem_post(&scene->worker_may_go);
    reader_end(scene->reader);
    assert_no_error(scene->reader->error);
    reader_free(scene->reader);
    binary_cache_free(scene->binary_cache);
    close(scene->descriptor);
}

/* The number of frames in the chain that is ready for the current sample; 0 if none is. */
static size_t prepared_frames(struct scene *scene, const ph_sample *sample)
{
    struct session *session = scene->reader->session;
    const struct space *user = &session->machine->threads.items[sample->thread]->process->space;
    background_drain(session->background);
    const struct hashed_chain *found =
        window_take(session->stacks->window, sample, chain_context_of(user, &session->machine->kernel, UNMAPPED_KEPT));
    return found ? found->chain.count - 1 : 0;
}

TEST(chains_are_ready_once_stacks_have_been_asked_for)
{
    struct scene scene;
    begin_recording(&scene);
    for (size_t at = 0; at < SAMPLES; at++)
        put_sample(&scene, STEADY);
    start_reading(&scene, 2);
    size_t count = 0;
    for (const ph_sample *sample; (sample = ph_recording_next_sample(scene.reader)); count++)
        assert_int_equal(prepared_frames(&scene, sample), count >= 32);
    assert_int_equal(count, SAMPLES);
    end_reading(&scene);
}

TEST(a_change_of_mappings_holds_back_only_its_process_and_only_until_it_is_made)
{
    struct scene scene;
    begin_recording(&scene);
    for (size_t at = 0; at < SAMPLES; at++) {
        if (at == SAMPLES / 2)
            put_mapping(&scene, CHANGING, CODE + PAGE);
        put_sample(&scene, at % 2 ? STEADY : CHANGING);
    }
    start_reading(&scene, 2);
    size_t count = 0;
    for (const ph_sample *sample; (sample = ph_recording_next_sample(scene.reader)); count++) {
        const size_t frames = prepared_frames(&scene, sample);
        const bool has_changed = sample->pid == CHANGING && count >= SAMPLES / 2;
        const bool may_be_late = count < 32 || (has_changed && count < SAMPLES / 2 + 20);
        if (frames || !may_be_late)
            assert_int_equal(frames, 1 + has_changed);
    }
    assert_int_equal(count, SAMPLES);
    end_reading(&scene);
}

TEST(a_chain_from_another_generation_is_not_taken)
{
    struct scene scene;
    begin_recording(&scene);
    for (size_t at = 0; at < SAMPLES; at++)
        put_sample(&scene, STEADY);
    start_reading(&scene, 2);
    size_t frames = 0;
    for (size_t at = 0; at < 100; at++)
        frames = prepared_frames(&scene, ph_recording_next_sample(scene.reader));
    assert_int_equal(frames, 1);
    struct machine *machine = scene.reader->session->machine;
    machine_jit_code(machine, STEADY,
                     (struct mapping){CODE + PAGE, CODE + 2 * PAGE, 0, machine->modules.by_id.items[1]});
    assert_int_equal(prepared_frames(&scene, ph_recording_next_sample(scene.reader)), 0);
    end_reading(&scene);
}

TEST(one_thread_has_no_window)
{
    struct scene scene;
    begin_recording(&scene);
    start_reading(&scene, 1);
    assert_null(scene.reader->session->stacks->window);
    end_reading(&scene);
}

RUN_TESTS(cmocka_unit_test(chains_are_ready_once_stacks_have_been_asked_for),
          cmocka_unit_test(a_change_of_mappings_holds_back_only_its_process_and_only_until_it_is_made),
          cmocka_unit_test(a_chain_from_another_generation_is_not_taken), cmocka_unit_test(one_thread_has_no_window))
