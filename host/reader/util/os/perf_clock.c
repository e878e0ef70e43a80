#include "util/os/perf_clock.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "util/os/perf_event.h"

uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * 1000 * 1000 + (uint64_t)now.tv_nsec;
}

/* A thread that takes its own name again makes a COMM record, which ends with the time. */
static void stamp(const struct perf_event_mmap_page *page, size_t page_size, struct clock_pair *reading)
{
    char name[16] = "";
    struct timespec wall;
    if (prctl(PR_GET_NAME, name) != 0 || prctl(PR_SET_NAME, name) != 0 || clock_gettime(CLOCK_REALTIME, &wall) != 0)
        return;
    const uint64_t end = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    if (end < sizeof reading->clock || end > page_size)
        return;
    memcpy(&reading->clock, (const char *)page + page_size + end - sizeof reading->clock, sizeof reading->clock);
    reading->wall = (uint64_t)wall.tv_sec * 1000000000 + (uint64_t)wall.tv_nsec;
}

struct clock_pair perf_clock_now(void)
{
    struct clock_pair reading = {0};
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type = PERF_SAMPLE_TIME,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .comm = 1,
                                   .sample_id_all = 1};
    const int descriptor = open_perf_event(&attr, 0, -1, -1);
    if (descriptor < 0)
        return reading;
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *buffer = mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (buffer != MAP_FAILED) {
        stamp(buffer, page_size, &reading);
        munmap(buffer, 2 * page_size);
    }
    close(descriptor);
    return reading;
}

static struct clock_pair first_reading;

static void read_clocks(void)
{
    first_reading = perf_clock_now();
}

struct clock_pair perf_clock_reading(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_clocks);
    return first_reading;
}
