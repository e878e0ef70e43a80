/* The services of ph_host that only a plugin has, by subject. Each function fills in its slots. */
#ifndef PERFHOST_PLUGIN_SERVICES_H
#define PERFHOST_PLUGIN_SERVICES_H

#include "plugin/instance.h"

void offer_output_services(ph_host *host);
void offer_message_services(ph_host *host);
void offer_option_services(ph_host *host);
/* The named tables of further services. */
void offer_extensions(ph_host *host);

#endif
