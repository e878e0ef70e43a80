#include "scaffold/project.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "load/compile.h"
#include "load/cookbook.h"
#include "scaffold/skeleton.h"
#include "util/os/files.h"
#include "util/os/folders.h"

/* The project's copy of the SDK, with which it builds wherever perfhost is installed, or is not. */
#define SDK_COPY "perfhost-sdk"

/* The files to write, in pairs: a path below the project's folder, and its text. */
struct plan {
    word_list paths;
    word_list texts;
};

static void replace_all(char **text, const char *old, const char *new)
{
    char *result = must_copy("");
    const char *rest = *text;
    // NOLINTNEXTLINE(clang-analyzer-core.*): no text of a plan is NULL.
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
        append_format(&result, "%.*s%s", (int)(found - rest), rest, new);
    append_format(&result, "%s", rest);
    free(*text);
    *text = result;
}

/* Replaces the rest of the line that starts with `start`, which has the newline before it. */
static void replace_setting(char **text, const char *start, const char *value)
{
    const char *line = strstr(*text, start);
    if (!line)
        return;
    char *result = must_format("%.*s%s%s%s", (int)(line - *text), *text, start, value, strchrnul(line + 1, '\n'));
    free(*text);
    *text = result;
}

static struct error *unreadable(const char *path)
{
    return error_failed("cannot read %s: %s.\nInstall the whole of perfhost.", path, strerror(errno));
}

static struct error *read_installed(const char *relative, char **text)
{
    AUTO_FREE char *path = installed_path(relative);
    return (*text = read_text_file(path)) ? NULL : unreadable(path);
}

static struct error *read_template(const struct project *project, const char *file, char **text)
{
    AUTO_FREE char *relative = must_format("share/perfhost/templates/%s/%s", project->rust ? "rust" : "c", file);
    return read_installed(relative, text);
}

static void plan_file(struct plan *plan, const char *path, const char *text)
{
    words_add(&plan->paths, "%s", path);
    words_add(&plan->texts, "%s", text);
}

static struct error *read_plugin(const struct project *project, char **source, char **test)
{
    const char *extension = project->rust ? "rs" : "c";
    if (project->recording)
        return skeleton_sources(project->recording, project->rust, project->name, source, test);
    if (project->recipe) {
        AUTO_FREE char *source_path = must_format(COOKBOOK_FOLDER "/%s.%s", project->recipe, extension);
        AUTO_FREE char *test_path = must_format(COOKBOOK_FOLDER "/tests/%s.%s", project->recipe, extension);
        TRY(read_installed(source_path, source) ?: read_installed(test_path, test));
    } else {
        TRY(read_template(project, project->rust ? "src/lib.rs" : "plugin.c", source));
        TRY(read_template(project, project->rust ? "tests/test.rs" : "tests/test.c", test));
    }
    const char *declaration = project->rust ? "NAME: &'static str = " : ".name = ";
    AUTO_FREE char *old = must_format("%s\"%s\"", declaration, project->recipe ? project->recipe : "headers");
    AUTO_FREE char *new = must_format("%s\"%s\"", declaration, project->name);
    replace_all(source, old, new);
    return NULL;
}

static struct error *plan_plugin(struct plan *plan, const struct project *project)
{
    AUTO_FREE char *source = NULL;
    AUTO_FREE char *test = NULL;
    TRY(read_plugin(project, &source, &test));
    AUTO_FREE char *c_file = must_format("%s.c", project->name);
    plan_file(plan, project->rust ? "src/lib.rs" : c_file, source);
    plan_file(plan, project->rust ? "tests/test.rs" : "tests/test.c", test);
    return NULL;
}

/* The templates are working projects, named headers. */
static struct error *plan_template(struct plan *plan, const struct project *project, const char *file)
{
    /* A stand-in, since the new name may hold the old one. */
    static const char library_mark[] = "\1";
    AUTO_FREE char *text = NULL;
    TRY(read_template(project, file, &text));
    AUTO_FREE char *crate = crate_name_from(project->name);
    AUTO_FREE char *library = must_format("lib%s", crate);
    replace_all(&text, "libheaders", library_mark);
    replace_all(&text, "headers", project->name);
    replace_all(&text, library_mark, library);
    replace_setting(&text, "\nSDK_FLAGS ?= ", "-I" SDK_COPY);
    replace_setting(&text, "\nperfhost = ", "{ path = \"" SDK_COPY "\" }");
    plan_file(plan, file, text);
    return NULL;
}

