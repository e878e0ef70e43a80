/* The program in the demo recording. It uses no library, so this one small file has every symbol. x86-64 only. */
#include <stddef.h>
#include <stdint.h>

#define FUNCTION __attribute__((noinline)) static

enum { COUNT = 1 << 15, SHORT_RUN = 16, ROUNDS = 60 };

static uint32_t values[COUNT];
static uint32_t scratch[COUNT];
static uint64_t state = 1;

__attribute__((always_inline)) static inline uint32_t next_random(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(state >> 33);
}

FUNCTION void shuffle(void)
{
    for (size_t at = 0; at < COUNT; at++)
        values[at] = next_random();
}

FUNCTION void sort_runs(void)
{
    for (size_t at = 0; at < COUNT; at++) {
        const uint32_t value = values[at];
        size_t to = at;
        for (; to % SHORT_RUN && values[to - 1] > value; to--)
            values[to] = values[to - 1];
        values[to] = value;
    }
}

FUNCTION void merge(size_t start, size_t width)
{
    const size_t middle = start + width;
    for (size_t left = start, right = middle, to = start; to < middle + width; to++)
        scratch[to] =
            values[right == middle + width || (left < middle && values[left] <= values[right]) ? left++ : right++];
}

FUNCTION void copy_back(void)
{
    for (size_t at = 0; at < COUNT; at++)
        values[at] = scratch[at];
}

FUNCTION void sort(void)
{
    sort_runs();
    for (size_t width = SHORT_RUN; width < COUNT; width *= 2) {
        for (size_t start = 0; start < COUNT; start += 2 * width)
            merge(start, width);
        copy_back();
    }
}

FUNCTION size_t search(uint32_t wanted)
{
    size_t low = 0;
    for (size_t step = COUNT / 2; step; step /= 2)
        low += values[low + step] <= wanted ? step : 0;
    return low;
}

FUNCTION void answer_queries(void)
{
    for (size_t at = 0; at < COUNT; at++)
        state += search(next_random());
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        shuffle();
        sort();
        answer_queries();
    }
    return 0;
}

/* The entry point calls main, and then makes the system call exit. */
__asm__(".globl start; .type start, @function; start: call main; mov %eax, %edi; mov $60, %eax; syscall;"
        ".size start, . - start");
