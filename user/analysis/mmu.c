/*
 * A window that ends while the application runs can slide back to the last pause's end without
 * losing paused time, and one that ends in a pause can slide on to that pause's end. So the worst
 * window ends with a pause, or with the source, and only those positions need trying.
 */
#include "analysis/mmu.h"

#include "base/duration.h"
#include "base/value.h"

static const int64_t windows_ms[MMU_WINDOWS] = {
	1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000,
};

void mmu_free(struct mmu *mmu)
{
	timeline_free(&mmu->timeline);
	*mmu = (struct mmu){ 0 };
}

static int64_t most_paused_ns(const struct mmu *mmu, size_t window, struct timeline_cursor *cursor,
			      int64_t end_ns, int64_t open_since_ns)
{
	return value_max(mmu->most_paused_ns[window],
			 timeline_paused_ns(&mmu->timeline, cursor,
					    end_ns - windows_ms[window] * NS_PER_MS, end_ns,
					    open_since_ns));
}

void mmu_add(struct mmu *mmu, int64_t start_ns, int64_t end_ns)
{
	timeline_add(&mmu->timeline, start_ns, end_ns);
	end_ns = mmu->timeline.end_ns;
	for (size_t i = 0; i < MMU_WINDOWS; i++) {
		/* Once a window has been all pause, it can get no worse. */
		if (mmu->most_paused_ns[i] < windows_ms[i] * NS_PER_MS)
			mmu->most_paused_ns[i] =
				most_paused_ns(mmu, i, &mmu->cursors[i], end_ns, NOT_MEASURED);
	}
	timeline_forget(&mmu->timeline, end_ns - windows_ms[MMU_WINDOWS - 1] * NS_PER_MS);
}

void mmu_lose(struct mmu *mmu)
{
	for (size_t i = 0; i < MMU_WINDOWS; i++)
		mmu->most_paused_ns[i] = NOT_MEASURED;
}

void mmu_curve(const struct mmu *mmu, int64_t end_ns, int64_t open_since_ns,
	       struct mmu_point curve[MMU_WINDOWS])
{
	for (size_t i = 0; i < MMU_WINDOWS; i++) {
		struct timeline_cursor cursor = mmu->cursors[i];
		int64_t window_ns = windows_ms[i] * NS_PER_MS;

		curve[i].window_ns = window_ns;
		curve[i].utilization =
			window_ns > end_ns ? NAN
					   : 1 - value_ratio(most_paused_ns(mmu, i, &cursor, end_ns,
									    open_since_ns),
							     window_ns);
	}
}
