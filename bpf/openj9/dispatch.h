/* dispatch.h: from the kind of a site in OpenJ9 to the function that handles a hit there. */
#ifndef JVMLAG_BPF_OPENJ9_DISPATCH_H
#define JVMLAG_BPF_OPENJ9_DISPATCH_H

#include "openj9/metronome.h"
#include "openj9/requests.h"

/* Not inlined, so that its stack does not add to the stack that reading cards needs. */
static __noinline void dispatch_openj9(const struct hit *hit)
{
	__u32 kind = hit->site->kind;

	ON(SITE_EXCLUSIVE_OPERATION, on_exclusive_operation(hit));
	ON(SITE_EXCLUSIVE_END, on_exclusive_end(hit));
	ON(SITE_UNTIMED_BEGIN, on_untimed_begin(hit));
	ON(SITE_UNTIMED_END, on_untimed_end(hit));
	ON(SITE_UNLOADED_COUNTS, on_unloaded_counts(hit));
	ON(SITE_INCREMENT_START, on_increment_start(hit));
	ON(SITE_INCREMENT_BEGUN, (void)on_increment_begun(hit));
	ON(SITE_INCREMENT_END, on_increment_end(hit));
	ON(SITE_CYCLE_START, on_cycle_start(hit));
	ON(SITE_QUANTUM_BEGIN, on_quantum_begin(hit));
	ON(SITE_QUANTUM_END, on_quantum_end(hit));
	ON(SITE_RESIZE_HISTORY, on_resize_history(hit));
	ON(SITE_REQUEST_ADD, on_request_add(hit));
	ON(SITE_REQUEST_REMOVE, on_request_remove(hit));
	ON(SITE_REQUEST_START, on_request_start(hit));
	ON(SITE_REQUEST_END, on_request_end(hit));
}

#endif
