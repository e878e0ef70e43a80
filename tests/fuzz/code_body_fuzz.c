/* The machine code of a function that is to be probed. */
#include "fuzz.h"
#include "probes/body.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { START = 0x10000 };
    struct decoder *decoders[] = {x86_decoder_new((struct x86_traits){.has_fixed_addresses = true}), NULL};
    error_free(arm64_decoder_new(&decoders[1]));
    for (size_t at = 0; size && at < LENGTH_OF(decoders); at++) {
        struct body body = {decoders[at], START, {data, size}, data[size - 1] & 1};
        if (decoders[at] && body_decode(&body, START))
            body_decode(&body, START + data[size - 1] % size);
        body_free(&body);
    }
    for (size_t at = 0; at < LENGTH_OF(decoders) && decoders[at]; at++)
        decoders[at]->free(decoders[at]);
    return 0;
}
