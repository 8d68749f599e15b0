#include "analysis/totals.h"

#define WORST_PERIOD_NS (10 * NS_PER_S)

static void clear_period(struct totals *totals, int64_t period)
{
	for (size_t i = 0; i < MAX_METRICS; i++)
		totals->worst[period % WORST_PERIODS][i] = -INFINITY;
	totals->subjects_with_reasons[period % WORST_PERIODS] = 0;
}

/* Takes the worst of the periods that are over, so that a sample need not go through them. */
static void begin_period(struct totals *totals, int64_t period)
{
	for (int64_t passed = MAX(totals->period + 1, period - WORST_PERIODS); passed <= period;
	     passed++)
		clear_period(totals, passed);
	totals->period = period;
	for (size_t i = 0; i < MAX_METRICS; i++) {
		totals->worst_before[i] = -INFINITY;
		for (size_t each = 0; each < WORST_PERIODS; each++)
			totals->worst_before[i] =
				fmax(totals->worst_before[i], totals->worst[each][i]);
	}
}

void totals_init(struct totals *totals)
{
	*totals = (struct totals){ 0 };
	for (size_t i = 0; i < MAX_METRICS; i++)
		totals->values[i] = NAN;
	for (int64_t period = 0; period < WORST_PERIODS; period++)
		clear_period(totals, period);
	begin_period(totals, 0);
}

static void count_length(struct length_counts *counts, int64_t ns)
{
	if (!measured(ns))
		return;
	counts->count++;
	counts->seconds += value_ratio(ns, NS_PER_S);
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		counts->within[i] += ns <= length_bounds_ns[i];
}

/* A pause whose start was never seen has no length, and so no place in a histogram. */
static void count_lost_lengths(struct length_counts *counts, int64_t count,
			       const struct lengths *lengths)
{
	if (!measured(count) || !measured(lengths->total_ns) || !measured(lengths->within[0]))
		return;
	counts->count += (double)count;
	counts->seconds += value_ratio(lengths->total_ns, NS_PER_S);
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		counts->within[i] += value_real(lengths->within[i]);
}

void totals_observe(struct totals *totals, const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	const struct lost_pauses *lost = &observation->event.lost_pauses;

	if (observation->event.type == EVENT_PAUSE) {
		count_length(&totals->pauses[pause->gc], pause->duration_ns);
		count_length(&totals->to_stop, pause->to_stop_ns);
	} else if (observation->event.type == EVENT_LOST_PAUSES) {
		count_lost_lengths(&totals->pauses[lost->gc == 1], lost->count, &lost->durations);
		count_lost_lengths(&totals->to_stop, lost->count, &lost->to_stop);
	} else if (observation->event.type == EVENT_COLLECTION) {
		tally_add_collection(&totals->collections, &observation->event.collection);
	} else if (observation->event.type == EVENT_COUNTED_PAUSES) {
		tally_add_earlier_collections(&totals->collections,
					      &observation->event.counted_pauses);
	} else if (observation->event.type == EVENT_LOSS &&
		   observation->event.loss.subject == SUBJECT_COLLECTIONS) {
		totals->collections.count = 0;
	}
}

/* The struct that holds the metric's figure, or NULL if that is absent. */
static const void *owner_of(const struct metric *metric, const struct sample *sample)
{
	const void *owner = sample;
	struct label buffer;

	for (size_t i = 0; i + 1 < metric->depth; i++)
		owner = figure_value(metric->path[i], owner, &buffer).group;
	return owner;
}

/* An unknown number may have been the largest, so it makes the answer unknown for a minute. */
static double largest_of_minute(struct totals *totals, size_t index, double number)
{
	double *newest = &totals->worst[totals->period % WORST_PERIODS][index];

	*newest = isnan(number) ? INFINITY : fmax(*newest, number);
	number = fmax(*newest, totals->worst_before[index]);
	return isfinite(number) ? number : NAN;
}

/*
 * A sum with an unknown part is unknown. It stays absent for a minute, which every scraper sees,
 * and then counts from 0, which Prometheus takes for a restart.
 */
static double sum_so_far(struct totals *totals, size_t index, double number)
{
	if (isnan(largest_of_minute(totals, index, number)))
		return NAN;
	return number + (isnan(totals->values[index]) ? 0 : totals->values[index]);
}

static void add_value(struct totals *totals, const struct metric *metric, size_t index,
		      const struct sample *sample)
{
	const struct figure *figure = metric_figure(metric);
	const void *owner = owner_of(metric, sample);
	double number = metric->scale * figure_number(figure, owner);
	double sign = figure->worse == WORSE_LESS ? -1 : 1;
	struct label buffer;

	totals->words[index] = figure_value(figure, owner, &buffer).text;
	if (totals->words[index])
		totals->values[index] = 1;
	else if (figure->kind == FIGURE_COUNT)
		totals->values[index] = sum_so_far(totals, index, number);
	else if (figure_is_worst(figure))
		totals->values[index] = sign * largest_of_minute(totals, index, sign * number);
	else if (!isnan(number) || !owner ||
		 figure->unit != UNIT_OF_GROUP) /* else as of the last scan */
		totals->values[index] = number;
}

void totals_add_sample(struct totals *totals, const struct metric *metrics, size_t count,
		       const struct sample *sample)
{
	int64_t period = sample->end_ns / WORST_PERIOD_NS;

	if (period != totals->period)
		begin_period(totals, period);
	for (size_t i = 0; i < count; i++)
		add_value(totals, &metrics[i], i, sample);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (sample->figures.not_measured.reasons[subject])
			totals->subjects_with_reasons[period % WORST_PERIODS] |=
				SUBJECT_BIT(subject);
	}
}

bool totals_lack(const struct totals *totals, enum subject subject)
{
	uint64_t subjects = 0;

	for (size_t period = 0; period < WORST_PERIODS; period++)
		subjects |= totals->subjects_with_reasons[period];
	return subjects & SUBJECT_BIT(subject);
}
