/* The perfhost plugin ABI: everything that a plugin and the host share. C11 and C++, no dependency.
 *
 * Compatibility. The major version must match. Within it a struct only grows at its end, and its `size` says how
 * much of it the other side knows. Flags, kinds and record types gain values: ignore those you do not know.
 * Everything without a [since] mark is part of 1.0.
 *
 * Lifetimes. The host owns every pointer that it hands out, and each comment names one of two lifetimes:
 *   [call]  until the callback that received or fetched it returns
 *   [run]   until the plugin's `destroy` returns
 * The host copies what a plugin passes in, unless the comment says otherwise.
 *
 * Strings end with a NUL and are never NULL, unless the comment says so. Those from a recording are untrusted
 * bytes, which need not be UTF-8. */
#ifndef PERFHOST_ABI_H
#define PERFHOST_ABI_H

#include "abi/base.h"
#include "abi/counters.h"
#include "abi/host.h"
#include "abi/names.h"
#include "abi/plugin.h"
#include "abi/recording.h"
#include "abi/records.h"
#include "abi/sample.h"
#include "abi/toolkit.h"
#include "abi/trace.h"

#endif
