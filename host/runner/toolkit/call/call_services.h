/* The tables "calls/1" and "files/1". */
#ifndef PERFHOST_TOOLKIT_CALL_CALL_SERVICES_H
#define PERFHOST_TOOLKIT_CALL_CALL_SERVICES_H

#include <perfhost/abi/calls.h>

extern const ph_calls_api call_services;
extern const ph_files_api file_services;

#endif
