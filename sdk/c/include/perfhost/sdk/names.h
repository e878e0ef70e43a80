/* Short ways from a sample or an id to a name. */
#ifndef PERFHOST_SDK_NAMES_H
#define PERFHOST_SDK_NAMES_H

#include <perfhost/abi.h>

/* The function in which the sample was taken. */
static inline ph_symbol_id ph_sample_symbol(ph_host *host, const ph_sample *sample)
{
    return host->frame_symbol(host, host->sample_frame(host, sample));
}

static inline ph_module_id ph_sample_module(ph_host *host, const ph_sample *sample)
{
    return host->frame(host, host->sample_frame(host, sample))->module;
}

static inline const char *ph_event_name(ph_host *host, ph_event_id event)
{
    return host->event(host, event)->name;
}

static inline const char *ph_module_name(ph_host *host, ph_module_id module)
{
    return host->module(host, module)->name;
}

static inline const char *ph_symbol_name(ph_host *host, ph_symbol_id symbol)
{
    return host->symbol(host, symbol)->name;
}

static inline const char *ph_frame_name(ph_host *host, ph_frame_id frame)
{
    return ph_symbol_name(host, host->frame_symbol(host, frame));
}

#endif
