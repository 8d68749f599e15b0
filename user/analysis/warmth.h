/* warmth.h: whether the JIT has settled. */
#ifndef JVMLAG_WARMTH_H
#define JVMLAG_WARMTH_H

#include "analysis/figures.h"

#define WARM_BUSY 0.02

/* How long it has been settled after this sample, given how long it had been before. */
static inline int64_t warmth_settled_ns(int64_t settled_ns, const struct sample *sample)
{
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		const struct queue_figures *figures = &sample->figures.queues[queue];

		/* A size that is not known is not known to be 0. */
		if (measured(figures->added) && (figures->size != 0 || figures->busy >= WARM_BUSY))
			return 0;
	}
	return settled_ns + sample->interval_ns;
}

#endif
