#include "diagnosis/jvm_end.h"

#include "base/units.h"

struct phrase jvm_end_words(const struct end_figures *end)
{
	struct phrase words = { "" };

	if (end->within_ns)
		phrase_append(&words, "ended between %s and %s",
			      units_clock_ms(end->wall_ns - end->within_ns).text,
			      units_clock_ms(end->wall_ns).text);
	else
		phrase_append(&words, "ended at %s", units_clock_ms(end->wall_ns).text);
	if (!measured(end->pause_ns))
		return words;
	phrase_item(&words, "%s%s into a pause", end->within_ns ? "at least " : "",
		    units_duration(end->pause_ns).text);
	if (end->operation[0])
		phrase_append(&words, " for %s", end->operation);
	return words;
}
