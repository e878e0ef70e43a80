/* Sharing between recordings and threads, and containers. The test program serves as the binary. */
#include <link.h>

#include "binary/binary_private.h"
#include "reader/symbols/scene.h"

static __attribute__((noinline)) int landmark(struct dl_phdr_info *program, size_t size, void *load_address)
{
    *(uintptr_t *)load_address = program->dlpi_addr;
    return 1;
}

static uint64_t offset_of_landmark(void)
{
    uintptr_t load_address = 0;
    uint64_t offset = 0;
    dl_iterate_phdr(landmark, &load_address);
    struct elf_file *self = elf_file_open("/proc/self/exe");
    assert_true(self && elf_file_offset_of(self, (uintptr_t)landmark - load_address, &offset));
    elf_file_close(self);
    return offset;
}

static void put_self(const struct scene *scene, const char *path)
{
    struct bytes self;
    assert_true(map_regular_file("/proc/self/exe", &self));
    put_file(scene, path, "w", self);
    unmap_file(&self);
}

static const struct module *mapped(struct scene *scene, enum module_kind kind, const char *folder, const char *path)
{
    AUTO_FREE char *whole = must_format("%s%s", folder, path);
    return modules_intern(&scene->modules, &(struct module){.kind = kind, .file = whole, .pid = 77});
}

struct reader {
    pthread_t thread;
    struct symbolizer *symbolizer;
    const struct module *module;
    uint64_t offset;
    struct binary *binary;
    struct symbol_match match;
};

static void *read_names(void *argument)
{
    struct reader *reader = argument;
    symbolizer_prefetch(reader->symbolizer, reader->module);
    for (uint64_t offset = 0; offset < reader->offset; offset += 64)
        symbolizer_find(reader->symbolizer, reader->module, offset, &reader->match);
    symbolizer_find(reader->symbolizer, reader->module, reader->offset, &reader->match);
    reader->binary = symbolizer_binary(reader->symbolizer, reader->module);
    return NULL;
}

TEST(threads_share_the_symbols_of_copies_with_one_build_id)
{
    struct scene *scene = *state;
    static const char *const paths[] = {"/a", "/b", "/a", "/b"};
    put_self(scene, "/a");
    put_self(scene, "/b");
    struct reader readers[LENGTH_OF(paths)];
    for (size_t at = 0; at < LENGTH_OF(paths); at++)
        readers[at] = (struct reader){.symbolizer = symbolizer_new(scene->binary_cache, scene->recording),
                                      .module = mapped(scene, MODULE_FILE, scene->root, paths[at]),
                                      .offset = offset_of_landmark()};
    for (size_t at = 0; at < LENGTH_OF(paths); at++)
        assert_int_equal(pthread_create(&readers[at].thread, NULL, read_names, &readers[at]), 0);
    for (size_t at = 0; at < LENGTH_OF(paths); at++) {
        pthread_join(readers[at].thread, NULL);
        assert_string_equal(readers[at].match.name, "landmark");
        if (binary_build_id(readers[0].binary)->size > 0)
            assert_ptr_equal(readers[at].binary, readers[0].binary);
        symbolizer_free(readers[at].symbolizer);
    }
}

TEST(what_one_recording_found_does_not_change_the_names_of_another)
{
    struct scene *scene = *state;
    put_self(scene, "/here");
    const struct module *here = mapped(scene, MODULE_FILE, scene->root, "/here");
    assert_string_equal(name_at(scene, here, offset_of_landmark()), "landmark");
    const struct module gone = {.kind = MODULE_FILE,
                                .file = "/nowhere",
                                .build_id = *binary_build_id(symbolizer_binary(scene->symbolizer, here))};
    assert_string_equal(name_at(scene, modules_intern(&scene->modules, &gone), offset_of_landmark()), "none");
}

static void start_container(const struct scene *scene, const char *start_ticks)
{
    AUTO_FREE char *stat_line = must_format("77 (a) b) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 %s 0\n", start_ticks);
    put_text(scene, "/proc/self/ns/mnt", "");
    put_text(scene, "/proc/77/ns/mnt", "");
    put_text(scene, "/proc/77/exe", "");
    put_text(scene, "/proc/77/stat", stat_line);
    put_text(scene, "/proc/77/status", "Name:\ta\nNSpid:\t77\t5\nNSpgid:\t77\t6\n");
    put_text(scene, "/proc/77/root/tmp/perf-5.map", "1000 10 inside\n");
    put_self(scene, "/proc/77/root/contained/program");
}

