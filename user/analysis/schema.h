/* schema.h: each figure's name, meaning and place, said once. JSON, CSV and metrics follow from it.
 */
#ifndef JVMLAG_SCHEMA_H
#define JVMLAG_SCHEMA_H

#include <stddef.h>

#include "base/units.h"
#include "event/event.h"

#define SCHEMA_VERSION 1

enum figure_kind {
	FIGURE_COUNT, /* int64_t: so much in this sample, so that samples add up */
	FIGURE_LEVEL, /* int64_t: any other */
	FIGURE_PEAK, /* int64_t: the most in this sample */
	FIGURE_REAL, /* double */
	FIGURE_TROUGH, /* double: the least in this sample */
	FIGURE_FLAG, /* int64_t, 0 or 1 */
	FIGURE_TEXT, /* char[] */
	FIGURE_POOLED_TEXT, /* struct pool_id */
	FIGURE_WORD, /* const char * */
	FIGURE_TIME, /* int64_t, since 1970 */
	FIGURE_QUEUE, /* int64_t, an enum queue */
	FIGURE_GROUP,
	FIGURE_OPTIONAL_GROUP, /* absent if the int64_t at its start is NOT_MEASURED */
};

/* A list of these ends with one that has no name. A name ends in its unit. */
struct figure {
	const char *name;
	enum figure_kind kind;
	size_t offset;
	const char *help;
	const struct figure *members;
	const char *metric; /* its name in base units, or NULL; see totals.c for groups */
};

enum value_type {
	VALUE_NULL,
	VALUE_INTEGER,
	VALUE_REAL,
	VALUE_BOOLEAN,
	VALUE_TEXT,
	VALUE_GROUP,
};

struct value {
	enum value_type type;
	int64_t integer;
	double real;
	const char *text;
	const void *group;
};

/* A time's text is kept in `buffer`. Every figure of a NULL object is null. */
struct value figure_value(const struct figure *figure, const void *object, struct label *buffer);

extern const struct figure schema_target[]; /* of a struct target_info */
extern const struct figure schema_sample[]; /* of a struct sample */
extern const struct figure schema_report[]; /* of a struct report */
extern const struct figure schema_tally[]; /* of a struct tally_entry */
extern const struct figure schema_mmu_point[];
extern const struct figure schema_cards[]; /* of a struct card_figures */

/* The kinds of event that users see. Their figures are of a struct observation. */
struct event_schema {
	const char *name;
	enum event_type type;
	const struct figure *figures;
};

#define SHOWN_EVENT_TYPES 5

extern const struct event_schema schema_events[SHOWN_EVENT_TYPES];

/* NULL for an event that users do not see. */
const struct event_schema *schema_of_event(enum event_type type);

#endif