/* `from` is a file or a whole folder. */
static struct error *plan_copy(struct plan *plan, const char *from, const char *to)
{
    AUTO_WORDS word_list names = {0};
    AUTO_FREE char *text = read_text_file(from);
    if (text)
        plan_file(plan, to, text);
    else if (errno != EINVAL || !list_folder(from, &names))
        return unreadable(from);
    for (size_t at = 0; at < names.count; at++) {
        AUTO_FREE char *inner_from = must_format("%s/%s", from, names.items[at]);
        /* The project's one lib.rs is the plugin. */
        AUTO_FREE char *inner_to =
            must_format("%s/%s", to, strcmp(names.items[at], "lib.rs") == 0 ? "perfhost.rs" : names.items[at]);
        TRY(plan_copy(plan, inner_from, inner_to));
    }
    return NULL;
}

static struct error *plan_crate(struct plan *plan)
{
    static const char *const parts[] = {"src", "README.md", "LICENSE-APACHE", "LICENSE-MIT"};
    AUTO_FREE char *sdk = installed_path(RUST_SDK_FOLDER);
    for (size_t at = 0; at < LENGTH_OF(parts); at++) {
        AUTO_FREE char *from = must_format("%s/%s", sdk, parts[at]);
        AUTO_FREE char *to = must_format(SDK_COPY "/%s", parts[at]);
        TRY(plan_copy(plan, from, to));
    }
    AUTO_FREE char *manifest = NULL;
    TRY(read_installed(RUST_SDK_FOLDER "/Cargo.toml", &manifest));
    append_format(&manifest, "\n[lib]\npath = \"src/perfhost.rs\"\n");
    plan_file(plan, SDK_COPY "/Cargo.toml", manifest);
    return NULL;
}

static struct error *plan_project(struct plan *plan, const struct project *project)
{
    TRY(plan_plugin(plan, project));
    TRY(plan_template(plan, project, project->rust ? "Cargo.toml" : "Makefile"));
    TRY(plan_template(plan, project, "README.md"));
    AUTO_FREE char *ignore = must_format("%s/.gitignore", project->folder);
    /* The folder may be a repository already. */
    if (access(ignore, F_OK) != 0)
        TRY(plan_template(plan, project, ".gitignore"));
    AUTO_FREE char *headers = installed_path(C_SDK_FOLDER "/perfhost");
    return project->rust ? plan_crate(plan) : plan_copy(plan, headers, SDK_COPY "/perfhost");
}

static struct error *write_files(const struct plan *plan, const char *root, word_list *made)
{
    for (size_t at = 0; at < plan->paths.count; at++) {
        AUTO_FREE char *path = must_format("%s/%s", root, plan->paths.items[at]);
        AUTO_FREE char *folder = folder_name(path);
        if (!make_folders(folder, ACCESSPERMS, made))
            return error_failed("cannot make the folder %s: %s.", folder, strerror(errno));
        if (write_new_file(path, plan->texts.items[at], DEFFILEMODE))
            words_add(made, "%s", path);
        else if (errno == EEXIST)
            return error_failed("%s exists already, and new never overwrites.\nChoose another folder.", path);
        else
            return error_failed("cannot write %s: %s.", path, strerror(errno));
    }
    return NULL;
}

struct error *project_write(const struct project *project)
{
    struct plan plan = {0};
    AUTO_WORDS word_list made = {0};
    struct error *error = plan_project(&plan, project) ?: write_files(&plan, project->folder, &made);
    for (size_t at = made.count; error && at > 0; at--)
        remove(made.items[at - 1]);
    words_free(&plan.paths);
    words_free(&plan.texts);
    return error;
}
