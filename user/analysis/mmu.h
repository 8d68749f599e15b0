/* mmu.h: minimum mutator utilization: for each window length, the worst position of that window. */
#ifndef JVMLAG_MMU_H
#define JVMLAG_MMU_H

#include "analysis/timeline.h"

#define MMU_WINDOWS 15

struct mmu_point {
	int64_t window_ns;
	double utilization;
};

/* Its times count from the start of what it covers. The caller's window may add one to the usual.
 */
struct mmu {
	struct timeline timeline;
	size_t window_count, chosen;
	int64_t windows_ns[MMU_WINDOWS + 1], most_paused_ns[MMU_WINDOWS + 1];
	int64_t next_look_ns[MMU_WINDOWS + 1]; /* in all paused time */
	struct timeline_cursor cursors[MMU_WINDOWS + 1];
};

void mmu_init(struct mmu *mmu, int64_t chosen_window_ns);
void mmu_free(struct mmu *mmu);
void mmu_add(struct mmu *mmu, int64_t start_ns, int64_t end_ns);
/* Some pauses are not known, so no minimum is. */
void mmu_lose(struct mmu *mmu);
/* `open_since_ns` is the start of a pause still in progress at the end, or NOT_MEASURED. */
void mmu_curve(const struct mmu *mmu, int64_t end_ns, int64_t open_since_ns,
	       struct mmu_point curve[MMU_WINDOWS]);
/* For the caller's window. If that is longer than the source, the rest counts as running. */
double mmu_chosen_window(const struct mmu *mmu, int64_t end_ns, int64_t open_since_ns);

#endif
