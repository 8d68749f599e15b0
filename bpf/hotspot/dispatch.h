/* dispatch.h: from the kind of a site in HotSpot to the function that handles a hit there. */
#ifndef JVMLAG_BPF_HOTSPOT_DISPATCH_H
#define JVMLAG_BPF_HOTSPOT_DISPATCH_H

#include "hotspot/cards_concurrent.h"
#include "hotspot/cards_in_pauses.h"
#include "hotspot/collections.h"
#include "hotspot/finalizers.h"
#include "hotspot/jit.h"
#include "hotspot/loaders.h"
#include "hotspot/safepoints.h"
#include "hotspot/waits.h"

static __always_inline void dispatch_handed_on(const struct hit *hit)
{
	__u32 kind = hit->site->kind;

	ON(SITE_PAUSE_END, on_pause_end(hit));
	ON(SITE_STALL, on_stall(hit));
	ON(SITE_STALL_BEGIN, on_stall_begin(hit));
	ON(SITE_WAIT_BEGIN, on_wait_begin(hit));
	ON(SITE_WAIT_END, on_wait_end(hit));
	ON(SITE_GC_REQUEST, on_gc_request(hit));
	ON(SITE_HUMONGOUS, on_humongous(hit));
	ON(SITE_COMPILE_ADD, on_compile_add(hit));
	ON(SITE_COMPILE_DROP, on_compile_drop(hit));
	ON(SITE_COMPILE_START, on_compile_start(hit));
	ON(SITE_COMPILE_END, on_compile_end(hit));
	ON(SITE_DEOPT, on_deopt(hit));
	ON(SITE_UNLOADED_LOADERS, on_unloaded_loaders(hit));
}

/*
 * All frames of a chain of calls together may take only 512 bytes, and older kernels round each up
 * to 32. Reading cards comes near that, so neither this function nor those for cards are inlined.
 */
static __noinline void dispatch_all_but_cards(const struct hit *hit)
{
	__u32 kind = hit->site->kind;

	ON(SITE_PAUSE_BEGIN, on_pause_begin(hit));
	ON(SITE_PAUSE_OPERATION, on_pause_operation(hit));
	ON(SITE_PAUSE_STOPPED, on_pause_stopped(hit));
	ON(SITE_THREAD_STOPS, on_thread_stops(hit));
	ON(SITE_COLLECTION_START, on_collection_start(hit));
	ON(SITE_COLLECTION_HEAP, on_collection_heap(hit));
	ON(SITE_HEAP_RETIRED, on_heap_retired(hit));
	ON(SITE_COLLECTION_END, on_collection_end(hit));
	ON(SITE_WORK, on_work(hit));
	ON(SITE_FINAL_LIST, on_final_list(hit));
	ON(SITE_FINAL_TABLE, on_final_table(hit));
	ON(SITE_REFERENCES_BEGIN, on_references_begin(hit));
	ON(SITE_REFERENCES_END, on_references_end(hit));
	ON(SITE_TALLY, on_tally(hit));
}

/* `compiled` is a constant set of kinds, so the compiler leaves out the code of the other kinds. */
static __always_inline void dispatch_hotspot(const struct hit *hit, __u64 compiled)
{
	__u32 kind = hit->site->kind;

	if (compiled & KINDS_PAUSED_CARDS) {
		ON(SITE_CARD_SPACE, on_card_space(hit));
		ON(SITE_CARD_REGIONS, on_card_regions(hit));
	}
	if (compiled & KINDS_CONCURRENT_CARDS) {
		ON(SITE_CARD_CLUSTERS, on_card_clusters(hit));
		ON(SITE_CARD_SLICE, on_card_slice(hit));
	}
	dispatch_all_but_cards(hit);
}

#endif
