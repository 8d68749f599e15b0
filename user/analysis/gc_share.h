/* gc_share.h: the share of time in the last three GC pauses, by which OMR resizes its heap. */
#ifndef JVMLAG_GC_SHARE_H
#define JVMLAG_GC_SHARE_H

#include <stddef.h>

#include "analysis/settings.h"

#define GC_SHARE_PAUSES 3

/* Empty when zeroed. */
struct gc_share {
	size_t count;
	int64_t start_ns[GC_SHARE_PAUSES], duration_ns[GC_SHARE_PAUSES];
};

void gc_share_add(struct gc_share *share, int64_t start_ns, int64_t duration_ns);
/* NAN until there are three. */
double gc_share_percent(const struct gc_share *share, int64_t time_ns);
/* "low", "ok", "high", or NULL. */
const char *gc_share_band(const struct settings *settings, double percent);

#endif
