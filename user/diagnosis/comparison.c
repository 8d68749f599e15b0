#include "diagnosis/comparison.h"

#include "base/text.h"

/* A rate changes if it moves by this factor, and by this many standard errors of its samples. */
#define LEAST_FACTOR 1.3
#define STANDARD_ERRORS 4
#define LEAST_SAMPLES 3
/*
 * Rare events make samples vary widely, so this factor counts whatever they do, if it is far above
 * the least.
 */
#define SURE_FACTOR 4
#define SURE_TIMES_LEAST 2
/* A maximum or a size is one value, whose noise is unknown. */
#define SINGLE_FACTOR 2

#define SHARE(percent) ((percent)*1e7)
#define MB (1 << 20)
#define AT(member) offsetof(struct figures, member)

/*
 * More is worse in all of these. CPU time and allocation are left out, since they also rise when
 * more work gets done.
 */
/* clang-format off */
static const struct row {
	const char *figure, *title;
	size_t offset;
	enum unit unit;
	bool is_rate;
	double least; /* the smallest difference that anyone would notice */
} rows[] = {
	{ "pauses.stopped_ns_per_s", "Paused", AT(pauses.stopped_ns), UNIT_NS, true, SHARE(0.5) },
	{ "pauses.gc_ns_per_s", "Paused for GC", AT(pauses.gc_ns), UNIT_NS, true, SHARE(0.5) },
	{ "pauses.count_per_s", "Pauses", AT(pauses.count), UNIT_THINGS, true, 1 },
	{ "pauses.max_ns", "Longest pause", AT(pauses.max_ns), UNIT_NS, false, 20 * NS_PER_MS },
	{ "pauses.max_to_stop_ns", "Longest time to stop", AT(pauses.max_to_stop_ns), UNIT_NS, false, 20 * NS_PER_MS },
	{ "gc.stalled_ns_per_s", "Stalled", AT(gc.stalled_ns), UNIT_NS, true, SHARE(0.5) },
	{ "gc.max_stall_ns", "Longest stall", AT(gc.max_stall_ns), UNIT_NS, false, 20 * NS_PER_MS },
	{ "handshakes.total_ns_per_s", "In handshakes", AT(handshakes.total_ns), UNIT_NS, true, SHARE(2) },
	{ "memory.promoted_bytes_per_s", "Promoted", AT(memory.promoted_bytes), UNIT_BYTES, true, 4 * MB },
	{ "process.throttled_ns_per_s", "Throttled", AT(process.throttled_ns), UNIT_NS, true, SHARE(1) },
	{ "process.stopped_ns_per_s", "Stopped from outside", AT(process.stopped_ns), UNIT_NS, true, SHARE(1) },
	{ "process.cpu_wait_ns_per_s", "Waiting for a CPU", AT(process.cpu_wait_ns), UNIT_NS, true, SHARE(25) },
	{ "process.major_faults_per_s", "Major faults", AT(process.major_faults), UNIT_THINGS, true, 20 },
	{ "process.resident_bytes", "Resident memory", AT(process.resident_bytes), UNIT_BYTES, false, 64 * MB },
	{ "code_cache.deopts_per_s", "Deoptimizations", AT(code_cache.deopts), UNIT_THINGS, true, 50 },
	{ "code_cache.evicted_per_s", "Methods evicted", AT(code_cache.evicted), UNIT_THINGS, true, 50 },
};
/* clang-format on */

_Static_assert(COUNT_OF(rows) <= MAX_CHANGES, "each row needs a change");

static double value_of(const struct row *row, const struct figures *figures, int64_t length_ns)
{
	int64_t value;

	memcpy(&value, (const char *)figures + row->offset, sizeof(value));
	if (row->offset == AT(pauses.max_ns))
		value = value_max(value, figures->pauses.in_progress_ns);
	return row->is_rate ? value_ratio(value, length_ns) * NS_PER_S : value_real(value);
}

/* By Welford's method. A run's last sample may be too short to stand beside the others. */
void noise_add(struct noise *noise, const struct sample *sample)
{
	for (size_t i = 0; i < COUNT_OF(rows) && sample->interval_ns >= NS_PER_S / 2; i++) {
		struct spread *spread = &noise->of[i];
		double value = value_of(&rows[i], &sample->figures, sample->interval_ns),
		       distance = value - spread->mean;

		if (isnan(value))
			continue;
		spread->mean += distance / ++spread->count;
		spread->squares += distance * (value - spread->mean);
	}
}

static double variance_of_mean(const struct spread *spread)
{
	return spread->count >= LEAST_SAMPLES
		       ? spread->squares / (spread->count - 1) / spread->count
		       : INFINITY;
}

static bool has_changed(const struct row *row, const struct change *change, double standard_error)
{
	double low = fmin(change->before, change->after),
	       high = fmax(change->before, change->after);

	if (high - low < row->least)
		return false;
	if (!row->is_rate)
		return high >= SINGLE_FACTOR * low;
	return (high >= LEAST_FACTOR * low && high - low >= STANDARD_ERRORS * standard_error) ||
	       (high >= SURE_FACTOR * low && high - low >= SURE_TIMES_LEAST * row->least);
}

static void add_flag_changes(struct comparison *comparison, bool from_before)
{
	const struct target_info *own =
		(from_before ? comparison->before : comparison->after)->target;
	const struct target_info *others =
		(from_before ? comparison->after : comparison->before)->target;
	struct flag flag, other;

	for (size_t position = 0;
	     comparison->flag_count < MAX_FLAG_CHANGES && flags_next(own, &position, &flag);) {
		struct flag_change *change = &comparison->flags[comparison->flag_count];
		bool is_in_both = flags_find(others, flag.name, &other);

		if (is_in_both && (!from_before || text_equal(flag.value, other.value)))
			continue;
		TEXT_SET(change->name, flag.name);
		TEXT_SET(change->before, from_before ? flag.value : "");
		TEXT_SET(change->after, !from_before ? flag.value : is_in_both ? other.value : "");
		comparison->flag_count++;
	}
}

void comparison_make(struct comparison *comparison, const struct noise *before,
		     const struct noise *after)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct row *row = &rows[i];
		struct change change = {
			row->figure,
			row->title,
			row->unit,
			row->is_rate,
			value_of(row, &comparison->before->figures, comparison->before->watched_ns),
			value_of(row, &comparison->after->figures, comparison->after->watched_ns),
			"same"
		};

		if (isnan(change.before) || isnan(change.after))
			continue;
		if (has_changed(row, &change,
				sqrt(variance_of_mean(&before->of[i]) +
				     variance_of_mean(&after->of[i]))))
			change.verdict = change.after < change.before ? "better" : "worse";
		comparison->changes[comparison->change_count++] = change;
	}
	comparison->knows_flags = target_measures(comparison->before->target, SUBJECT_FLAGS) &&
				  target_measures(comparison->after->target, SUBJECT_FLAGS);
	if (!comparison->knows_flags)
		return;
	add_flag_changes(comparison, true);
	add_flag_changes(comparison, false);
}
