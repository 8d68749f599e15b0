#include "testing.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "recording/format.h"
#include "recording/reader.h"
#include "recording/writer.h"

#define MAX_EVENTS 16000

static struct event events[MAX_EVENTS];
static size_t event_count;
/* The file's size after each event. */
static off_t sizes[MAX_EVENTS];

static void randomise(const struct field *fields, void *object, uint64_t *seed)
{
	for (const struct field *field = fields; field->size; field++) {
		int64_t value =
			value_clamp(random_below(seed, INT64_C(1) << random_below(seed, 40)) - 100,
				    field->lowest, field->highest);

		if (field->kind == FIELD_TEXT)
			text_copy(field_text(field, object), field->size,
				  random_below(seed, 2) ? "" : "naïve");
		else
			*field_number(field, object) =
				field->required || random_below(seed, 4) ? value : NOT_MEASURED;
	}
}

static void assert_same(const struct field *fields, const void *a, const void *b)
{
	for (const struct field *field = fields; field->size; field++) {
		if (field->kind == FIELD_TEXT)
			assert_string_equal(field_text(field, a), field_text(field, b));
		else
			assert_int_equal(*field_number(field, a), *field_number(field, b));
	}
}

static int record_random(struct target_info *target, int64_t length_ns, uint64_t seed)
{
	int fd = memfd_create("recording", 0);
	struct writer *writer = NULL;

	randomise(target_fields(), target, &seed);
	assert_int_equal(writer_new(fd, target, &writer), 0);
	event_count = 0;
	for (int64_t time_ns = 0; time_ns <= length_ns; event_count++) {
		struct event *event = &events[event_count];

		event->type =
			event_count % 2
				? EVENT_PAUSE + random_below(&seed, EVENT_TYPE_LIMIT - EVENT_PAUSE)
				: EVENT_TICK;
		randomise(event_fields(event->type), event, &seed);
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
	struct reader *reader = NULL;
	const struct event *event = NULL;
	struct target_info target;
	struct error error;
	int result;

	*count = 0;
	lseek(fd, 0, SEEK_SET);
	result = reader_new(fd, "file", &target, &reader, &error);
	if (result)
		return result;
	assert_same(target_fields(), &target, written);
	for (; (result = reader_next(reader, &event, &error)) == READER_EVENT; ++*count) {
		assert_int_equal(event->type, events[*count].type);
		assert_same(event_fields(event->type), event, &events[*count]);
	}
	reader_free(reader);
	return result;
}

TEST(test_every_field_comes_back_across_gzip_members)
{
	struct target_info target;
	int fd = record_random(&target, 700 * NS_PER_S, 1);
	size_t count;

	assert_int_equal(read_back(fd, &target, &count), READER_COMPLETE);
	assert_int_equal(count, event_count);
	close(fd);
}

TEST(test_file_cut_at_any_byte_opens_up_to_its_last_whole_second)
{
	struct target_info target;
	int fd = record_random(&target, 2500 * MS, 2);

	for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 0; size--) {
		size_t count, flushed = 0;
		int result;

		for (size_t i = 0; i < event_count; i += 20)
			flushed = sizes[i] <= size ? i + 1 : flushed;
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

TEST(test_payload_may_have_fewer_or_more_fields_than_we_know)
{
	/* Starts 3 ns after the last, lasts 1 ns, and has a reason. */
	static const uint8_t shorter[] = { 6, 3, 2, 'h', '\033' },
			     longer[] = { 0, 3, 0, 0, 0, 0x7f, 0x7f };
	struct event event = { EVENT_STALL, .stall = { .start_ns = 10 } };

	assert_int_equal(
		payload_decode(event_fields(EVENT_STALL), shorter, sizeof(shorter), &event), 0);
	assert_true(event.stall.start_ns == 13 && event.stall.duration_ns == 1 &&
		    !measured(event.stall.thread.tid));
	assert_string_equal(event.stall.reason, "h\\x1b");
	assert_int_equal(payload_decode(event_fields(EVENT_STALL), longer, sizeof(longer), &event),
			 0);
	assert_int_equal(
		payload_decode(event_fields(EVENT_STALL), shorter, sizeof(shorter) - 1, &event),
		-EBADMSG);
	assert_int_equal(
		payload_decode(event_fields(EVENT_STALL), (const uint8_t[]){ 0, 2 }, 2, &event),
		-EBADMSG);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_field_comes_back_across_gzip_members),
		cmocka_unit_test(test_file_cut_at_any_byte_opens_up_to_its_last_whole_second),
		cmocka_unit_test(test_wrong_checksum_is_damage),
		cmocka_unit_test(test_payload_may_have_fewer_or_more_fields_than_we_know),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
