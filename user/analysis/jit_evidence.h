/* jit_evidence.h: what lasted in the compilers and their code. */
#ifndef JVMLAG_JIT_EVIDENCE_H
#define JVMLAG_JIT_EVIDENCE_H

#include "event/event.h"

/* Seconds in a row for which something held, and by how much a counter rose in them. */
struct streak {
	int64_t seconds, rise;
};

struct long_compile {
	int64_t length_ns; /* so far */
	int64_t running_ns; /* less the time for which the machine held the process back */
	int64_t tasks_behind;
	struct pool_id method;
	enum queue queue;
};

/* Ready when zeroed. */
struct jit_evidence {
	struct streak deopts_now, deopts_worst;
	struct streak growth_now[QUEUE_COUNT], growth_worst[QUEUE_COUNT];
	struct long_compile compiles_now[QUEUE_COUNT], compile_worst;
	int64_t most_code_bytes;
	bool code_cache_filled;
};

void jit_evidence_add_second(struct jit_evidence *evidence, const struct tick *start,
			     const struct tick *tick);
/* `held_share` is that of the latest second: see struct pressure. */
void jit_evidence_add_tick(struct jit_evidence *evidence, const struct tick *before,
			   const struct tick *tick, double held_share);

#endif
