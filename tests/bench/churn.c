/* churn LIBRARY COUNT: starts so many processes in turn, each of which has a new name and runs a new build of the
 * library at a new path. The library's build id is the bytes 0 to 19, and it has `int work(int)`. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_LIBRARY = 1 << 20, CALLS = 100000, LIBRARIES_ON_DISK = 4000, PATH_SIZE = 4096 };

static _Noreturn void run(const char *path)
{
    prctl(PR_SET_NAME, strrchr(path, '.') + 1);
    int (*work)(int) = (int (*)(int))dlsym(dlopen(path, RTLD_NOW), "work");
    for (int call = 0; work && call < CALLS; call++)
        work(call);
    _exit(!work);
}

int main(int argc, char **argv)
{
    static char library[LARGEST_LIBRARY];
    FILE *model = argc == 3 ? fopen(argv[1], "r") : NULL;
    const size_t size = model ? fread(library, 1, sizeof library, model) : 0;
    char *build_id = memmem(library, size, "\0\1\2\3\4\5\6\7", 8);
    if (!model || fclose(model) != 0 || !build_id)
        return 2;
    const long count = strtol(argv[2], NULL, 10);
    char path[PATH_SIZE];
    for (long number = 0; number < count + LIBRARIES_ON_DISK; number++) {
        snprintf(path, sizeof path, "%s.%ld", argv[1], number - LIBRARIES_ON_DISK);
        unlink(path);
        if (number >= count)
            continue;
        snprintf(path, sizeof path, "%s.%ld", argv[1], number);
        memcpy(build_id, &number, sizeof number);
        FILE *copy = fopen(path, "w");
        if (!copy)
            return 1;
        fwrite(library, 1, size, copy);
        fclose(copy);
        if (fork() == 0)
            run(path);
        int status;
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
    return 0;
}
