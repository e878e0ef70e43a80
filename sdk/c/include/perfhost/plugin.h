/* The C SDK: all that a plugin includes. It is header-only, so a plugin links against nothing. */
#ifndef PERFHOST_PLUGIN_H
#define PERFHOST_PLUGIN_H

#include <inttypes.h>
#include <stdbool.h>

#include <perfhost/abi.h>

#include "sdk/declare.h"
#include "sdk/dictionary.h"
#include "sdk/escape.h"
#include "sdk/extension.h"
#include "sdk/messages.h"
#include "sdk/names.h"
#include "sdk/options.h"
#include "sdk/output.h"
#include "sdk/sorting.h"
#include "sdk/state.h"
#include "sdk/tables.h"
#include "sdk/text.h"
#include "sdk/toolkit.h"
#include "sdk/trace.h"

#endif
