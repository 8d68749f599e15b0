#include "analysis/settings.h"

#define USUAL_MAX_SLICE_NS (200 * NS_PER_MS)
#define USUAL_GOAL_PERCENT 70
#define USUAL_BAND_LOW_PERCENT 5
#define USUAL_BAND_HIGH_PERCENT 13

static int64_t known_or(int64_t value, int64_t otherwise)
{
	return measured(value) ? value : otherwise;
}

struct settings settings_complete(struct settings given, const struct target_info *target)
{
	struct settings settings = given;

	settings.window_ns = known_or(given.window_ns, known_or(target->jvm_window_ns, NS_PER_S));
	settings.max_slice_ns = known_or(given.max_slice_ns,
					 known_or(target->jvm_max_slice_ns, USUAL_MAX_SLICE_NS));
	if (isnan(given.goal_percent))
		settings.goal_percent =
			(double)known_or(target->jvm_goal_percent, USUAL_GOAL_PERCENT);
	if (isnan(given.band_high_percent) && target->has_no_band != 1) {
		settings.band_low_percent =
			(double)known_or(target->jvm_band_low_percent, USUAL_BAND_LOW_PERCENT);
		settings.band_high_percent =
			(double)known_or(target->jvm_band_high_percent, USUAL_BAND_HIGH_PERCENT);
	}
	return settings;
}
