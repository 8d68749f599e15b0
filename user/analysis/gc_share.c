#include "analysis/gc_share.h"

#include "base/value.h"

void gc_share_add(struct gc_share *share, int64_t start_ns, int64_t duration_ns)
{
	size_t oldest = share->count++ % GC_SHARE_PAUSES;

	share->start_ns[oldest] = start_ns;
	share->duration_ns[oldest] = duration_ns;
}

double gc_share_percent(const struct gc_share *share, int64_t time_ns)
{
	int64_t paused_ns = 0;

	if (share->count < GC_SHARE_PAUSES)
		return NAN;
	for (size_t i = 0; i < GC_SHARE_PAUSES; i++)
		paused_ns += share->duration_ns[i];
	return 100 *
	       value_ratio(paused_ns, time_ns - share->start_ns[share->count % GC_SHARE_PAUSES]);
}

const char *gc_share_band(const struct settings *settings, double percent)
{
	if (isnan(percent) || isnan(settings->band_high_percent))
		return NULL;
	return percent > settings->band_high_percent  ? "high"
	       : percent < settings->band_low_percent ? "low"
						      : "ok";
}
