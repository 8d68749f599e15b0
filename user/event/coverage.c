#include "event/coverage.h"

#include "base/text.h"

const char *coverage_reason(const struct coverage *coverage)
{
	if (coverage->state == COVERAGE_UNSTATED)
		return "the jvmlag that made this recording did not measure it; record again";
	return coverage->state == COVERAGE_MEASURED ? NULL : coverage->reason;
}

void coverage_claim(struct coverage *coverage)
{
	if (coverage->state == COVERAGE_UNSTATED)
		coverage->state = COVERAGE_MEASURED;
}

bool coverage_reduce(struct coverage *coverage, enum coverage_state state, const char *reason)
{
	bool is_settled = coverage->state != COVERAGE_UNSTATED && !coverage_measures(coverage);

	if (is_settled || coverage->state == state)
		return false;
	coverage->state = state;
	TEXT_SET(coverage->reason, reason);
	if (!coverage_measures(coverage))
		coverage->probes[0] = '\0';
	return true;
}
