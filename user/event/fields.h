/* fields.h: the members of each event and the values they may take, for code that treats all alike.
 */
#ifndef JVMLAG_FIELDS_H
#define JVMLAG_FIELDS_H

#include <stddef.h>

#include "event/event.h"

enum field_kind {
	FIELD_NUMBER,
	FIELD_SERIES, /* a number that is close to its value in the last event of the type */
	FIELD_TEXT,
};

/* A list of these ends with one of size 0. Recordings keep their order: only append. */
struct field {
	size_t offset, size;
	enum field_kind kind;
	bool required; /* never NOT_MEASURED */
	int64_t lowest, highest;
};

/* Offsets count from the struct event. */
const struct field *event_fields(enum event_type type);
/* Offsets count from the struct target_info. */
const struct field *target_fields(void);

static inline int64_t *field_number(const struct field *field, const void *object)
{
	return (int64_t *)((char *)object + field->offset);
}

static inline char *field_text(const struct field *field, const void *object)
{
	return (char *)object + field->offset;
}

static inline bool field_allows(const struct field *field, int64_t value)
{
	return measured(value) ? value >= field->lowest && value <= field->highest
			       : !field->required;
}

#endif
