/* The records of a recording whose header is good. */
#include "fuzz.h"
#include "whole_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_over(pipe_head(), (struct bytes){data, size});
    return 0;
}
