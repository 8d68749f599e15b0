/* settings.h: the limits that figures are judged against. */
#ifndef JVMLAG_SETTINGS_H
#define JVMLAG_SETTINGS_H

#include <stdint.h>

struct settings {
	int64_t interval_ns;
	int64_t window_ns, max_slice_ns;
	double goal_percent;
	double band_low_percent, band_high_percent; /* NAN if there is no band */
};

#endif
