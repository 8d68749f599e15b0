/* settings.h: the limits that figures are judged against. */
#ifndef JVMLAG_SETTINGS_H
#define JVMLAG_SETTINGS_H

#include "event/target_info.h"

struct settings {
	int64_t interval_ns;
	int64_t window_ns, max_slice_ns;
	double goal_percent;
	double band_low_percent, band_high_percent; /* NAN if there is no band */
};

/* Fills in each limit that the user has not given: with the JVM's, if it has set one, else ours. */
struct settings settings_complete(struct settings given, const struct target_info *target);

#endif
