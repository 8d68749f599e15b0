#include "analysis/gaps.h"

#include "base/text.h"
#include "base/value.h"

void gaps_add(struct gaps *gaps, int64_t wall_origin_ns, int64_t start_ns, int64_t end_ns,
	      const char *reason)
{
	struct gap_figures *gap = &gaps->list[gaps->count ? gaps->count - 1 : 0];
	bool continues = gaps->count && start_ns <= gap->start_ns + gap->duration_ns &&
			 text_equal(gap->reason, reason);

	if (end_ns <= start_ns)
		return;
	if (continues || gaps->count == MAX_GAPS) {
		gap->duration_ns = MAX(gap->duration_ns, end_ns - gap->start_ns);
		if (!continues)
			TEXT_SET(gap->reason, "further gaps lie in this time; narrow the report");
		return;
	}
	gap = &gaps->list[gaps->count++];
	*gap = (struct gap_figures){ wall_origin_ns + start_ns, start_ns, end_ns - start_ns };
	TEXT_SET(gap->reason, reason);
}
