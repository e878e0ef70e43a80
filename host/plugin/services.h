/* The services of ph_host, by subject. Each function fills in its slots. */
#ifndef PERFHOST_PLUGIN_SERVICES_H
#define PERFHOST_PLUGIN_SERVICES_H

#include "plugin/instance.h"

/* Output, messages, memory and options. */
void offer_run_services(ph_host *host);
/* The recording, its events and threads, and the names of things. */
void offer_lookup_services(ph_host *host);
/* The named tables of further services. */
void offer_extensions(ph_host *host);

#endif
