/* A saved state's file, and the SDK's reader on the same bytes. */
#include <perfhost/plugin.h>

#include "../unit/hosted.h"
#include "fuzz.h"
#include "run/state_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hosted *hosted = hosted_new((ph_script){0}, "");
    struct saved_state state;
    struct error *error = state_file_parse(&hosted->choice, "state", (struct bytes){data, size}, &state);
    ph_reader reader = error ? ph_reader_of(data, size) : ph_reader_of(state.payload.data, state.payload.size);
    free(gaps_describe(&state.gaps, true, &hosted->settings));
    gaps_free(&state.gaps);
    ph_totals totals = {0};
    ph_read_totals(hosted->host, &reader, &totals);
    error_free(error);
    hosted_free(hosted);
    return 0;
}
