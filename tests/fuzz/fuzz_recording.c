/* A recording's records, through the reader, all of analysis and the views. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/monitor.h"
#include "recording/reader.h"
#include "recording/varint.h"
#include "view/csv.h"
#include "view/event_lines.h"
#include "view/html/html.h"
#include "view/json.h"
#include "view/sample_lines.h"
#include "view/text_report.h"
#include "view/trace.h"

/* The pool is small, so that even a short input makes it take turns and fill up. */
#define SMALL_POOL_ENTRIES 64

struct replay {
	FILE *out;
	struct target_info target;
	struct pool *pool;
	struct sample_lines lines;
	struct summary *summary;
	struct series series;
	struct trace trace;
};

static void on_observation(void *context, const struct observation *observation)
{
	struct replay *replay = context;

	summary_add(replay->summary, observation);
	series_add(&replay->series, observation);
	trace_add(&replay->trace, observation);
	if (schema_of_event(observation->event.type)) {
		lines_print_event(replay->out, observation);
		csv_print_event(replay->out, observation);
	}
}

static void on_sample(void *context, const struct sample *sample)
{
	struct replay *replay = context;

	lines_print_sample(&replay->lines, sample);
	json_print_sample(replay->out, sample);
}

static void play(struct reader *reader, struct replay *replay)
{
	const struct settings settings = { NS_PER_S, NS_PER_S, 200 * NS_PER_MS, 70, 5, 13 };
	struct monitor *monitor =
		monitor_new(&replay->target, replay->pool, &settings,
			    (struct observer){ on_observation, on_sample, replay });
	const struct event *event;
	struct report report;
	struct error error;

	replay->summary = summary_new(&replay->target, &settings, 0, INT64_MAX);
	series_init(&replay->series, 0, INT64_MAX);
	replay->trace = (struct trace){ replay->out };
	trace_begin_run(&replay->trace, &replay->target, 0, INT64_MAX);
	while (reader_next(reader, &event, &error) == READER_EVENT)
		monitor_add(monitor, event);
	monitor_finish(monitor);
	if (summary_report(replay->summary, &report)) {
		text_print_report(replay->out, &report);
		json_print_report(replay->out, &report);
		html_print_report(replay->out, &report, &replay->series);
		trace_end_run(&replay->trace, &report);
	}
	trace_end(&replay->trace);
	summary_free(replay->summary);
	monitor_free(monitor);
}

static void read_as(uint8_t version, const uint8_t *data, size_t size)
{
	static struct replay replay;
	int fd = memfd_create("recording", 0);
	struct reader *reader = NULL;
	struct error error;
	gzFile members;

	/*
	 * The input is wrapped in gzip here, since few mutations of a gzip member get past its
	 * checks. An input that already begins like gzip is written as it is.
	 */
	(void)!write(fd, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	(void)!write(fd, &version, sizeof(version));
	members = gzdopen(dup(fd), size && data[0] == 0x1f ? "wT" : "w0");
	gzwrite(members, data, (unsigned int)size);
	gzclose(members);
	lseek(fd, 0, SEEK_SET);
	replay.out = fopen("/dev/null", "w");
	replay.pool = pool_new(SMALL_POOL_ENTRIES);
	replay.lines = (struct sample_lines){ replay.out, &replay.target };
	if (reader_new(fd, "input", &replay.target, replay.pool, &reader, &error) == 0)
		play(reader, &replay);
	reader_free(reader);
	pool_free(replay.pool);
	fclose(replay.out);
	close(fd);
}

/* No mutation would get past a block's checksum. */
static void correct_checksums(uint8_t *data, size_t size)
{
	uint32_t checksum = 0;
	uint64_t length;

	for (int used; (used = varint_get(data, size, &length)) > 0 && length < size &&
		       used + length + BLOCK_CHECKSUM_SIZE <= size;) {
		checksum = (uint32_t)crc32_z(checksum, data + used, length);
		memcpy(data + used + length, &(uint32_t){ htole32(checksum) }, BLOCK_CHECKSUM_SIZE);
		data += used + length + BLOCK_CHECKSUM_SIZE;
		size -= used + length + BLOCK_CHECKSUM_SIZE;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *corrected = memcpy(malloc(size + 1), data, size);

	correct_checksums(corrected, size);
	read_as(1, data, size);
	read_as(2, corrected, size);
	free(corrected);
	return 0;
}
