/* The table "locals/1": a plugin's state for each thread, process or CPU. */
#ifndef PERFHOST_TOOLKIT_LOCAL_LOCALS_H
#define PERFHOST_TOOLKIT_LOCAL_LOCALS_H

#include <perfhost/abi/locals.h>

extern const ph_locals_api local_services;

#endif
