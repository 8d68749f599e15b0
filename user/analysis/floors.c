#include "analysis/floors.h"

#include "base/duration.h"
#include "base/value.h"

#define FIRST_STEP_NS (250 * NS_PER_MS)
#define PARTS 4
#define LEAST_SIZES 3
#define LEAST_LENGTH_NS (2 * NS_PER_S)
/* Each part must rise by this share of the whole rise, so that one jump is no trend. */
#define STEADY_DIVISOR 10

static struct floor lower(struct floor a, struct floor b)
{
	return !a.bytes || (b.bytes && b.bytes < a.bytes) ? b : a;
}

void floors_add(struct floors *floors, struct floor size)
{
	struct floor *step;

	if (size.bytes <= 0)
		return;
	if (!floors->step_ns) {
		floors->start_ns = size.time_ns;
		floors->step_ns = FIRST_STEP_NS;
	}
	size.time_ns = MAX(size.time_ns, floors->start_ns);
	for (; (size.time_ns - floors->start_ns) / floors->step_ns >= FLOOR_STEPS;
	     floors->step_ns *= 2) {
		for (size_t i = 0; i < FLOOR_STEPS; i++)
			floors->steps[i] = i < FLOOR_STEPS / 2 ? lower(floors->steps[2 * i],
								       floors->steps[2 * i + 1])
							       : (struct floor){ 0 };
	}
	step = &floors->steps[(size.time_ns - floors->start_ns) / floors->step_ns];
	*step = lower(*step, size);
}

static size_t list_known(const struct floors *floors, struct floor list[FLOOR_STEPS])
{
	size_t count = 0;

	for (size_t i = 0; i < FLOOR_STEPS; i++) {
		if (floors->steps[i].bytes)
			list[count++] = floors->steps[i];
	}
	return count;
}

static struct floor lowest(const struct floor *list, size_t first, size_t end)
{
	struct floor least = { 0 };

	for (size_t i = first; i < end; i++)
		least = lower(least, list[i]);
	return least;
}

static int64_t highest_bytes(const struct floor *list, size_t first, size_t end)
{
	int64_t most = 0;

	for (size_t i = first; i < end; i++)
		most = MAX(most, list[i].bytes);
	return most;
}

static int64_t sure_bytes(struct floor size)
{
	return size.bytes - size.unsure_bytes;
}

/* A slow concurrent cycle leaves more garbage than a quick one, so only the sure bytes compare. */
static int64_t spread_bytes(const struct floor *list, size_t first, size_t end)
{
	int64_t least = INT64_MAX, most = 0;

	for (size_t i = first; i < end; i++) {
		least = MIN(least, sure_bytes(list[i]));
		most = MAX(most, sure_bytes(list[i]));
	}
	return most - least;
}

int64_t floors_latest(const struct floors *floors)
{
	struct floor list[FLOOR_STEPS];
	size_t count = list_known(floors, list);

	return count ? lowest(list, count * (PARTS - 1) / PARTS, count).bytes : NOT_MEASURED;
}

bool floors_tell(const struct floors *floors, int64_t since_ns)
{
	struct floor list[FLOOR_STEPS];
	size_t count = list_known(floors, list);

	return count >= LEAST_SIZES && list[count - 1].time_ns >= since_ns &&
	       list[count - 1].time_ns - list[0].time_ns >= LEAST_LENGTH_NS;
}

/*
 * The parts hold as many sizes each, but collections may come much faster in one of them, as in
 * ZGC's warm-up. So a part that is shorter than its share of the time need rise that much less.
 */
static double brevity(const struct floor *list, size_t count, size_t parts, size_t part)
{
	int64_t length_ns =
		list[count * part / parts].time_ns - list[count * (part - 1) / parts].time_ns;

	return fmin(value_ratio(length_ns, list[count - 1].time_ns - list[0].time_ns) *
			    (double)parts,
		    1);
}

static bool grows_over(const struct floor *list, size_t count, int64_t full_bytes,
		       struct growth *growth)
{
	size_t parts = MIN(count, PARTS), last_part = count * (parts - 1) / parts;
	struct floor first = lowest(list, 0, count / parts), last = lowest(list, last_part, count),
		     before = first;
	int64_t least_rise = MAX((last.bytes - first.bytes) / STEADY_DIVISOR, 1);

	for (size_t part = 1; part < parts; part++) {
		struct floor now = lowest(list, count * part / parts, count * (part + 1) / parts);

		if ((double)(now.bytes - before.bytes) <
			    (double)least_rise * brevity(list, count, parts, part) &&
		    now.bytes < full_bytes)
			return false;
		before = now;
	}
	/* A cache that has filled stays level within the last part. */
	if (last_part < count - 1 && last.bytes < full_bytes &&
	    spread_bytes(list, last_part, count) < least_rise / 2)
		return false;
	*growth = (struct growth){ first.bytes, list[count - 1].bytes,
				   list[count - 1].time_ns - first.time_ns };
	growth->bytes_per_s =
		value_ratio(growth->to_bytes - growth->from_bytes, growth->length_ns) * NS_PER_S;
	return sure_bytes(last) > first.bytes && growth->length_ns >= LEAST_LENGTH_NS;
}

/*
 * A leak may begin late. It must then pass all that came before, or it is just one tooth of a saw.
 */
bool floors_grow(const struct floors *floors, int64_t full_bytes, struct growth *growth)
{
	struct floor list[FLOOR_STEPS];
	size_t count = list_known(floors, list);

	if (count >= LEAST_SIZES && grows_over(list, count, full_bytes, growth))
		return true;
	for (size_t length = count / 2; length >= PARTS; length /= 2) {
		int64_t earlier_bytes = highest_bytes(list, 0, count - length);

		if (grows_over(list + count - length, length, full_bytes, growth) &&
		    earlier_bytes - growth->from_bytes <
			    (growth->to_bytes - growth->from_bytes) / 2)
			return true;
	}
	return false;
}
