#include "live/base_command.h"

#include <wordexp.h>

#include "filter/wanted_names.h"
#include "system/process.h"
#include "util/os/files.h"

enum { LONGEST_COMM = 15 };

static struct error *explain_refusal(int cause)
{
    switch (cause) {
    case WRDE_BADCHAR:
    case WRDE_CMDSUB:
        return error_usage("--base-command is started without a shell, so it cannot have a line break or any of "
                           "| & ; < > ( ) { } ` outside quotes.\n"
                           "Quote them, or use a shell on both sides: --base-command \"sh -c './old <input'\" -- "
                           "sh -c './new <input'");
    case WRDE_BADVAL:
        return error_usage("--base-command uses a variable that is not in the environment.\nExport it.");
    case WRDE_NOSPACE:
        out_of_memory();
    default:
        return error_usage("--base-command has a quote or a bracket that is not closed.");
    }
}

struct error *base_command_split(const char *text, word_list *words)
{
    AUTO_FREE char *copy = must_copy(text);
    wordexp_t expanded;
    const int cause = wordexp(trimmed(copy), &expanded, WRDE_NOCMD | WRDE_UNDEF);
    if (cause)
        return explain_refusal(cause);
    for (size_t at = 0; at < expanded.we_wordc; at++)
        words_add(words, "%s", expanded.we_wordv[at]);
    wordfree(&expanded);
    return words->count ? NULL : error_usage("--base-command is empty.\nExample: --base-command './old input.txt'");
}

/* NULL for a word that is no program. The caller frees it. */
static char *file_of_program(const char *word)
{
    AUTO_WORDS word_list paths = {0};
    find_programs(word, &paths);
    return paths.count ? realpath(paths.items[0], NULL) : NULL;
}

static void rename_threads(struct strings *comms, const char *from, const char *to)
{
    AUTO_FREE char *old_comm = must_format("%.*s", LONGEST_COMM, base_name(from));
    AUTO_FREE char *new_comm = must_format("%.*s", LONGEST_COMM, base_name(to));
    const uint32_t id = strings_find(comms, old_comm);
    if (id != NO_ID)
        comms->by_id.items[id] = arena_string(&comms->arena, new_comm);
}

static void rename_modules(struct modules *modules, const char *from, const char *to)
{
    for (size_t at = 0; at < modules->by_id.count; at++)
        if (strcmp(modules->by_id.items[at]->view.path, from) == 0)
            modules->by_id.items[at]->view.path = arena_string(&modules->arena, to);
}

/* The programs that the two commands name in one place: as words, and as files. */
struct twins {
    const char *base_word, *new_word;
    const char *base_file, *new_file;
};

static void each_twins(const char *const *base, const char *const *command, void (*visit)(void *, struct twins),
                       void *context)
{
    for (; *base && *command; base++, command++) {
        AUTO_FREE char *from = file_of_program(*base);
        AUTO_FREE char *to = file_of_program(*command);
        if (from && to)
            visit(context, (struct twins){*base, *command, from, to});
    }
}

static void rename_twin(void *context, struct twins twins)
{
    struct machine *machine = context;
    rename_threads(&machine->comms, twins.base_word, twins.new_word);
    rename_modules(&machine->modules, twins.base_file, twins.new_file);
}

void base_command_rename(struct machine *machine, const char *const *base, const char *const *command)
{
    each_twins(base, command, rename_twin, machine);
}

static void equate_twins(void *wanted, struct twins twins)
{
    wanted_names_equate(wanted, WANTED_COMMS, base_name(twins.base_word), base_name(twins.new_word));
    wanted_names_equate(wanted, WANTED_MODULES, base_name(twins.base_file), base_name(twins.new_file));
    wanted_names_equate(wanted, WANTED_MODULES, twins.base_file, twins.new_file);
}

void base_command_equate(struct wanted_names *wanted, const char *const *base, const char *const *command)
{
    each_twins(base, command, equate_twins, wanted);
}
