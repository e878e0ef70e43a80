#include "util/sort.h"

#include <perfhost/sdk/sorting.h>

_Static_assert(sizeof(struct keyed) == sizeof(ph_keyed) && offsetof(struct keyed, id) == offsetof(ph_keyed, id),
               "the SDK sorts these");

void sort_by_key(struct keyed *items, size_t count)
{
    AUTO_FREE ph_keyed *spare = must_resize(NULL, count + 1, sizeof *spare);
    ph_sort_by_key((ph_keyed *)items, spare, count);
}
