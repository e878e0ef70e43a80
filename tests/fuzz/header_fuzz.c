/* A whole recording: its header, its events and its features, in either layout and byte order. */
#include "fuzz.h"
#include "whole_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_over((struct bytes){0}, (struct bytes){data, size});
    return 0;
}
