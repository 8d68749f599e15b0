#include "cmd/range.h"

#include "cmd/values.h"

/* A clock time up to this long before the source begins means the same day, not the next. */
#define EARLY_FROM_NS NS_PER_HOUR

static int64_t place(const char *text, bool is_placed, int64_t *wall_ns, int64_t wall_origin_ns,
		     int64_t earliest_ns)
{
	if (!is_placed || value_moment_is_offset(text))
		*wall_ns = wall_origin_ns +
			   value_moment_ns(text, wall_origin_ns, earliest_ns - EARLY_FROM_NS);
	return value_clamp(*wall_ns - wall_origin_ns, -DURATION_MAX_NS, DURATION_MAX_NS);
}

void range_enter_run(struct range *range, const struct tick *first)
{
	range->from_ns = -DURATION_MAX_NS;
	range->to_ns = INT64_MAX;
	if (range->from)
		range->from_ns = place(range->from, range->is_placed, &range->from_wall_ns,
				       first->wall_origin_ns, first->time_ns);
	if (range->to)
		range->to_ns =
			place(range->to, range->is_placed, &range->to_wall_ns,
			      first->wall_origin_ns, range->from ? range->from_ns : first->time_ns);
	range->is_placed = true;
}
