/* All that a program includes to read recordings: libperfhost, and those helpers of the SDK that work with its ph_host.
 *
 *   cc program.c $(pkg-config --cflags --libs perfhost-reader) */
#ifndef PERFHOST_READER_H
#define PERFHOST_READER_H

#include <inttypes.h>
#include <stdbool.h>

#include <perfhost/abi/reader.h>

#include "sdk/dictionary.h"
#include "sdk/escape.h"
#include "sdk/names.h"
#include "sdk/tables.h"
#include "sdk/text.h"

#endif
