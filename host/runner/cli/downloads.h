/* Telling the user about a slow download of debug data. */
#ifndef PERFHOST_CLI_DOWNLOADS_H
#define PERFHOST_CLI_DOWNLOADS_H

#include "session/settings.h"

extern const struct download_watcher download_notes;

#endif
