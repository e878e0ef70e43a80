/* Causes the events that some options of perf record name, for the recipes to read. Usage: provoke OPTIONS ROUNDS */
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK = 4096, SIZES = 16 };

static _Alignas(BLOCK) char buffer[BLOCK];

static long checked(long result, const char *call)
{
    if (result < 0)
        err(1, "%s", call);
    return result;
}

static void fail(long rounds)
{
    for (long round = 0; round < rounds; round++) {
        close(-1);
        (void)access("/absent", F_OK);
    }
}

static void copy(long rounds)
{
    const int zero = (int)checked(open("/dev/zero", O_RDWR), "open");
    for (long round = 0; round < rounds; round++)
        checked(write(zero, buffer, (size_t)checked(read(zero, buffer, 1 + round % BLOCK), "read")), "write");
}

static void read_disk(long rounds)
{
    const int program = (int)checked(open("/proc/self/exe", O_RDONLY | O_DIRECT), "open");
    for (long round = 0; round < rounds; round++)
        checked(pread(program, buffer, BLOCK, 0), "pread");
}

static void send_signals(long rounds)
{
    for (long round = 0; round < rounds; round++)
        kill(getpid(), round % 2 ? SIGURG : SIGWINCH);
}

/* The word differs from what the call expects, so each wait ends at once. */
static void wait_on_futex(long rounds)
{
    int word = 0;
    for (long round = 0; round < rounds; round++)
        syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL);
}

static void map_and_touch(long rounds)
{
    for (long round = 0; round < rounds; round++) {
        const size_t size = BLOCK * (size_t)(1 + round % SIZES);
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            err(1, "mmap");
        *(volatile char *)memory = 1;
        munmap(memory, size);
    }
}

static void open_pipes(long rounds)
{
    for (long round = 0; round < rounds; round++) {
        int ends[2];
        checked(pipe(ends), "pipe");
        close(ends[0]);
        close(ends[1]);
    }
}

static void ping_pong(long rounds)
{
    int ping[2];
    int pong[2];
    checked(pipe(ping), "pipe");
    checked(pipe(pong), "pipe");
    const bool is_parent = checked(fork(), "fork") != 0;
    for (long round = 0; round < rounds; round++) {
        checked(write((is_parent ? ping : pong)[1], buffer, 1), "write");
        checked(read((is_parent ? pong : ping)[0], buffer, 1), "read");
    }
}

static void start_programs(long rounds)
{
    for (long round = 0; round < rounds; round++) {
        if (checked(fork(), "fork") == 0)
            checked(execlp("true", "true", NULL), "true");
        wait(NULL);
    }
}

/* Work that is slow, or whose samples are large, gets a share of the rounds. */
static const struct {
    const char *option;
    void (*cause)(long rounds);
    long divisor;
} causes[] = {
    {"raw_syscalls:", fail, 1},
    {"sys_exit_read", copy, 1},
    {"block:", read_disk, 10},
    {"signal:", send_signals, 1},
    {"_futex", wait_on_futex, 1},
    {"_mmap", map_and_touch, 20},
    {"page-faults", map_and_touch, 1},
    {"kmem:", open_pipes, 4},
    {"sched_waking", ping_pong, 1},
    {"sched_process_", start_programs, 40},
    {"-b", copy, 10},
};

int main(int count, char **words)
{
    for (size_t at = 0; count == 3 && at < sizeof causes / sizeof *causes; at++) {
        if (strstr(words[1], causes[at].option)) {
            causes[at].cause(strtol(words[2], NULL, 10) / causes[at].divisor);
            return 0;
        }
    }
    errx(1, "no work is known that causes these events");
}
