/* perfhost new: a project from a template, a recording or a recipe. */
#include <ctype.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/subcommand.h"
#include "load/compile.h"
#include "load/cookbook.h"
#include "scaffold/project.h"
#include "util/os/files.h"

enum { OPTION_LANG, OPTION_FROM, OPTION_EXAMPLE };

const struct subcommand new_subcommand = {
    .name = "new",
    .operand = "DIR",
    .summary = "Write a plugin project, named after DIR",
    .options = {[OPTION_LANG] = {"lang", "The language (default: c, or the example's)", "c|rust", NULL,
                                 PH_OPTION_CHOICE},
                [OPTION_FROM] = {"from", "Start with a handler for each tracepoint of this recording", "FILE", NULL,
                                 PH_OPTION_TEXT},
                [OPTION_EXAMPLE] = {"example", "Start from a recipe of the cookbook, which `perfhost list` shows",
                                    "NAME", NULL, PH_OPTION_TEXT}},
};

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
    printf("Its test runs with `%s` in that folder.\n", project->rust ? "cargo test" : "make test");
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

static struct error *no_such_recipe(const char *name)
{
    AUTO_WORDS word_list names = {0};
    cookbook_names(&names);
    AUTO_FREE char *listed = words_joined(&names);
    return error_usage("the cookbook has no recipe called '%s'.\nChoose one of: %s", name, listed);
}

/* `name` may end as the recipe's file does, which chooses the language as --lang would. It is cut there. */
static struct error *choose_recipe(struct project *project, char *name, const char *language)
{
    if (project->recording)
        return error_usage("--from and --example each give the plugin's source.\nGive one of them.");
    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    const char *typed = ends_with(name, ".rs") ? "rust" : ends_with(name, ".c") ? "c" : NULL;
    if (typed && language && strcmp(typed, language) != 0)
        return error_usage("%s is not in the language of --lang %s.\nLeave out one of the two.", name, language);
    if (typed)
        *strrchr(name, '.') = '\0';
    language = typed ? typed : language;

    AUTO_FREE char *any = cookbook_path(name, NULL);
    if (!any)
        return no_such_recipe(name);
    project->recipe = name;
    project->rust = language ? strcmp(language, "rust") == 0 : ends_with(any, ".rs");
    AUTO_FREE char *chosen = cookbook_path(name, project->rust ? ".rs" : ".c");
    return chosen ? NULL
                  : error_usage("the cookbook has %s only in %s.\nGive --example %s without a language.", name,
                                project->rust ? "C" : "Rust", name);
}

static struct error *make_project(const char *operand, const char *const *values)
{
    AUTO_FREE char *folder = must_copy(operand);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/'; length--)
        folder[length - 1] = '\0';
    const bool dots = strcmp(base_name(folder), ".") == 0 || strcmp(base_name(folder), "..") == 0;
    AUTO_FREE char *resolved = dots ? realpath(folder, NULL) : NULL;
    AUTO_FREE char *name = plugin_name_from(base_name(resolved ? resolved : folder));
    const char *language = values[OPTION_LANG];
    struct project project = {folder, name, language && strcmp(language, "rust") == 0, values[OPTION_FROM]};
    AUTO_FREE char *recipe = values[OPTION_EXAMPLE] ? must_copy(base_name(values[OPTION_EXAMPLE])) : NULL;
    TRY(recipe ? choose_recipe(&project, recipe, language) : NULL);
    TRY(check_name(name, project.rust));
    TRY(project_write(&project));
    print_next_steps(&project);
    return NULL;
}

struct error *command_new(const char *const *words)
{
    return run_subcommand(&new_subcommand, words, make_project);
}
