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

void mmu_init(struct mmu *mmu, int64_t chosen_window_ns)
{
	*mmu = (struct mmu){ .windows_ns[MMU_WINDOWS] = chosen_window_ns };
	for (size_t i = 0; i < MMU_WINDOWS; i++)
		mmu->windows_ns[i] = windows_ms[i] * NS_PER_MS;
	while (mmu->windows_ns[mmu->chosen] != chosen_window_ns)
		mmu->chosen++;
	mmu->window_count = MAX(mmu->chosen + 1, MMU_WINDOWS);
}

void mmu_free(struct mmu *mmu)
{
	timeline_free(&mmu->timeline);
}

void mmu_add(struct mmu *mmu, int64_t start_ns, int64_t end_ns)
{
	int64_t last_end_ns = mmu->timeline.end_ns, length_ns = end_ns - MAX(start_ns, last_end_ns);

	if (length_ns <= 0)
		return;
	timeline_add(&mmu->timeline, start_ns, end_ns);
	for (size_t i = 0; i < mmu->window_count; i++) {
		int64_t from_ns = end_ns - mmu->windows_ns[i], paused_ns;

		/*
		 * A window cannot beat its worst before the difference has been paused, nor once it
		 * was all pause. A worst that is unknown stays so.
		 */
		if (mmu->timeline.paused_ns <= mmu->next_look_ns[i] ||
		    mmu->most_paused_ns[i] == mmu->windows_ns[i] ||
		    !measured(mmu->most_paused_ns[i]))
			continue;
		/* Walking the timeline is most of a replay, and a window with one pause needs none.
		 */
		paused_ns =
			from_ns >= last_end_ns
				? MIN(length_ns, mmu->windows_ns[i])
				: timeline_paused_since(&mmu->timeline, &mmu->cursors[i], from_ns);
		mmu->most_paused_ns[i] = value_max(mmu->most_paused_ns[i], paused_ns);
		mmu->next_look_ns[i] = value_add(mmu->timeline.paused_ns,
						 value_subtract(mmu->most_paused_ns[i], paused_ns));
	}
	timeline_forget(&mmu->timeline, end_ns - MAX(mmu->windows_ns[MMU_WINDOWS - 1],
						     mmu->windows_ns[MMU_WINDOWS]));
}

void mmu_lose(struct mmu *mmu)
{
	for (size_t i = 0; i <= MMU_WINDOWS; i++)
		mmu->most_paused_ns[i] = NOT_MEASURED;
}

static double lowest(const struct mmu *mmu, size_t window, int64_t end_ns, int64_t open_since_ns)
{
	struct timeline_cursor cursor = mmu->cursors[window];
	int64_t window_ns = mmu->windows_ns[window];
	int64_t last_ns = timeline_paused_ns(&mmu->timeline, &cursor, end_ns - window_ns, end_ns,
					     open_since_ns);

	return 1 - value_ratio(value_max(mmu->most_paused_ns[window], last_ns), window_ns);
}

void mmu_curve(const struct mmu *mmu, int64_t end_ns, int64_t open_since_ns,
	       struct mmu_point curve[MMU_WINDOWS])
{
	for (size_t i = 0; i < MMU_WINDOWS; i++) {
		curve[i].window_ns = mmu->windows_ns[i];
		curve[i].utilization =
			mmu->windows_ns[i] > end_ns ? NAN : lowest(mmu, i, end_ns, open_since_ns);
	}
}

double mmu_chosen_window(const struct mmu *mmu, int64_t end_ns, int64_t open_since_ns)
{
	return lowest(mmu, mmu->chosen, end_ns, open_since_ns);
}
