/* perfhost new: a project from a template. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/subcommand.h"
#include "load/compile.h"
#include "scaffold/skeleton.h"
#include "util/os/files.h"
#include "util/os/folders.h"

enum { OPTION_LANG, OPTION_FROM };

const struct subcommand new_subcommand = {
    .name = "new",
    .operand = "DIR",
    .summary = "Write a plugin project, named after DIR",
    .options = {[OPTION_LANG] = {"lang", "The language", "c|rust", "c", PH_OPTION_CHOICE},
                [OPTION_FROM] = {"from", "Start with a handler for each tracepoint of this recording", "FILE", NULL,
                                 PH_OPTION_TEXT}},
};

struct project {
    const char *folder;
    const char *name;
    bool rust;
    /* In pairs: each file's path, and its text. */
    word_list paths;
    word_list texts;
};

static void replace_all(char **text, const char *old, const char *new)
{
    char *result = must_copy("");
    const char *rest = *text;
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

static void point_makefile_at_sdk(char **text)
{
    AUTO_FREE char *sdk = installed_path(C_SDK_FOLDER);
    AUTO_FREE char *quoted = shell_quoted(sdk);
    replace_all(&quoted, "$", "$$");
    replace_all(&quoted, "#", "\\#");
    AUTO_FREE char *flags = must_format("-I%s", quoted);
    replace_setting(text, "\nSDK_FLAGS ?= ", flags);
}

static void point_manifest_at_sdk(char **text)
{
    AUTO_FREE char *sdk = installed_path(RUST_SDK_FOLDER);
    replace_all(&sdk, "\\", "\\\\");
    replace_all(&sdk, "\"", "\\\"");
    AUTO_FREE char *dependency = must_format("{ path = \"%s\" }", sdk);
    replace_setting(text, "\nperfhost = ", dependency);
}

/* The templates are working projects, named headers. */
static void adapt_build_file(const struct project *project, char **text)
{
    /* A stand-in, since the new name may hold the old one. */
    static const char library_mark[] = "\1";
    AUTO_FREE char *crate = crate_name_from(project->name);
    AUTO_FREE char *binary_cache = must_format("lib%s", crate);
    replace_all(text, "libheaders", library_mark);
    replace_all(text, "headers", project->name);
    replace_all(text, library_mark, binary_cache);
    if (project->rust)
        point_manifest_at_sdk(text);
    else
        point_makefile_at_sdk(text);
}

static struct error *adapt_source(const struct project *project, const char *recording, char **text)
{
    if (!recording) {
        AUTO_FREE char *quoted = must_format("\"%s\"", project->name);
        replace_all(text, "\"headers\"", quoted);
        return NULL;
    }
    free(*text);
    *text = NULL;
    return skeleton_source(recording, project->rust ? SKELETON_RUST : SKELETON_C, project->name, text);
}

static struct error *plan_file(struct project *project, const char *file, const char *recording)
{
    AUTO_FREE char *relative = must_format("share/perfhost/templates/%s/%s", project->rust ? "rust" : "c", file);
    AUTO_FREE char *template = installed_path(relative);
    AUTO_FREE char *text = read_text_file(template);
    if (!text)
        return error_failed("cannot read the template %s: %s.\nInstall the whole of perfhost.", template,
                            strerror(errno));
    if (ends_with(file, ".c") || ends_with(file, ".rs"))
        TRY(adapt_source(project, recording, &text));
    else
        adapt_build_file(project, &text);
    if (ends_with(file, ".c"))
        words_add(&project->paths, "%s/%s.c", project->folder, project->name);
    else
        words_add(&project->paths, "%s/%s", project->folder, file);
    words_add(&project->texts, "%s", text);
    return NULL;
}

static struct error *write_files(const struct project *project, word_list *made)
{
    for (size_t at = 0; at < project->paths.count; at++) {
        const char *path = project->paths.items[at];
        AUTO_FREE char *folder = folder_name(path);
        if (!make_folders(folder, ACCESSPERMS, made))
            return error_failed("cannot make the folder %s: %s.", folder, strerror(errno));
        if (write_new_file(path, project->texts.items[at], DEFFILEMODE))
            words_add(made, "%s", path);
        else if (errno == EEXIST)
            return error_failed("%s exists already, and new never overwrites.\nChoose another folder.", path);
        else
            return error_failed("cannot write %s: %s.", path, strerror(errno));
    }
    return NULL;
}

static void print_next_steps(const struct project *project)
{
    AUTO_FREE char *plain = must_format("%s%s", project->folder[0] == '-' ? "./" : "", project->folder);
    AUTO_FREE char *folder = shell_quoted(plain);
    AUTO_FREE char *crate = crate_name_from(project->name);
    printf("Wrote the plugin %s. Build it and run it with:\n", project->name);
    if (project->rust)
        printf("  cargo build --release --offline --manifest-path %s/Cargo.toml\n"
               "  perfhost --plugin %s/target/release/lib%s.so -i perf.data\n",
               folder, folder, crate);
    else
        printf("  make -C %s\n  perfhost --plugin %s/%s.so -i perf.data\n", folder, folder, project->name);
}

/* All of the project, or none of it. */
static struct error *write_project(struct project *project, const char *recording)
{
    static const char *const c_files[] = {"plugin.c", "Makefile", "README.md", NULL};
    static const char *const rust_files[] = {"src/lib.rs", "Cargo.toml", "README.md", NULL};
    for (const char *const *file = project->rust ? rust_files : c_files; *file; file++)
        TRY(plan_file(project, *file, recording));
    AUTO_WORDS word_list made = {0};
    struct error *error = write_files(project, &made);
    for (size_t at = made.count; error && at > 0; at--)
        remove(made.items[at - 1]);
    if (!error)
        print_next_steps(project);
    return error;
}

static struct error *check_name(const char *name, bool rust)
{
    static const char cure[] = "A project is named after its folder: choose another.";
    if (strlen(name) >= PH_NAME_SIZE)
        return error_usage("the name '%s' is longer than %d bytes.\n%s", name, PH_NAME_SIZE - 1, cure);
    if (!name[0] || name[0] == '-' || (rust && isdigit((unsigned char)name[0])))
        return error_usage("the name '%s' does not start with a letter.\n%s", name, cure);
    if (rust && strcmp(name, "perfhost") == 0)
        return error_usage("the name perfhost is taken by the crate that a plugin depends on.\n%s", cure);
    return NULL;
}

static struct error *make_project(const char *operand, const char *const *values)
{
    AUTO_FREE char *folder = must_copy(operand);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/'; length--)
        folder[length - 1] = '\0';
    const bool dots = strcmp(base_name(folder), ".") == 0 || strcmp(base_name(folder), "..") == 0;
    AUTO_FREE char *resolved = dots ? realpath(folder, NULL) : NULL;
    AUTO_FREE char *name = plugin_name_from(base_name(resolved ? resolved : folder));
    struct project project = {.folder = folder, .name = name, .rust = strcmp(values[OPTION_LANG], "rust") == 0};
    TRY(check_name(name, project.rust));
    struct error *error = write_project(&project, values[OPTION_FROM]);
    words_free(&project.paths);
    words_free(&project.texts);
    return error;
}

struct error *command_new(const char *const *words)
{
    return run_subcommand(&new_subcommand, words, make_project);
}
