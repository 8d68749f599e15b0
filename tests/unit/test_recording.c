#include "testing.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/label.h"
#include "base/text.h"
#include "recording/payload.h"
#include "recording/reader.h"
#include "recording/shapes.h"
#include "recording/writer.h"

#define MAX_EVENTS 16000

static struct event events[MAX_EVENTS];
static size_t event_count;
/* The file's size after each event. */
static off_t sizes[MAX_EVENTS];

static struct pool *written_pool;

/* More texts than the file's dictionary has places for, and some that come again and again. */
static struct pool_id random_text(uint64_t *seed)
{
	int64_t number = random_below(seed, random_below(seed, 2) ? 4 : 3 * DICTIONARY_PLACES);

	return pool_add_text(written_pool,
			     number ? label_printf("naïve %d", (int)number).text : "");
}

static struct pool_id random_stack(uint64_t *seed)
{
	struct stack stack = { random_below(seed, 2),
			       random_below(seed, 50) ? 1 + random_below(seed, 3) : MAX_FRAMES };

	for (size_t i = 0; i < stack.depth; i++)
		stack.frames[i] = (struct frame){ random_text(seed), random_text(seed),
						  random_below(seed, 4) ? random_below(seed, 5000)
									: NOT_MEASURED };
	return random_below(seed, 4) ? pool_add_stack(written_pool, &stack) : (struct pool_id){ 0 };
}

static void randomise(const struct field *fields, void *object, uint64_t *seed)
{
	for (const struct field *field = fields; field->size; field++) {
		int64_t value =
			value_clamp(random_below(seed, INT64_C(1) << random_below(seed, 40)) - 100,
				    field->lowest, field->highest);

		if (field->kind == FIELD_CHARACTERS)
			text_copy(field_characters(field, object), field->size,
				  random_below(seed, 2) ? "" : "naïve");
		else if (field_is_pooled(field))
			*field_id(field, object) =
				field->kind == FIELD_TEXT ? random_text(seed) : random_stack(seed);
		else
			*field_number(field, object) =
				field->required || random_below(seed, 4) ? value : NOT_MEASURED;
	}
}

static void assert_same_stack(const struct stack *a, const struct stack *b)
{
	assert_int_equal(!a, !b);
	if (!a || !b)
		return;
	assert_int_equal(a->depth, b->depth);
	assert_int_equal(a->cut, b->cut);
	for (size_t i = 0; i < a->depth; i++) {
		assert_string_equal(pool_text(a->frames[i].method), pool_text(b->frames[i].method));
		assert_string_equal(pool_text(a->frames[i].file), pool_text(b->frames[i].file));
		assert_int_equal(a->frames[i].line, b->frames[i].line);
	}
}

static void assert_same(const struct field *fields, const void *a, const void *b)
{
	for (const struct field *field = fields; field->size; field++) {
		if (field->kind == FIELD_CHARACTERS)
			assert_string_equal(field_characters(field, a), field_characters(field, b));
		else if (field->kind == FIELD_TEXT)
			assert_string_equal(pool_text(*field_id(field, a)),
					    pool_text(*field_id(field, b)));
		else if (field->kind == FIELD_STACK)
			assert_same_stack(pool_stack(*field_id(field, a)),
					  pool_stack(*field_id(field, b)));
		else
			assert_int_equal(*field_number(field, a), *field_number(field, b));
	}
}

static void add_random_event(enum event_type type, uint64_t *seed)
{
	struct event *event = &events[event_count];
	uint64_t turns = pool_turns(written_pool);

	while (!event_fields(type).list || (type == EVENT_TICK && event_count % 2))
		type = random_below(seed, EVENT_TYPE_LIMIT);
	event->type = type;
	randomise(event_fields(type).list, event, seed);
	if (type == EVENT_COVERAGE)
		event->coverage.subject %= SUBJECT_COUNT;
	if (type == EVENT_LOSS)
		event->loss.subject %= SUBJECT_COUNT;
	for (size_t i = 0; turns != pool_turns(written_pool) && i <= event_count; i++)
		event_keep(&events[i]);
}

