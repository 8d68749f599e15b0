#include "recording/format1.h"

#include "base/text.h"
#include "recording/payload.h"

/* In format 1, these stand between the target's field `interpreted` and the JVM's limits. */
#define FORMAT1_SUBJECTS 16
#define FORMAT1_ADVICE_TEXTS 13
#define FIELDS_BEFORE_COVERAGE 14
#define FIELDS_AFTER_ADVICE 6

struct format1_target {
	struct target_info target; /* first, so that the offsets of target_fields() hold */
	char ignored_advice[1];
};

static struct field characters_at(const struct format1_target *object, const char *member,
				  size_t size)
{
	return (struct field){ (size_t)(member - (const char *)object), size, FIELD_CHARACTERS };
}

/* Format 1 tells a thing that the JVM does not have from a missing probe only by these words. */
static bool means_no_such_thing(const char *reason)
{
	static const char *const beginnings[] = {
		"only G1 and CMS have",
		"only ZGC and Shenandoah make",
		"this collector has no card table",
		"Epsilon never collects",
		"the nogc policy never collects",
		"this JVM runs without",
	};

	for (size_t i = 0; i < COUNT_OF(beginnings); i++) {
		if (text_starts(reason, beginnings[i]))
			return true;
	}
	return false;
}

int format1_decode_target(struct cursor payload, struct target_info *target)
{
	struct field fields[FIELDS_BEFORE_COVERAGE + 2 * FORMAT1_SUBJECTS + FORMAT1_ADVICE_TEXTS +
			    FIELDS_AFTER_ADVICE + 1] = { 0 };
	struct field *next =
		mempcpy(fields, target_fields().list, FIELDS_BEFORE_COVERAGE * sizeof(*next));
	struct format1_target old = { *target };
	struct coverage *coverage, *end = old.target.coverage + FORMAT1_SUBJECTS;
	int result;

	for (coverage = old.target.coverage; coverage < end; coverage++) {
		*next++ = characters_at(&old, coverage->probes, sizeof(coverage->probes));
		*next++ = characters_at(&old, coverage->reason, sizeof(coverage->reason));
	}
	for (size_t i = 0; i < FORMAT1_ADVICE_TEXTS; i++)
		*next++ = characters_at(&old, old.ignored_advice, sizeof(old.ignored_advice));
	memcpy(next, target_fields().list + FIELDS_BEFORE_COVERAGE,
	       FIELDS_AFTER_ADVICE * sizeof(*next));
	result = payload_decode(fields, payload, NULL, &old);
	for (coverage = old.target.coverage; coverage < end; coverage++) {
		coverage->state = means_no_such_thing(coverage->reason) ? COVERAGE_NO_SUCH_THING
									: COVERAGE_MISSING;
		if (!coverage->reason[0])
			coverage->state = COVERAGE_MEASURED;
	}
	*target = old.target;
	/* Format 1 has these figures, as a part of the subject "jit". */
	target->coverage[SUBJECT_QUEUE_WAIT] = target->coverage[SUBJECT_JIT];
	target->coverage[SUBJECT_QUEUE_WAIT].probes[0] = '\0';
	return result;
}

/*
 * A storm of deoptimizations is the usual reason for lost events, and harms no other figure. It
 * shows as counted deoptimizations that have no event. Any loss beyond that may have been of
 * anything.
 */
uint64_t format1_find_losses(struct format1_losses *losses, const struct event *event)
{
	const struct tick *tick = &event->tick;
	int64_t lost_deopts, unexplained;

	losses->deopt_events += event->type == EVENT_DEOPT;
	if (event->type != EVENT_TICK)
		return 0;
	if (!losses->has_tick)
		*losses = (struct format1_losses){ true, 0, 0, tick->lost_events, tick->deopts };
	lost_deopts =
		value_rise(losses->deopt_events, value_rise(losses->deopts_before, tick->deopts));
	unexplained = value_rise(MAX(lost_deopts, 0),
				 value_rise(losses->lost_events_before, tick->lost_events));
	if (unexplained <= losses->unexplained)
		return 0;
	losses->unexplained = unexplained;
	return SUBJECT_BIT(SUBJECT_COLLECTIONS) | SUBJECT_BIT(SUBJECT_STALLS) |
	       SUBJECT_BIT(SUBJECT_JIT) | SUBJECT_BIT(SUBJECT_DEOPTS);
}
