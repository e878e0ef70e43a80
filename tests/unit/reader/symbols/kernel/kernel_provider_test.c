/* The running kernel and its modules, with a made-up /proc and /sys. */
#include <sys/utsname.h>

#include "reader/symbols/scene.h"

#define TEXT 0xffffffff81000000ULL
#define MOVED 0xffffffff9a000000ULL
#define EXT4 0xffffffffc0100000ULL

enum { TEXT_SIZE = 0x1230, RUNNING = 1, ANOTHER = 2, NO_BUILD_ID = 0 };

static struct build_id id_of(uint8_t number)
{
    return (struct build_id){{number}, number ? BUILD_ID_CAPACITY : 0};
}

static void put_notes(const struct scene *scene, const char *path, uint8_t number)
{
    const struct {
        uint32_t header[3];
        char owner[4];
        uint8_t id[BUILD_ID_CAPACITY];
    } note = {{4, BUILD_ID_CAPACITY, NT_GNU_BUILD_ID}, "GNU", {number}};
    put_file(scene, path, "w", (struct bytes){(const uint8_t *)&note, sizeof note});
}

static void put_kallsyms(const struct scene *scene, const char *path, const char *function)
{
    AUTO_FREE char *text =
        must_format("ffffffff81000000 T _text\nffffffff81000100 T %s\nffffffff81001230 T _etext\n"
                    "ffffffffc0100000 t ext4_first\t[ext4]\nffffffffc0101000 t ext4_second\t[ext4]\n",
                    function);
    put_text(scene, path, text);
}

static struct scene *booted(void **state)
{
    struct scene *scene = *state;
    scene->recording->view.arch = "";
    put_notes(scene, "/sys/kernel/notes", RUNNING);
    put_notes(scene, "/sys/module/ext4/notes/.note.gnu.build-id", RUNNING);
    put_text(scene, "/proc/sys/kernel/random/boot_id", "first boot\n");
    put_text(scene, "/proc/modules",
             "ext4x 4096 0 - Live 0xffffffffc0000000\next4 8192 1 - Live 0xffffffffc0100000 (E)\n");
    put_kallsyms(scene, "/proc/kallsyms", "schedule");
    return scene;
}

static struct module *kernel(struct scene *scene, uint8_t build, uint64_t start, uint64_t size)
{
    return modules_intern(&scene->modules, &(struct module){.kind = MODULE_KERNEL,
                                                            .file = "[kernel.kallsyms]",
                                                            .build_id = id_of(build),
                                                            .start = start,
                                                            .end = start + size,
                                                            .anchor_name = "_text",
                                                            .anchor_address = start});
}

static struct module *ext4(struct scene *scene, uint8_t build, uint64_t start)
{
    return modules_intern(&scene->modules, &(struct module){.kind = MODULE_KERNEL_MODULE,
                                                            .file = "/nowhere/ext4.ko.xz",
                                                            .build_id = id_of(build),
                                                            .start = start,
                                                            .end = start + 0x2000});
}

TEST(the_same_kernel_has_its_names_after_a_reboot_moved_it)
{
    struct scene *scene = booted(state);
    const struct module *module = kernel(scene, RUNNING, MOVED, TEXT_SIZE);
    struct symbol_match match;
    assert_true(symbolizer_find(scene->symbolizer, module, MOVED + 0x180, &match));
    assert_string_equal(match.name, "schedule");
    assert_int_equal(match.start, MOVED + 0x100);
    assert_complaint(scene, module, NULL);
}

TEST(another_kernel_gets_no_names_but_those_in_the_build_id_cache)
{
    struct scene *scene = booted(state);
    const struct module *module = kernel(scene, ANOTHER, TEXT, TEXT_SIZE);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "none");
    assert_complaint(scene, module, "not the running one");

    put_kallsyms(scene, "/.debug/.build-id/02/00000000000000000000000000000000000000/kallsyms", "cached");
    new_run(scene);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "cached");
}

