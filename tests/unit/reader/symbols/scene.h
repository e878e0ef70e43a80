/* A folder that stands in for /proc, /sys and the user's home, with a recording whose modules the test makes. */
#ifndef PERFHOST_TESTS_SYMBOLS_SCENE_H
#define PERFHOST_TESTS_SYMBOLS_SCENE_H

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "binary/binary_cache_private.h"
#include "gaps/wording.h"
#include "symbols/symbolizer.h"
#include "unit.h"
#include "util/os/files.h"
#include "util/temporary.h"

struct scene {
    char *root;
    struct symbol_options options;
    struct recording *recording;
    struct modules modules;
    struct binary_cache *binary_cache;
    struct symbolizer *symbolizer;
};

static inline void end_run(struct scene *scene)
{
    symbolizer_free(scene->symbolizer);
    binary_cache_free(scene->binary_cache);
}

/* As if the program were started again. */
static inline void new_run(struct scene *scene)
{
    end_run(scene);
    scene->binary_cache = binary_cache_new(&scene->options);
    scene->binary_cache->system_root = scene->root;
    scene->symbolizer = symbolizer_new(scene->binary_cache, scene->recording);
}

static inline int open_scene(void **state)
{
    struct scene *scene = *state = NEW(struct scene);
    scene->root = must_format("%s/perfhost-test-XXXXXX", temporary_folder());
    assert_non_null(mkdtemp(scene->root));
    setenv("HOME", scene->root, true);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("PERFHOST_CACHE_MB");
    unsetenv("DEBUGINFOD_URLS");
    scene->options.demangle = true;
    scene->recording = recording_new("-");
    scene->recording->view.flags = PH_RECORDING_LIVE;
    modules_init(&scene->modules);
    new_run(scene);
    return 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static inline int close_scene(void **state)
{
    struct scene *scene = *state;
    end_run(scene);
    modules_free(&scene->modules);
    recording_free(scene->recording);
    const int result = nftw(scene->root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(scene->root);
    free(scene);
    return result;
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, open_scene, close_scene)

/* `mode` is fopen's. It makes the folders too. */
static inline void put_file(const struct scene *scene, const char *path, const char *mode, struct bytes contents)
{
    AUTO_FREE char *whole = must_format("%s%s", scene->root, path);
    for (char *slash = whole + strlen(scene->root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(whole, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(whole, mode);
    assert_non_null(file);
    assert_int_equal(fwrite(contents.data, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
}

static inline void put_text(const struct scene *scene, const char *path, const char *text)
{
    put_file(scene, path, "w", (struct bytes){(const uint8_t *)text, strlen(text)});
}

static inline const char *name_at(struct scene *scene, const struct module *module, uint64_t address)
{
    struct symbol_match match;
    return symbolizer_find(scene->symbolizer, module, address, &match) ? match.name : "none";
}

/* With no words, there must be no complaint. */
static inline void assert_complaint(struct scene *scene, const struct module *module, const char *words)
{
    const struct gap *gap = symbolizer_gap(scene->symbolizer, module);
    AUTO_FREE char *complaint = gap ? gap_line(&(struct gaps){0}, gap) : NULL;
    if (words ? !complaint || !strstr(complaint, words) : complaint != NULL)
        fail_msg("expected the complaint \"%s\", got: %s", words ? words : "", complaint ? complaint : "none");
}

#endif
