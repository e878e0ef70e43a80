/* The bundled `headers` plugin is the C template itself, so the two cannot differ. */
#include "../templates/c/plugin.c" /* NOLINT(bugprone-suspicious-include) */
