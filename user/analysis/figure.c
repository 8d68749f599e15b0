#include "analysis/figure.h"

static struct value text_value(const char *text)
{
	return (struct value){ text && *text ? VALUE_TEXT : VALUE_NULL, .text = text };
}

static struct value if_measured(const int64_t *number, struct value value)
{
	value.integer = *number;
	return measured(*number) ? value : (struct value){ VALUE_NULL };
}

static struct value time_value(const int64_t *wall_ns, struct label *buffer)
{
	*buffer = measured(*wall_ns) ? units_rfc3339(*wall_ns) : (struct label){ "" };
	return text_value(buffer->text);
}

static struct value queue_value(const int64_t *queue)
{
	return text_value(measured(*queue) ? queue_name((enum queue)(*queue)) : NULL);
}

static struct value stack_value(const struct pool_id *id, enum value_type type)
{
	const struct stack *stack = pool_stack(*id);

	return stack ? (struct value){ type, .integer = stack->cut == 1, .stack = stack }
		     : (struct value){ VALUE_NULL };
}

struct value figure_value(const struct figure *figure, const void *object, struct label *buffer)
{
	const void *place;

	if (!object)
		return (struct value){ VALUE_NULL };
	place = (const char *)object + figure->offset;
	switch (figure->kind) {
	case FIGURE_COUNT:
	case FIGURE_LEVEL:
	case FIGURE_WORST:
		return if_measured(place, (struct value){ VALUE_INTEGER });
	case FIGURE_REAL:
	case FIGURE_WORST_REAL:
		return (struct value){ isfinite(*(const double *)place) ? VALUE_REAL : VALUE_NULL,
				       .real = *(const double *)place };
	case FIGURE_FLAG:
		return if_measured(place, (struct value){ VALUE_BOOLEAN });
	case FIGURE_TEXT:
		return text_value(place);
	case FIGURE_POOLED_TEXT:
		return text_value(pool_text(*(const struct pool_id *)place));
	case FIGURE_WORD:
		return text_value(*(const char *const *)place);
	case FIGURE_TIME:
		return time_value(place, buffer);
	case FIGURE_QUEUE:
		return queue_value(place);
	case FIGURE_STACK:
		return stack_value(place, VALUE_STACK);
	case FIGURE_STACK_CUT:
		return stack_value(place, VALUE_BOOLEAN);
	case FIGURE_REASONS:
		return (struct value){ VALUE_REASONS, .reasons = place };
	case FIGURE_GROUP:
		return (struct value){ VALUE_GROUP, .group = place };
	case FIGURE_OPTIONAL_GROUP:
		return if_measured(place, (struct value){ VALUE_GROUP, .group = place });
	}
	return (struct value){ VALUE_NULL };
}

double figure_number(const struct figure *figure, const void *object)
{
	struct label buffer;
	struct value value = figure_value(figure, object, &buffer);

	return value.type == VALUE_INTEGER ? (double)value.integer
	       : value.type == VALUE_REAL  ? value.real
					   : NAN;
}

struct label unit_label(enum unit unit, double number)
{
	int64_t whole = fabs(number) < (double)INT64_MAX ? llround(number) : NOT_MEASURED;

	switch (unit) {
	case UNIT_NONE:
		return units_plain(whole);
	case UNIT_THINGS:
		return units_count(whole);
	case UNIT_NS:
		return units_duration(whole);
	case UNIT_BYTES:
		return units_bytes(whole);
	case UNIT_PERCENT:
		return units_percent(number);
	case UNIT_RATIO:
	case UNIT_MILLIONTHS:
		return units_percent(100 * number * unit_to_base(unit));
	case UNIT_PER_SECOND:
	case UNIT_CPUS:
	case UNIT_OF_GROUP:
		break;
	}
	return units_real(number);
}

double unit_to_base(enum unit unit)
{
	switch (unit) {
	case UNIT_NS:
		return 1e-9;
	case UNIT_PERCENT:
		return 0.01;
	case UNIT_MILLIONTHS:
		return 1e-6;
	case UNIT_NONE:
	case UNIT_THINGS:
	case UNIT_PER_SECOND:
	case UNIT_CPUS:
	case UNIT_BYTES:
	case UNIT_RATIO:
	case UNIT_OF_GROUP:
		break;
	}
	return 1;
}