TEST(a_running_container_gives_its_files_and_its_perf_map)
{
    struct scene *scene = *state;
    start_container(scene, "1");
    assert_string_equal(name_at(scene, mapped(scene, MODULE_FILE, "/contained", "/program"), offset_of_landmark()),
                        "landmark");
    assert_string_equal(name_at(scene, mapped(scene, MODULE_PERF_MAP, "/tmp", "/perf-77.map"), 0x1000), "inside");
    put_self(scene, "/outside");
    assert_string_equal(name_at(scene, mapped(scene, MODULE_FILE, scene->root, "/outside"), offset_of_landmark()),
                        "landmark");
}

TEST(a_container_that_started_after_the_recording_is_another_process)
{
    struct scene *scene = *state;
    AUTO_FREE char *path = must_format("%s/perf.data", scene->root);
    put_text(scene, "/perf.data", "");
    scene->recording->view.path = path;
    scene->recording->view.flags = 0;
    start_container(scene, "999999999999");
    assert_string_equal(name_at(scene, mapped(scene, MODULE_FILE, "/contained", "/program"), offset_of_landmark()),
                        "none");
}

TEST(while_a_recording_goes_on_a_perf_map_may_appear_and_grow)
{
    enum { BEYOND_FIRST_MAPPING = 3 << 20 };
    struct scene *scene = *state;
    const struct module *module = mapped(scene, MODULE_PERF_MAP, scene->root, "/perf-77.map");
    assert_string_equal(name_at(scene, module, 0x1000), "none");
    put_text(scene, "/perf-77.map", "1000 10 first\n");
    assert_string_equal(name_at(scene, module, 0x1000), "first");

    AUTO_FREE char *more = must_format("2000 10 second\n%*s\n3000 10 third\n", BEYOND_FIRST_MAPPING, "");
    put_file(scene, "/perf-77.map", "a", (struct bytes){(const uint8_t *)more, 20});
    assert_string_equal(name_at(scene, module, 0x2000), "second");
    put_file(scene, "/perf-77.map", "a", (struct bytes){(const uint8_t *)more + 20, strlen(more) - 20});
    assert_string_equal(name_at(scene, module, 0x3000), "third");
    assert_complaint(scene, module, "had not yet written");
}

TEST(a_perf_map_that_is_written_anew_is_read_from_its_start)
{
    struct scene *scene = *state;
    const struct module *module = mapped(scene, MODULE_PERF_MAP, scene->root, "/perf-77.map");
    put_text(scene, "/perf-77.map", "1000 10 first\n");
    assert_string_equal(name_at(scene, module, 0x1000), "first");
    put_text(scene, "/perf-77.map", "2000 10 now at the start\n1000 10 first\n");
    assert_string_equal(name_at(scene, module, 0x2000), "now at the start");
    put_text(scene, "/perf-77.map", "3000 10 shorter\n");
    assert_string_equal(name_at(scene, module, 0x3000), "shorter");
    assert_complaint(scene, module, NULL);
}

TEST(half_a_line_of_a_running_process_is_no_name)
{
    struct scene *scene = *state;
    AUTO_FREE char *path = must_format("%s/perf.map", scene->root);
    const struct module *module =
        modules_intern(&scene->modules, &(struct module){.kind = MODULE_PERF_MAP, .file = path, .pid = getpid()});
    put_text(scene, "/perf.map", "1000 10 ha");
    assert_string_equal(name_at(scene, module, 0x1000), "none");
    put_text(scene, "/perf.map", "1000 10 half\n");
    assert_string_equal(name_at(scene, module, 0x1000), "half");
}

RUN_TESTS(SCENE_TEST(a_perf_map_that_is_written_anew_is_read_from_its_start),
          SCENE_TEST(half_a_line_of_a_running_process_is_no_name),
          SCENE_TEST(threads_share_the_symbols_of_copies_with_one_build_id),
          SCENE_TEST(what_one_recording_found_does_not_change_the_names_of_another),
          SCENE_TEST(a_running_container_gives_its_files_and_its_perf_map),
          SCENE_TEST(a_container_that_started_after_the_recording_is_another_process),
          SCENE_TEST(while_a_recording_goes_on_a_perf_map_may_appear_and_grow))
