/* All that a program includes to read recordings: libperfhost, and the SDK's helpers, which work with its ph_host. */
#ifndef PERFHOST_READER_H
#define PERFHOST_READER_H

#include <perfhost/abi/reader.h>
#include <perfhost/plugin.h>

#endif