static int record_random(struct target_info *target, int64_t length_ns, uint64_t seed)
{
	int fd = memfd_create("recording", 0);
	struct writer *writer = NULL;

	pool_free(written_pool);
	written_pool = pool_new(POOL_ENTRIES);
	target_info_init(target, 1);
	randomise(target_fields().list, target, &seed);
	assert_int_equal(writer_new(fd, target, written_pool, &writer), 0);
	event_count = 0;
	for (int64_t time_ns = 0; time_ns <= length_ns; event_count++) {
		struct event *event = &events[event_count];

		add_random_event(event_count % 2 ? 0 : EVENT_TICK, &seed);
		if (event->type == EVENT_TICK) {
			event->tick.time_ns = time_ns;
			time_ns += TICK_NS;
		}
		assert_int_equal(writer_add(writer, event), 0);
		sizes[event_count] = lseek(fd, 0, SEEK_CUR);
	}
	assert_int_equal(writer_finish(writer), 0);
	return fd;
}

/* Checks each event that is read, and returns how the reading ended. */
static int read_back(int fd, const struct target_info *written, size_t *count)
{
	struct pool *pool = pool_new(POOL_ENTRIES);
	struct reader *reader = NULL;
	const struct event *event = NULL;
	struct target_info target;
	struct error error;
	int result;

	*count = 0;
	lseek(fd, 0, SEEK_SET);
	result = reader_new(fd, "file", &target, pool, &reader, &error);
	if (!result)
		assert_same(target_fields().list, &target, written);
	for (; reader && (result = reader_next(reader, &event, &error)) == READER_EVENT; ++*count) {
		assert_int_equal(event->type, events[*count].type);
		assert_same(event_fields(event->type).list, event, &events[*count]);
	}
	reader_free(reader);
	pool_free(pool);
	return result;
}

TEST(test_every_field_comes_back_with_its_texts_and_stacks)
{
	struct target_info target;
	int fd = record_random(&target, 300 * NS_PER_S, 1);
	size_t count;

	assert_int_equal(read_back(fd, &target, &count), READER_COMPLETE);
	assert_int_equal(count, event_count);
	close(fd);
}

/* Every other event is a tick that is TICK_NS after the last. */
static bool begins_a_second(size_t event)
{
	return event % (2 * NS_PER_S / TICK_NS) == 0;
}

TEST(test_file_cut_at_any_byte_opens_up_to_its_last_whole_second)
{
	struct target_info target;
	int fd = record_random(&target, 2500 * MS, 2);

	for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 0; size--) {
		size_t count, flushed = 0;
		int result;

		for (size_t i = 0; i < event_count; i++) {
			if (sizes[i] <= size && begins_a_second(i))
				flushed = i + 1;
		}
		assert_int_equal(ftruncate(fd, size), 0);
		result = read_back(fd, &target, &count);
		assert_true(result == READER_CUT || (!flushed && result < 0));
		assert_true(count >= flushed);
	}
	close(fd);
}

TEST(test_wrong_checksum_is_damage)
{
	struct target_info target;
	int fd = record_random(&target, NS_PER_S, 3);
	size_t count;

	assert_int_equal(pwrite(fd, "bad!", 4, lseek(fd, 0, SEEK_END) - 8), 4);
	assert_int_equal(read_back(fd, &target, &count), -EBADMSG);
	close(fd);
}

/* An unfinished file has no gzip trailer, so only the blocks' checksums can tell. */
TEST(test_no_flipped_bit_in_an_unfinished_file_gives_an_altered_event)
{
	struct target_info target;
	int fd = record_random(&target, 2500 * MS, 4);
	off_t size = sizes[event_count - 1];
	size_t whole_count, count, noticed = 0;
	uint64_t seed = 5;

	assert_int_equal(ftruncate(fd, size), 0);
	assert_int_equal(read_back(fd, &target, &whole_count), READER_CUT);
	for (int round = 0; round < 1000; round++) {
		off_t place = random_below(&seed, size);
		uint8_t byte = 0, flipped;

		assert_int_equal(pread(fd, &byte, 1, place), 1);
		flipped = byte ^ 1 << random_below(&seed, 8);
		assert_int_equal(pwrite(fd, &flipped, 1, place), 1);
		assert_int_not_equal(read_back(fd, &target, &count), READER_COMPLETE);
		noticed += count < whole_count;
		assert_int_equal(pwrite(fd, &byte, 1, place), 1);
	}
	assert_true(noticed > 900);
	close(fd);
}

