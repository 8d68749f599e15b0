#include "diagnosis/standing.h"

#include "base/text.h"

#define ROUND_NS (30 * NS_PER_S)
/* Judging takes about a tenth of a millisecond, and a host may have many JVMs. */
#define AFTER_NEWS_NS NS_PER_S
#define WITHOUT_NEWS_NS (5 * NS_PER_S)
/* Most JVMs pause briefly every second, so pauses and stalls are news only once they add up. */
#define NEWSWORTHY_NS (10 * NS_PER_MS)

/*
 * Later evidence may move time from one cause to another. A counter cannot give time back, so the
 * new cause gets only new time.
 */
static void credit(struct judge *judge, const struct ledger *ledger)
{
	int64_t owed_ns = 0, new_ns = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++) {
		new_ns += ledger->settled_ns[cause] - judge->credited_ns[cause];
		owed_ns += value_rise(judge->credited_ns[cause], ledger->settled_ns[cause]);
	}
	for (enum cause cause = 0; cause < CAUSES && new_ns > 0; cause++) {
		int64_t ns = llround(
			value_ratio(new_ns, owed_ns) *
			(double)value_rise(judge->credited_ns[cause], ledger->settled_ns[cause]));

		judge->credited_ns[cause] += ns;
		judge->standing.lost_seconds[cause] += value_ratio(ns, NS_PER_S);
	}
}

static void raise_finding(struct raised *raised, const char *id, enum severity severity)
{
	size_t i = 0;

	while (i < raised->count && !text_equal(raised->list[i].id, id))
		i++;
	raised->list[i].severity =
		i < raised->count ? MAX(raised->list[i].severity, severity) : severity;
	raised->list[i].id = id;
	raised->count = MAX(raised->count, i + 1);
}

/* Returns the findings of this round alone. */
static struct raised judge_round(struct judge *judge)
{
	struct raised raised = { 0 };
	struct findings findings;
	struct report report;

	if (!summary_report(judge->round, &report))
		return raised;
	findings_judge(&report, &findings);
	credit(judge, &findings.ledger);
	judge->standing.findings = judge->last_round;
	for (const struct finding *finding = findings.list;
	     finding < findings.list + findings.count; finding++) {
		raise_finding(&raised, finding->id, finding->severity);
		raise_finding(&judge->standing.findings, finding->id, finding->severity);
	}
	return raised;
}

static void begin_round(struct judge *judge, const struct observation *tick)
{
	struct summary *round = summary_new(judge->target, &judge->settings, 0, INT64_MAX);

	if (!round)
		return;
	if (judge->round)
		summary_inherit_heap(round, judge->round);
	summary_free(judge->round);
	summary_add(round, tick);
	judge->round = round;
	judge->round_start_ns = tick->event.tick.time_ns;
	memset(judge->credited_ns, 0, sizeof(judge->credited_ns));
}

bool judge_observe(struct judge *judge, const struct observation *observation)
{
	const struct event *event = &observation->event;
	/* Only ids and times are served, so the summary need not keep the texts of its events. */
	struct observation unkept = *observation;
	struct raised raised;

	unkept.pool_turned = false;
	if (judge->round)
		summary_add(judge->round, &unkept);
	else if (event->type == EVENT_TICK)
		begin_round(judge, &unkept);
	if (event->type == EVENT_PAUSE || event->type == EVENT_STALL)
		judge->unjudged_ns = value_add(judge->unjudged_ns, event_duration_ns(event));
	if (!judge->round || event->type != EVENT_TICK)
		return false;
	judge->has_news |= judge->unjudged_ns >= NEWSWORTHY_NS ||
			   measured(event->tick.process.stopped_since_ns) ||
			   measured(event->tick.pause_start_ns) ||
			   event->tick.process.others_cpu_ppm >= 0;
	if (event->tick.time_ns - judge->judged_ns <
	    (judge->has_news ? AFTER_NEWS_NS : WITHOUT_NEWS_NS))
		return false;
	raised = judge_round(judge);
	judge->judged_ns = event->tick.time_ns;
	judge->has_news = false;
	judge->unjudged_ns = 0;
	/* A pause is credited when it ends, so it must lie in one round. */
	if (event->tick.time_ns - judge->round_start_ns >= ROUND_NS &&
	    !measured(event->tick.pause_start_ns)) {
		judge->last_round = raised;
		begin_round(judge, &unkept);
	}
	return true;
}

void judge_free(struct judge *judge)
{
	summary_free(judge->round);
}