TEST(without_a_build_id_or_release_the_kernel_must_have_the_same_place_and_length)
{
    struct scene *scene = booted(state);
    struct module *module = kernel(scene, NO_BUILD_ID, TEXT, TEXT_SIZE);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "schedule");
    assert_complaint(scene, module, NULL);
    assert_string_equal(name_at(scene, kernel(scene, NO_BUILD_ID, MOVED, TEXT_SIZE), MOVED + 0x180), "none");

    module->end += 16;
    new_run(scene);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "none");
    assert_complaint(scene, module, "no build id");
}

TEST(without_a_build_id_an_equal_release_and_length_do_and_another_release_does_not)
{
    struct scene *scene = booted(state);
    struct utsname ours;
    assert_int_equal(uname(&ours), 0);
    scene->recording->view.os_release = ours.release;
    assert_string_equal(name_at(scene, kernel(scene, NO_BUILD_ID, MOVED, TEXT_SIZE), MOVED + 0x180), "schedule");
    assert_string_equal(name_at(scene, kernel(scene, NO_BUILD_ID, TEXT - 16, 0x4000), TEXT + 0x180), "none");

    scene->recording->view.os_release = "2.6.32";
    new_run(scene);
    assert_string_equal(name_at(scene, kernel(scene, NO_BUILD_ID, TEXT, TEXT_SIZE), TEXT + 0x180), "none");
    assert_string_equal(name_at(scene, ext4(scene, NO_BUILD_ID, EXT4), EXT4), "none");
}

TEST(hidden_addresses_are_explained_and_not_cached)
{
    struct scene *scene = booted(state);
    const struct module *module = kernel(scene, RUNNING, TEXT, TEXT_SIZE);
    put_text(scene, "/proc/kallsyms", "0000000000000000 T _text\n0000000000000000 T schedule\n");
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "none");
    assert_complaint(scene, module, "shows no addresses");
    put_kallsyms(scene, "/proc/kallsyms", "schedule");
    new_run(scene);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "schedule");
}

TEST(a_recording_that_does_not_place_the_kernel_gets_names_only_from_a_given_list)
{
    struct scene *scene = booted(state);
    const struct module *module = kernel(scene, RUNNING, 0, UINT64_MAX);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "none");
    assert_complaint(scene, module, "with --kallsyms");

    AUTO_FREE char *given = must_format("%s/proc/kallsyms", scene->root);
    scene->options.kallsyms = given;
    new_run(scene);
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "schedule");
    assert_complaint(scene, module, NULL);
}

TEST(without_an_anchor_the_kernel_is_placed_by_its_start_if_its_length_fits)
{
    struct scene *scene = booted(state);
    struct module *module = kernel(scene, RUNNING, MOVED, TEXT_SIZE);
    module->anchor_name = NULL;
    assert_string_equal(name_at(scene, module, MOVED + 0x180), "schedule");
    module->end += 16;
    new_run(scene);
    assert_string_equal(name_at(scene, module, MOVED + 0x180), "none");
}

TEST(a_list_that_lacks_the_anchor_gives_no_names)
{
    struct scene *scene = booted(state);
    const struct module *module = kernel(scene, RUNNING, TEXT, TEXT_SIZE);
    put_text(scene, "/proc/kallsyms", "ffffffff81000100 T schedule\n");
    assert_string_equal(name_at(scene, module, TEXT + 0x180), "none");
    assert_complaint(scene, module, "lacks the symbol _text");
}

static const char *name_in_new_run(struct scene *scene, const char *running_name)
{
    put_kallsyms(scene, "/proc/kallsyms", running_name);
    new_run(scene);
    const struct module *module = kernel(scene, RUNNING, TEXT, TEXT_SIZE);
    symbolizer_prefetch(scene->symbolizer, module);
    return name_at(scene, module, TEXT + 0x180);
}

