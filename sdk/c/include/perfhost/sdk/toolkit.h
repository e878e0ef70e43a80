/* The toolkit: a plugin says what to group and what to measure, and the host does the rest. */
#ifndef PERFHOST_SDK_TOOLKIT_H
#define PERFHOST_SDK_TOOLKIT_H

#include "aggregates.h"
#include "calls.h"
#include "data_sources.h"
#include "files.h"
#include "locals.h"
#include "profiles.h"
#include "sources.h"
#include "spans.h"
#include "system_names.h"

#endif
