/* mmu.h: minimum mutator utilization: for each window length, the worst position of that window. */
#ifndef JVMLAG_MMU_H
#define JVMLAG_MMU_H

#include <stdbool.h>

#include "analysis/timeline.h"

#define MMU_WINDOWS 15

struct mmu_point {
	int64_t window_ns;
	double utilization;
};

/* Empty when zeroed. Its times count from the start of what it covers. */
struct mmu {
	struct timeline timeline;
	struct timeline_cursor cursors[MMU_WINDOWS];
	int64_t most_paused_ns[MMU_WINDOWS];
};

void mmu_free(struct mmu *mmu);
void mmu_add(struct mmu *mmu, int64_t start_ns, int64_t end_ns);
/* Some pauses are not known, so no minimum is. */
void mmu_lose(struct mmu *mmu);
/* `open_since_ns` is the start of a pause still in progress at the end, or NOT_MEASURED. */
void mmu_curve(const struct mmu *mmu, int64_t end_ns, int64_t open_since_ns,
	       struct mmu_point curve[MMU_WINDOWS]);

#endif
