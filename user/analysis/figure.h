/* figure.h: how one figure is described, and how its value is read by that description. */
#ifndef JVMLAG_FIGURE_H
#define JVMLAG_FIGURE_H

#include <stddef.h>

#include "analysis/figures.h"
#include "base/units.h"

/* Its type in C, and how the values of several samples combine. */
enum figure_kind {
	FIGURE_COUNT, /* int64_t: so much in this sample, so that samples add up */
	FIGURE_LEVEL, /* int64_t: any other */
	FIGURE_WORST, /* int64_t: the worst in this sample */
	FIGURE_REAL, /* double */
	FIGURE_WORST_REAL, /* double: the worst in this sample */
	FIGURE_FLAG, /* int64_t, 0 or 1 */
	FIGURE_TEXT, /* char[] */
	FIGURE_POOLED_TEXT, /* struct pool_id */
	FIGURE_WORD, /* const char * */
	FIGURE_TIME, /* int64_t, since 1970 */
	FIGURE_QUEUE, /* int64_t, an enum queue */
	FIGURE_STACK, /* struct pool_id */
	FIGURE_STACK_CUT, /* the same, for whether that stack is cut */
	FIGURE_REASONS, /* struct reasons */
	FIGURE_GROUP,
	FIGURE_OPTIONAL_GROUP, /* absent if the int64_t at its start is NOT_MEASURED */
};

enum unit {
	UNIT_NONE, /* a text, or a number that names something */
	UNIT_THINGS,
	UNIT_PER_SECOND,
	UNIT_CPUS,
	UNIT_NS,
	UNIT_BYTES,
	UNIT_RATIO,
	UNIT_PERCENT,
	UNIT_MILLIONTHS,
	UNIT_OF_GROUP, /* that of the distribution that the figure belongs to */
};

/* Which way a figure moves when the JVM lags more. */
enum worse {
	WORSE_NEITHER,
	WORSE_MORE,
	WORSE_LESS,
};

/* Where text views show a figure without being told of it by name. */
enum listing {
	LISTED_NOWHERE,
	LISTED, /* as a column of its group's table, or in its group's line */
	/* As that, and wherever an event is told of, if it is a notable part of it. */
	LISTED_AS_PART,
};

/* A list of these ends with a figure that has no name. */
struct figure {
	const char *name; /* in JSON and CSV; it ends in the unit */
	size_t offset;
	enum figure_kind kind;
	enum unit unit;
	enum worse worse;
	const char *title; /* for people */
	enum listing listing;
	const char *metric; /* its name in base units, or NULL; metric_names.c explains groups */
	const char *help; /* of the metric */
	const struct figure *members;
	/*
	 * 0 for the first release's figures. CSV puts the columns of each edition after all older
	 * ones.
	 */
	int edition;
};

enum value_type {
	VALUE_NULL,
	VALUE_INTEGER,
	VALUE_REAL,
	VALUE_BOOLEAN,
	VALUE_TEXT,
	VALUE_STACK,
	VALUE_REASONS,
	VALUE_GROUP,
};

struct value {
	enum value_type type;
	int64_t integer;
	double real;
	const char *text;
	const struct stack *stack;
	const struct reasons *reasons;
	const void *group;
};

/* A time's text is kept in `buffer`. Every figure of a NULL object is null. */
struct value figure_value(const struct figure *figure, const void *object, struct label *buffer);
/* NAN unless it is a number. */
double figure_number(const struct figure *figure, const void *object);

static inline bool figure_is_worst(const struct figure *figure)
{
	return figure->kind == FIGURE_WORST || figure->kind == FIGURE_WORST_REAL;
}

/* For people: "301 ms", "4.2 %", or "-" for NAN. */
struct label unit_label(enum unit unit, double number);
/* What turns a number of this unit into seconds, bytes or a ratio. */
double unit_to_base(enum unit unit);

static inline struct label figure_label(const struct figure *figure, const void *object)
{
	return unit_label(figure->unit, figure_number(figure, object));
}

#endif