TEST(the_cache_is_private_and_lasts_until_a_reboot_or_a_change_of_modules)
{
    struct scene *scene = booted(state);
    AUTO_FREE char *cache = must_format("%s/.cache/perfhost/kernel-symbols", scene->root);
    struct stat status;
    assert_string_equal(name_in_new_run(scene, "first"), "first");
    assert_int_equal(stat(cache, &status), 0);
    assert_int_equal(status.st_mode & (S_IRWXG | S_IRWXO), 0);

    put_text(scene, "/proc/modules",
             "ext4x 4096 7 - Live 0xffffffffc0000000\next4 8192 9 - Live 0xffffffffc0100000 (E)\n");
    assert_string_equal(name_in_new_run(scene, "only the counts of users changed"), "first");
    put_text(scene, "/proc/modules", "ext4 8192 1 - Live 0xffffffffc0100000\n");
    assert_string_equal(name_in_new_run(scene, "unloaded"), "unloaded");
    put_text(scene, "/proc/sys/kernel/random/boot_id", "second boot\n");
    assert_string_equal(name_in_new_run(scene, "rebooted"), "rebooted");
    assert_int_equal(truncate(cache, status.st_size / 2), 0);
    assert_string_equal(name_in_new_run(scene, "cut"), "cut");
    FILE *damaged = fopen(cache, "r+");
    assert_non_null(damaged);
    assert_true(fseek(damaged, -8, SEEK_END) == 0 && fputc('!', damaged) != EOF && fclose(damaged) == 0);
    assert_string_equal(name_in_new_run(scene, "damaged"), "damaged");
    assert_int_equal(chmod(cache, 0666), 0);
    assert_string_equal(name_in_new_run(scene, "open to others"), "open to others");
}

TEST(a_module_is_followed_to_its_new_place_only_if_it_is_the_same_build)
{
    struct scene *scene = booted(state);
    assert_string_equal(name_at(scene, ext4(scene, RUNNING, EXT4 + 0x1000), EXT4 + 0x1010), "ext4_first");
    assert_string_equal(name_at(scene, ext4(scene, NO_BUILD_ID, EXT4), EXT4 + 0x1010), "ext4_second");
    assert_string_equal(name_at(scene, ext4(scene, NO_BUILD_ID, EXT4 + 0x1000), EXT4 + 0x1010), "none");
    assert_string_equal(name_at(scene, ext4(scene, ANOTHER, EXT4), EXT4 + 0x1010), "none");
    assert_complaint(scene, ext4(scene, ANOTHER, EXT4), "/nowhere/ext4.ko.xz was not found");
}

TEST(a_function_that_the_kernel_made_is_named_after_its_module)
{
    struct scene *scene = *state;
    const struct module *module = modules_intern(
        &scene->modules,
        &(struct module){.kind = MODULE_KERNEL_SYMBOL, .file = "bpf_prog_1", .start = EXT4, .end = EXT4 + 8});
    assert_string_equal(name_at(scene, module, EXT4 + 7), "bpf_prog_1");
    assert_string_equal(name_at(scene, module, EXT4 + 8), "none");
}

RUN_TESTS(SCENE_TEST(the_same_kernel_has_its_names_after_a_reboot_moved_it),
          SCENE_TEST(another_kernel_gets_no_names_but_those_in_the_build_id_cache),
          SCENE_TEST(without_a_build_id_or_release_the_kernel_must_have_the_same_place_and_length),
          SCENE_TEST(without_a_build_id_an_equal_release_and_length_do_and_another_release_does_not),
          SCENE_TEST(hidden_addresses_are_explained_and_not_cached),
          SCENE_TEST(a_recording_that_does_not_place_the_kernel_gets_names_only_from_a_given_list),
          SCENE_TEST(without_an_anchor_the_kernel_is_placed_by_its_start_if_its_length_fits),
          SCENE_TEST(a_list_that_lacks_the_anchor_gives_no_names),
          SCENE_TEST(the_cache_is_private_and_lasts_until_a_reboot_or_a_change_of_modules),
          SCENE_TEST(a_module_is_followed_to_its_new_place_only_if_it_is_the_same_build),
          SCENE_TEST(a_function_that_the_kernel_made_is_named_after_its_module))
