/* A perf dlfilter that counts samples and keeps none: the quickest way in which perf runs native code. */
#include <stdio.h>

static unsigned long long seen;

int filter_event_early(void *data, const void *sample, void *context);
int stop(void *data, void *context);

int filter_event_early(void *data, const void *sample, void *context)
{
    seen++;
    return 1;
}

int stop(void *data, void *context)
{
    printf("%llu samples\n", seen);
    return 0;
}
