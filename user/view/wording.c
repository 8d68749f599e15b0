#include "view/wording.h"

#include <inttypes.h>

#include "base/text.h"

/* A part of a pause is worth a mention from this length, and from this share of it. */
#define NOTABLE_NS NS_PER_MS
#define NOTABLE_DIVISOR 10

static const char *proper_name(const char *name)
{
	static const char *const names[] = {
		"HotSpot", "OpenJ9", "Serial",	   "Parallel", "CMS",
		"G1",	   "ZGC",    "Shenandoah", "Epsilon",  "Metronome",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcasecmp(name, names[i]) == 0)
			return names[i];
	}
	return or_dash(name);
}

struct phrase wording_jvm(const struct target_info *target)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s %s %s", proper_name(target->vm), or_dash(target->version),
		      proper_name(target->collector));
	return phrase;
}

struct phrase wording_target(const struct target_info *target)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%" PRId64 " %s, %s", target->pid, target->name,
		      wording_jvm(target).text);
	return phrase;
}

struct phrase wording_span(const struct report *report)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s from %s%s", units_duration(report->duration_ns).text,
		      units_date(report->wall_ns).text,
		      report->truncated ? ", up to where the recording was cut" : "");
	return phrase;
}

struct phrase wording_work(const struct work *work)
{
	static const char *const items[] = {
		[WORK_LOADERS] = "loaders unloaded",
		[WORK_CLASSES] = "classes unloaded",
		[WORK_ANONYMOUS_CLASSES] = "of them hidden",
		[WORK_FINALIZABLE] = "finalizable",
		[WORK_PACKET_OVERFLOWS] = "mark overflows",
		[WORK_OBJECT_OVERFLOWS] = "object overflows",
		[WORK_SWEEPS] = "regions swept by allocators",
	};
	struct phrase phrase = { "" };

	for (size_t i = 0; i < COUNT_OF(items); i++) {
		if (work->items[i] > 0)
			phrase_item(&phrase, "%s %s", units_count(work->items[i]).text, items[i]);
	}
	return phrase;
}

static bool is_notable(const struct pause *pause, int64_t part_ns)
{
	return part_ns >= NOTABLE_NS && part_ns >= pause->duration_ns / NOTABLE_DIVISOR;
}

const char *wording_holder(const struct pause *pause)
{
	return is_notable(pause, pause->to_stop_ns) ? pool_text(pause->last_thread.name) : "";
}

struct phrase wording_pause_details(const struct pause *pause)
{
	struct phrase phrase = { "" }, work = wording_work(&pause->work);

	if (pool_text(pause->cause)[0])
		phrase_item(&phrase, "%s", pool_text(pause->cause));
	if (*wording_holder(pause))
		phrase_item(&phrase, "held up by %s (tid %" PRId64 ")",
			    pool_text(pause->last_thread.name), pause->last_thread.tid);
	if (is_notable(pause, pause->cpu_wait_ns))
		phrase_item(&phrase, "%s without a CPU", units_duration(pause->cpu_wait_ns).text);
	if (is_notable(pause, pause->throttled_ns))
		phrase_item(&phrase, "%s throttled", units_duration(pause->throttled_ns).text);
	if (work.text[0])
		phrase_item(&phrase, "%s", work.text);
	return phrase;
}

struct label wording_sampling(const struct card_figures *cards)
{
	if (cards->chunks == cards->chunks_sampled)
		return label_printf("all");
	return label_printf("1 in %s",
			    units_real(value_ratio(cards->chunks, cards->chunks_sampled)).text);
}

const char *wording_queue(enum queue queue)
{
	static const char *const names[QUEUE_COUNT] = { "C1", "C2", "JIT" };

	return names[queue];
}

const char *wording_card_phase(enum card_phase phase)
{
	static const char *const names[CARD_PHASES] = { "scan", "update refs", "update RS" };

	return names[phase];
}
