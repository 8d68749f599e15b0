/* places.h: the places in the application's code that events point to, ranked in fixed memory. */
#ifndef JVMLAG_PLACES_H
#define JVMLAG_PLACES_H

#include "base/phrase.h"
#include "event/event.h"

#define MAX_PLACES 48

enum place_role {
	PLACE_REQUESTER,
	PLACE_LATE_THREAD,
	PLACE_STALL,
	PLACE_HOLDER,
	PLACE_HANDSHAKE,
	PLACE_DEOPT,
};

struct place {
	const char *role_name;
	enum place_role role;
	struct frame frame;
	int64_t count, total_ns, max_ns;
	/* Of the longest event there. */
	struct pool_id what;
	struct thread thread;
};

/*
 * By total time, then by count. Empty when zeroed. Once it is full, a new place takes that of the
 * last.
 */
struct places {
	size_t count;
	struct place list[MAX_PLACES];
};

void places_add(struct places *places, const struct event *event);
/* See event_keep(). */
void places_keep(const struct places *places);
/* The highest place with this role, or NULL. */
const struct place *places_first(const struct places *places, enum place_role role);

/* The innermost frame that is not the JDK's, or else the innermost of all. NULL without a stack. */
const struct frame *application_frame(struct pool_id stack);
/* "Ledger.post(Ledger.java:42)", as Java prints it. Empty for NULL. */
struct phrase frame_words(const struct frame *frame);
/* "exec-7 in Ledger.post(Ledger.java:42)", or as much of that as is known. */
struct phrase thread_words(const struct thread *thread);

#endif
