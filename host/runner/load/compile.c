#include "load/compile.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "system/process.h"
#include "util/os/files.h"

#define AUTO_CLOSE __attribute__((cleanup(cached_build_close)))

/* One source file, and how it is to be compiled. */
struct job {
    const char *source;
    const char *name;
    const char *sdk;
    const struct build_cache *cache;
    const struct language *language;
    word_list compiler;
    word_list flags;
    /* What tells this compiler from another of the same name. NULL when it cannot run. */
    char *compiler_identity;
};

struct language {
    const char *sdk_folder;
    const char *sdk_root;
    const char *compiler_variable;
    const char *default_compiler;
    const char *flags_variable;
    const char *default_flags;
    const char *cure;
    struct error *(*build)(const struct job *job, struct cached_build *build);
};

char *plugin_name_from(const char *text)
{
    char *name = must_copy(text);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            *at = '-';
    return name;
}

char *crate_name_from(const char *text)
{
    char *name = plugin_name_from(text);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

static void add_all(word_list *to, const word_list *from)
{
    for (size_t at = 0; at < from->count; at++)
        words_add(to, "%s", from->items[at]);
}

/* As run_program. A sanitizer that was preloaded for the plugin would fail the compiler for its leaks. */
static int call_compiler(const struct job *job, const word_list *arguments, char **said)
{
    AUTO_WORDS word_list command = {0};
    add_all(&command, &job->compiler);
    add_all(&command, arguments);
    const char *preloaded = getenv("LD_PRELOAD");
    AUTO_FREE char *kept = preloaded ? must_copy(preloaded) : NULL;
    unsetenv("LD_PRELOAD");
    const int status = run_program(&command, said);
    const int cause = errno;
    if (kept)
        setenv("LD_PRELOAD", kept, true);
    errno = cause;
    return status;
}

static struct error *run_compiler(const struct job *job, const word_list *arguments, const char *source)
{
    const char *compiler = job->compiler.items[0];
    const int status = call_compiler(job, arguments, NULL);
    if (status < 0)
        return error_failed("%s needs a compiler, and %s cannot run: %s.\n%s, or name one in %s.", job->source,
                            compiler, strerror(errno), job->language->cure, job->language->compiler_variable);
    if (status == 0)
        return NULL;
    AUTO_FREE char *ending = describe_ending(status);
    return error_failed("%s was not compiled: %s ended with %s.", source, compiler, ending);
}

/* The version sees through a launcher such as rustup or ccache, and the file tells two builds of one version apart. */
static char *identify_compiler(const struct job *job)
{
    AUTO_WORDS word_list arguments = {0};
    AUTO_WORDS word_list paths = {0};
    AUTO_FREE char *version = NULL;
    words_add(&arguments, "--version");
    find_programs(job->compiler.items[0], &paths);
    struct stat file;
    if (!paths.count || stat(paths.items[0], &file) != 0 || call_compiler(job, &arguments, &version) < 0)
        return NULL;
    AUTO_FREE char *path = realpath(paths.items[0], NULL);
    return must_format("%s %jd %jd.%09ld\n%s", path ? path : "", (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec,
                       file.st_mtim.tv_nsec, version);
}

/* Inputs may be named relative to the current folder, and one home folder can serve several kinds of machine. */
static struct error *open_build(const struct job *job, const char *source, const char *product,
                                struct cached_build *build)
{
    struct utsname system;
    AUTO_FREE char *folder = getcwd(NULL, 0);
    AUTO_FREE char *compiler = words_joined(&job->compiler);
    AUTO_FREE char *flags = words_joined(&job->flags);
    const bool relative = source[0] != '/' || job->flags.count;
    AUTO_FREE char *recipe =
        must_format("%s\n%s\n%s\n%s\n%s\n%s\n%s", PERFHOST_VERSION, uname(&system) == 0 ? system.machine : "", job->sdk,
                    relative && folder ? folder : "", source, compiler, flags);
    return cached_build_open(build, job->cache, product, recipe, job->compiler_identity);
}

static struct error *build_c(const struct job *job, struct cached_build *build)
{
    AUTO_WORDS word_list arguments = {0};
    words_split(&arguments, job->language->default_flags);
    words_split(&arguments, "-O2 -g -Wall -shared -fPIC -MD -MT plugin -MF");
    words_add(&arguments, "%s/plugin.d", build->work);
    words_add(&arguments, "-o");
    words_add(&arguments, "%s/plugin.so", build->work);
    words_add(&arguments, "-I%s", job->sdk);
    words_add(&arguments, "%s", job->source);
    add_all(&arguments, &job->flags);
    words_add(&arguments, "-lm");
    TRY(run_compiler(job, &arguments, job->source));
    return cached_build_keep(build, "plugin.so", "plugin.d");
}

/* `arguments` has what is special to this crate. */
static struct error *build_crate(const struct job *job, struct cached_build *build, const char *source,
                                 const char *crate, const char *extension, word_list *arguments)
{
    words_split(arguments, job->language->default_flags);
    words_split(arguments, "--emit=link,dep-info");
    words_add(arguments, "--crate-name=%s", crate);
    words_add(arguments, "--out-dir=%s", build->work);
    words_add(arguments, "%s", source);
    add_all(arguments, &job->flags);
    TRY(run_compiler(job, arguments, source));
    AUTO_FREE char *made = must_format("lib%s.%s", crate, extension);
    AUTO_FREE char *rule = must_format("%s.d", crate);
    return cached_build_keep(build, made, rule);
}

static struct error *build_rust_sdk(const struct job *job, struct cached_build *sdk)
{
    AUTO_FREE char *root = must_format("%s/%s", job->sdk, job->language->sdk_root);
    TRY(open_build(job, root, "libperfhost.rlib", sdk));
    if (cached_build_is_fresh(sdk))
        return NULL;
    TRY(cached_build_start(sdk));
    AUTO_WORDS word_list arguments = {0};
    words_split(&arguments, "--crate-type=rlib --cap-lints=allow");
    return build_crate(job, sdk, root, "perfhost", "rlib", &arguments);
}

static struct error *build_rust(const struct job *job, struct cached_build *build)
{
    AUTO_CLOSE struct cached_build sdk = {.lock = -1};
    TRY(build_rust_sdk(job, &sdk));
    add_all(&build->inputs, &sdk.inputs);

    AUTO_WORDS word_list arguments = {0};
    words_split(&arguments, "--crate-type=cdylib -Cstrip=debuginfo");
    words_add(&arguments, "--extern=perfhost=%s", sdk.product);
    AUTO_FREE char *crate = crate_name_from(job->name);
    const bool usable = isalpha((unsigned char)crate[0]) && strcmp(crate, "perfhost") != 0;
    return build_crate(job, build, job->source, usable ? crate : "plugin", "so", &arguments);
}

static const struct language c_language = {
    .sdk_folder = C_SDK_FOLDER,
    .sdk_root = "perfhost/plugin.h",
    .compiler_variable = "CC",
    .default_compiler = "cc",
    .flags_variable = "PERFHOST_CFLAGS",
    .default_flags = "",
    .cure = "Install gcc or clang",
    .build = build_c,
};

/* With default visibility, g++ would have two plugins share the statics of their inline functions and templates. */
static const struct language cplusplus_language = {
    .sdk_folder = C_SDK_FOLDER,
    .sdk_root = "perfhost/plugin.h",
    .compiler_variable = "CXX",
    .default_compiler = "c++",
    .flags_variable = "PERFHOST_CXXFLAGS",
    .default_flags = "-std=gnu++20 -fvisibility=hidden",
    .cure = "Install g++ or clang",
    .build = build_c,
};

static const struct language rust_language = {
    .sdk_folder = RUST_SDK_FOLDER,
    .sdk_root = "src/lib.rs",
    .compiler_variable = "RUSTC",
    .default_compiler = "rustc",
    .flags_variable = "PERFHOST_RUSTFLAGS",
    .default_flags = "--edition=2021 -Copt-level=3 -Ccodegen-units=1",
    .cure = "Install rustc",
    .build = build_rust,
};

static const struct language *language_of(const char *path)
{
    if (ends_with(path, ".cc") || ends_with(path, ".cpp") || ends_with(path, ".cxx"))
        return &cplusplus_language;
    return ends_with(path, ".c") ? &c_language : ends_with(path, ".rs") ? &rust_language : NULL;
}

bool is_plugin_source(const char *path)
{
    return language_of(path);
}

static struct error *split_variable(const char *variable, word_list *words)
{
    const char *value = getenv(variable);
    return !value || words_split(words, value) ? NULL : error_usage("%s has a quote that is not closed.", variable);
}

static struct error *run_job(struct job *job, char **built)
{
    TRY(split_variable(job->language->compiler_variable, &job->compiler));
    TRY(split_variable(job->language->flags_variable, &job->flags));
    if (!job->compiler.count)
        words_add(&job->compiler, "%s", job->language->default_compiler);
    AUTO_FREE char *root = must_format("%s/%s", job->sdk, job->language->sdk_root);
    if (access(root, R_OK) != 0)
        return error_failed("%s needs the SDK, and %s cannot be read: %s.\nInstall the whole of perfhost.", job->source,
                            root, strerror(errno));

    job->compiler_identity = identify_compiler(job);
    AUTO_FREE char *product = must_format("%s.so", job->name);
    AUTO_CLOSE struct cached_build build = {.lock = -1};
    TRY(open_build(job, job->source, product, &build));
    if (!cached_build_is_fresh(&build)) {
        TRY(cached_build_start(&build));
        TRY(job->language->build(job, &build));
    }
    *built = must_copy(build.product);
    return NULL;
}

struct error *compile_plugin(const char *source, const struct build_cache *cache, char **built)
{
    const int descriptor = open_regular_file(source);
    if (descriptor < 0)
        return error_failed("cannot read the plugin %s: %s.", source,
                            errno == EINVAL ? "it is not a regular file" : strerror(errno));
    close(descriptor);

    const struct language *language = language_of(source);
    const char *file = base_name(source);
    const char *dot = strrchr(file, '.');
    AUTO_FREE char *stem = must_format("%.*s", dot && dot > file ? (int)(dot - file) : INT32_MAX, file);
    AUTO_FREE char *name = plugin_name_from(stem);
    /* A compiler would take these for an option, and for a file of options. */
    AUTO_FREE char *operand = must_format("%s%s", strchr("-@", source[0]) ? "./" : "", source);
    AUTO_FREE char *sdk = installed_path(language->sdk_folder);
    struct job job = {.source = operand, .name = name, .sdk = sdk, .cache = cache, .language = language};
    struct error *error = run_job(&job, built);
    words_free(&job.compiler);
    words_free(&job.flags);
    free(job.compiler_identity);
    return error;
}
