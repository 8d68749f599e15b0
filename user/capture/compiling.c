#include "capture/compiling.h"

static void update_list(struct compiling_tracker *tracker, const struct intake *intake,
			const struct tick *tick)
{
	struct compile_in_progress found[MAX_LISTED_COMPILES];
	struct compiling_tracker before = *tracker;

	tracker->threads =
		MAX(tick->queues[QUEUE_C1].threads, 0) + MAX(tick->queues[QUEUE_C2].threads, 0);
	tracker->count = intake->jvm->operations->list_compiles(
		intake->jvm, tracker->threads != before.threads, found);
	for (size_t i = 0; i < tracker->count; i++) {
		tracker->list[i] = (struct seen_compile){ found[i], tick->time_ns };
		for (size_t old = 0; old < before.count; old++) {
			if (before.list[old].compile.id == found[i].id)
				tracker->list[i] = before.list[old];
		}
	}
}

static void show_oldest(struct compiling_tracker *tracker, const struct intake *intake,
			enum queue queue, struct queue_reading *reading)
{
	struct seen_compile *oldest = NULL;
	char name[POOL_TEXT_SIZE];

	for (struct seen_compile *seen = tracker->list; seen < tracker->list + tracker->count;
	     seen++) {
		if (seen->compile.queue == queue && (!oldest || seen->since_ns < oldest->since_ns))
			oldest = seen;
	}
	if (oldest && !pool_holds(oldest->method)) {
		intake->jvm->operations->name_compile(intake->jvm, &oldest->compile, name);
		oldest->method = pool_add_text(intake->pool, name);
	}
	reading->compiling = oldest ? oldest->method : (struct pool_id){ 0 };
	reading->compiling_since_ns =
		pool_holds(reading->compiling) && oldest ? oldest->since_ns : NOT_MEASURED;
}

void compiling_read(struct compiling_tracker *tracker, const struct intake *intake, bool is_due,
		    struct tick *tick)
{
	if (!target_measures(intake->target, SUBJECT_COMPILING) || intake->memory_is_locked ||
	    !(is_due || tracker->count))
		return;
	update_list(tracker, intake, tick);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		show_oldest(tracker, intake, queue, &tick->queues[queue]);
}

int64_t compiling_count_inherited(const struct compiling_tracker *tracker, enum queue queue,
				  int64_t probed)
{
	int64_t all = 0, inherited = 0;

	for (size_t i = 0; i < tracker->count; i++) {
		all += tracker->list[i].compile.queue == queue;
		inherited += tracker->list[i].compile.queue == queue && !tracker->list[i].since_ns;
	}
	return value_clamp(all - probed, 0, inherited);
}
