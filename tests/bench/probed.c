/* Calls a function that does next to nothing, and writes to a file how many nanoseconds each call took. */
#include <stdio.h>
#include <time.h>

enum { CALLS = 200000 };

static volatile long sink;

static __attribute__((noinline)) void inner(void)
{
    sink++;
}

void probed(void);

__attribute__((noinline)) void probed(void)
{
    inner();
    sink++;
}

int main(int count, char **words)
{
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int call = 0; call < CALLS; call++)
        probed();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    FILE *file = count > 1 ? fopen(words[1], "w") : stdout;
    const double nanoseconds = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    return !file || fprintf(file, "%f\n", nanoseconds / CALLS) < 0 || fclose(file) != 0;
}