/* Returns how many events of the type a whole file holds, and leaves the last of them in `last`. */
static size_t count_in_whole_file(int fd, enum event_type type, struct event *last)
{
	struct pool *pool = pool_new(POOL_ENTRIES);
	struct reader *reader = NULL;
	const struct event *event = NULL;
	struct target_info target;
	struct error error;
	size_t count = 0;
	int result;

	lseek(fd, 0, SEEK_SET);
	assert_int_equal(reader_new(fd, "file", &target, pool, &reader, &error), 0);
	while ((result = reader_next(reader, &event, &error)) == READER_EVENT) {
		count += event->type == type;
		*last = event->type == type ? *event : *last;
	}
	assert_int_equal(result, READER_COMPLETE);
	reader_free(reader);
	pool_free(pool);
	return count;
}

static void write_tick(struct writer *writer, int64_t time_ns)
{
	struct event tick;

	event_blank(&tick, EVENT_TICK);
	tick.tick.time_ns = time_ns;
	tick.tick.wall_origin_ns = tick.tick.lost_events = 0;
	assert_int_equal(writer_add(writer, &tick), 0);
}

static struct writer *begin_writing(int fd)
{
	struct writer *writer = NULL;
	struct target_info target;

	target_info_init(&target, 1);
	assert_int_equal(writer_new(fd, &target, written_pool, &writer), 0);
	write_tick(writer, 0);
	return writer;
}

TEST(test_stall_of_negative_length_is_written_as_a_loss)
{
	int fd = memfd_create("recording", 0);
	struct writer *writer = begin_writing(fd);
	struct event event;

	event_blank(&event, EVENT_STALL);
	event.stall.start_ns = 1;
	event.stall.duration_ns = -1;
	assert_int_equal(writer_add(writer, &event), 0);
	write_tick(writer, TICK_NS);
	assert_int_equal(writer_finish(writer), 0);
	assert_int_equal(count_in_whole_file(fd, EVENT_STALL, &event), 0);
	assert_int_equal(count_in_whole_file(fd, EVENT_LOSS, &event), 1);
	assert_true(event.loss.subject == SUBJECT_STALLS && event.loss.count == 1);
	assert_int_equal(count_in_whole_file(fd, EVENT_TICK, &event), 2);
	assert_int_equal(event.tick.lost_events, 1);
	close(fd);
}

TEST(test_dropped_totals_of_cards_are_no_unreadable_chunk)
{
	int fd = memfd_create("recording", 0);
	struct writer *writer = begin_writing(fd);
	struct event event = { EVENT_CARD_SCAN, .card_scan = { .chunks = -1 } };

	assert_int_equal(writer_add(writer, &event), 0);
	write_tick(writer, TICK_NS);
	assert_int_equal(writer_finish(writer), 0);
	assert_int_equal(count_in_whole_file(fd, EVENT_LOSS, &event), 1);
	assert_true(event.loss.subject == SUBJECT_CARDS && !measured(event.loss.count));
	assert_int_equal(count_in_whole_file(fd, EVENT_TICK, &event), 2);
	assert_int_equal(event.tick.lost_events, 1);
	close(fd);
}

TEST(test_no_value_and_no_order_of_ticks_makes_a_file_that_the_reader_refuses)
{
	static const int64_t wild[] = { INT64_MIN, INT64_MIN + 1, -1,
					1 << 20,   INT64_MAX / 2, INT64_MAX };
	int fd = memfd_create("recording", 0);
	struct writer *writer = begin_writing(fd);
	struct event *event = &events[0];
	uint64_t seed = 6;

	event_count = 0;
	for (int round = 0; round < 20000; round++) {
		add_random_event(0, &seed);
		for (const struct field *field = event_fields(event->type).list; field->size;
		     field++) {
			if (field_is_number(field) && !random_below(&seed, 5))
				*field_number(field, event) =
					wild[random_below(&seed, COUNT_OF(wild))];
		}
		if (event->type == EVENT_TICK)
			event->tick.time_ns = random_below(&seed, NS_PER_S) - TICK_NS;
		assert_int_equal(writer_add(writer, event), 0);
	}
	assert_int_equal(writer_finish(writer), 0);
	assert_true(count_in_whole_file(fd, EVENT_PAUSE, event) > 100);
	close(fd);
}

