#include "analysis/jit_evidence.h"

#define FREQUENT_DEOPTS_PER_S 100

static void extend(struct streak *now, struct streak *worst, bool holds, int64_t rise,
		   int64_t length_ns)
{
	*now = holds ? (struct streak){ now->seconds + (length_ns + NS_PER_S / 2) / NS_PER_S,
					value_add(now->rise, rise) }
		     : (struct streak){ 0 };
	if (now->seconds > worst->seconds)
		*worst = *now;
}

void jit_evidence_add_second(struct jit_evidence *evidence, const struct tick *start,
			     const struct tick *tick)
{
	int64_t length_ns = tick->time_ns - start->time_ns,
		deopts = value_rise(start->deopts, tick->deopts);

	extend(&evidence->deopts_now, &evidence->deopts_worst,
	       value_ratio(deopts, length_ns) * NS_PER_S >= FREQUENT_DEOPTS_PER_S, deopts,
	       length_ns);
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		int64_t growth = value_rise(start->queues[queue].size, tick->queues[queue].size);

		extend(&evidence->growth_now[queue], &evidence->growth_worst[queue], growth > 0,
		       growth, length_ns);
	}
}

void jit_evidence_add_tick(struct jit_evidence *evidence, const struct tick *before,
			   const struct tick *tick, double held_share)
{
	int64_t free_ns =
		tick->time_ns - before->time_ns -
		MAX(value_rise(before->process.stopped_ns, tick->process.stopped_ns), 0) -
		MAX(value_rise(before->process.throttled_ns, tick->process.throttled_ns), 0);

	evidence->most_code_bytes = MAX(evidence->most_code_bytes, tick->code_used_bytes);
	evidence->code_cache_filled |=
		value_rise(before->code_full_count, tick->code_full_count) > 0;
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		const struct queue_reading *reading = &tick->queues[queue];
		struct long_compile *now = &evidence->compiles_now[queue];

		if (!measured(reading->compiling_since_ns) ||
		    reading->compiling_since_ns != before->queues[queue].compiling_since_ns) {
			now->running_ns = 0;
			continue;
		}
		*now = (struct long_compile){ tick->time_ns - reading->compiling_since_ns,
					      now->running_ns + (int64_t)((1 - held_share) *
									  (double)MAX(free_ns, 0)),
					      reading->size, reading->compiling, queue };
		if (now->running_ns > evidence->compile_worst.running_ns)
			evidence->compile_worst = *now;
	}
}
