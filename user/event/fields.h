/* fields.h: each event's members and their ranges, for code that treats all events alike. */
#ifndef JVMLAG_FIELDS_H
#define JVMLAG_FIELDS_H

#include <stddef.h>

#include "event/event.h"

enum field_kind {
	FIELD_NUMBER,
	FIELD_SERIES, /* a number that is close to its value in the last event of the type */
	FIELD_TEXT, /* this and the next are a struct pool_id */
	FIELD_STACK,
	FIELD_CHARACTERS, /* a char[], as the target has */
};

/* A value near that of a field, which a recording counts the field from. See shapes.c. */
enum field_base {
	BASE_NONE,
	BASE_PAUSE_START,
	BASE_PAUSE_DURATION,
	BASE_TO_STOP,
	BASE_COLLECTION_START,
	BASE_HEAP,
};

/* A list of these ends with one of size 0. Recordings keep their order: only append. */
struct field {
	size_t offset, size;
	enum field_kind kind;
	bool required; /* never NOT_MEASURED */
	int64_t lowest, highest;
	bool is_total; /* a tick's running total, of which only the rise is a figure */
	enum field_base base;
};

struct fields {
	const struct field *list;
	size_t offset, size; /* the bytes that the list must account for */
};

/* Offsets count from the struct event. The list is NULL for a number that is no event type. */
struct fields event_fields(enum event_type type);
/* Offsets count from the struct target_info. Its coverage is recorded as events instead. */
struct fields target_fields(void);

/* Makes it not measured, or empty. */
void field_clear(const struct field *field, void *object);

static inline bool field_is_number(const struct field *field)
{
	return field->kind == FIELD_NUMBER || field->kind == FIELD_SERIES;
}

static inline bool field_is_pooled(const struct field *field)
{
	return field->kind == FIELD_TEXT || field->kind == FIELD_STACK;
}

static inline struct pool_id *field_id(const struct field *field, const void *object)
{
	return (struct pool_id *)((char *)object + field->offset);
}

static inline int64_t *field_number(const struct field *field, const void *object)
{
	return (int64_t *)((char *)object + field->offset);
}

static inline char *field_characters(const struct field *field, const void *object)
{
	return (char *)object + field->offset;
}

static inline bool field_allows(const struct field *field, int64_t value)
{
	return measured(value) ? value >= field->lowest && value <= field->highest
			       : !field->required;
}

/* Sets a number that has been read. False if the field does not allow it. */
static inline bool field_take(const struct field *field, void *object, int64_t value)
{
	*field_number(field, object) = value;
	return field_allows(field, value);
}

/* The same for what a recording leaves out: a series is unchanged, and the rest is cleared. */
static inline bool field_take_usual(const struct field *field, void *object)
{
	if (field->kind == FIELD_NUMBER)
		*field_number(field, object) = NOT_MEASURED;
	else if (field->kind != FIELD_SERIES)
		field_clear(field, object);
	return !field->required || measured(*field_number(field, object));
}

#endif