static int decode_stall(const uint8_t *bytes, size_t length, struct event *event)
{
	return payload_decode(event_fields(EVENT_STALL).list,
			      (struct cursor){ bytes, bytes + length }, written_pool, event);
}

TEST(test_payload_of_format_1_may_have_fewer_or_more_fields_than_we_know)
{
	/* Starts 3 ns after the last, lasts 1 ns, and has a reason. */
	static const uint8_t shorter[] = { 6, 3, 2, 'h', '\033' },
			     longer[] = { 0, 3, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0x7f };
	struct event event = { EVENT_STALL, .stall = { .start_ns = 10 } };

	assert_int_equal(decode_stall(shorter, sizeof(shorter), &event), 0);
	assert_true(event.stall.start_ns == 13 && event.stall.duration_ns == 1 &&
		    !measured(event.stall.thread.tid));
	assert_string_equal(pool_text(event.stall.reason), "h\\x1b");
	assert_int_equal(decode_stall(longer, sizeof(longer), &event), 0);
	assert_int_equal(decode_stall(shorter, sizeof(shorter) - 1, &event), -EBADMSG);
	assert_int_equal(decode_stall((const uint8_t[]){ 0, 2 }, 2, &event), -EBADMSG);
}

static uint64_t refer_to_nothing(void *context, struct pool_id id)
{
	(void)context;
	(void)id;
	return REFERENCE_TO_NOTHING;
}

static bool decode_shaped(struct event_history *history, const struct shaped_event *shaped,
			  size_t digit_count)
{
	struct cursor digits = { shaped->digits, shaped->digits + digit_count };

	return shapes_decode(
		       history, EVENT_TICK,
		       (struct cursor){ shaped->shapes, shaped->shapes + shaped->shape_count },
		       &digits, &(struct dictionary){ 0 }) &&
	       digits.next == digits.end;
}

TEST(test_amounts_of_each_length_and_unit_come_back_and_need_all_their_digits)
{
	static const int64_t units[] = { 1, 512, 1000, 1 << 20, -1, -1000 };
	static struct event_history written, read, spare;
	struct shaped_event shaped;
	struct event event;

	shapes_start(&written);
	shapes_start(&read);
	event_blank(&event, EVENT_TICK);
	event.tick.time_ns = event.tick.wall_origin_ns = 0;
	for (const int64_t *unit = units; unit < units + COUNT_OF(units); unit++) {
		for (int64_t count = 0; count <= DURATION_MAX_NS / llabs(*unit);
		     count += 1 + count / 200) {
			event.tick.pause_start_ns = count * *unit;
			event.tick.deopts = count % 3 ? llabs(count * *unit) : NOT_MEASURED;
			shapes_encode(&written, &event, &(struct referrer){ refer_to_nothing },
				      &shaped);
			spare = read;
			assert_true(!shaped.digit_count ||
				    !decode_shaped(&spare, &shaped, shaped.digit_count - 1));
			assert_true(decode_shaped(&read, &shaped, shaped.digit_count));
			assert_int_equal(read.last[EVENT_TICK].tick.pause_start_ns,
					 event.tick.pause_start_ns);
			assert_int_equal(read.last[EVENT_TICK].tick.deopts, event.tick.deopts);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_field_comes_back_with_its_texts_and_stacks),
		cmocka_unit_test(test_file_cut_at_any_byte_opens_up_to_its_last_whole_second),
		cmocka_unit_test(test_wrong_checksum_is_damage),
		cmocka_unit_test(test_no_flipped_bit_in_an_unfinished_file_gives_an_altered_event),
		cmocka_unit_test(test_stall_of_negative_length_is_written_as_a_loss),
		cmocka_unit_test(test_dropped_totals_of_cards_are_no_unreadable_chunk),
		cmocka_unit_test(
			test_no_value_and_no_order_of_ticks_makes_a_file_that_the_reader_refuses),
		cmocka_unit_test(
			test_payload_of_format_1_may_have_fewer_or_more_fields_than_we_know),
		cmocka_unit_test(
			test_amounts_of_each_length_and_unit_come_back_and_need_all_their_digits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
