#include "view/trace.h"

#include "view/json.h"
#include "view/wording.h"

static void add_string(struct json_object *object, const char *name, const char *text)
{
	json_object_object_add(object, name, json_object_new_string(text));
}

static void add_microseconds(struct json_object *object, const char *name, int64_t ns)
{
	double us = value_ratio(ns, NS_PER_US);

	json_object_object_add(object, name, json_object_new_double_s(us, units_fixed(us, 3).text));
}

static struct json_object *new_record(const struct trace *trace, const char *phase,
				      const char *name, int64_t track, int64_t time_ns,
				      struct json_object *arguments)
{
	struct json_object *record = json_object_new_object();

	add_string(record, "ph", phase);
	add_string(record, "name", name);
	json_object_object_add(record, "pid", json_object_new_int64(trace->pid));
	json_object_object_add(record, "tid", json_object_new_int64(track));
	add_microseconds(record, "ts", value_add(trace->offset_ns, time_ns));
	json_object_object_add(record, "args", arguments);
	return record;
}

static struct json_object *one_argument(const char *name, struct json_object *value)
{
	struct json_object *arguments = json_object_new_object();

	json_object_object_add(arguments, name, value);
	return arguments;
}

static void print_next(const struct trace *trace, struct json_object *record)
{
	fputs(",\n", trace->out);
	json_print(trace->out, record);
}

void trace_begin_run(struct trace *trace, const struct target_info *target, int64_t from_ns,
		     int64_t to_ns)
{
	fputs(trace->not_measured ? ",\n" : "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n",
	      trace->out);
	if (!trace->not_measured) {
		trace->not_measured = json_object_new_object();
		trace->wall_origin_ns = target->wall_ns;
	}
	*trace = (struct trace){ trace->out,
				 trace->wall_origin_ns,
				 trace->lost_events,
				 trace->not_measured,
				 target->pid,
				 from_ns,
				 to_ns,
				 target->wall_ns - trace->wall_origin_ns,
				 .running = NAN };
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++)
		trace->queued[queue] = NOT_MEASURED;
	json_print(trace->out,
		   new_record(trace, "M", "process_name", 0, 0,
			      one_argument("name",
					   json_object_new_string(wording_target(target).text))));
}

static int64_t take_lane(struct trace *trace, const struct event_schema *schema, int64_t start_ns,
			 int64_t end_ns)
{
	size_t kind = (size_t)(schema - schema_events), lane = 0;
	int64_t track;

	while (lane < trace->lanes[kind] && lane < TRACE_LANES - 1 &&
	       trace->lane_ends_ns[kind][lane] > start_ns)
		lane++;
	trace->lane_ends_ns[kind][lane] = end_ns;
	track = (int64_t)((kind + 1) * 100 + lane);
	if (lane == trace->lanes[kind]) {
		trace->lanes[kind]++;
		print_next(
			trace,
			new_record(trace, "M", "thread_name", track, 0,
				   one_argument("name",
						json_object_new_string(
							label_printf("%ss", schema->name).text))));
	}
	return track;
}

static void add_slice(struct trace *trace, const struct event_schema *schema, const char *name,
		      int64_t start_ns, int64_t end_ns, struct json_object *arguments)
{
	struct json_object *record;

	start_ns = MAX(start_ns, trace->from_ns);
	end_ns = MIN(end_ns, trace->to_ns);
	record = new_record(trace, schema->type == EVENT_DEOPT ? "i" : "X", or_dash(name),
			    take_lane(trace, schema, start_ns, end_ns), start_ns, arguments);
	add_string(record, "cat", schema->name);
	add_microseconds(record, "dur", end_ns - start_ns);
	print_next(trace, record);
}

static const char *name_of(const struct event *event)
{
	switch (event->type) {
	case EVENT_PAUSE:
		return pool_text(event->pause.operation);
	case EVENT_COLLECTION:
		return pool_text(event->collection.name);
	case EVENT_STALL:
		return pool_text(event->stall.reason);
	case EVENT_HANDSHAKE:
		return pool_text(event->handshake.operation);
	case EVENT_COMPILE:
		return pool_text(event->compile.method);
	case EVENT_DEOPT:
		return pool_text(event->deopt.reason);
	case EVENT_TICK:
	case EVENT_LOST_PAUSES:
	case EVENT_COUNTED_PAUSES:
	case EVENT_CARD_SCAN:
	case EVENT_CARD_VALUE:
	case EVENT_COVERAGE:
	case EVENT_LOSS:
	case EVENT_JVM_END:
	case EVENT_GAP:
		break;
	}
	return "";
}

static void add_counters(struct trace *trace, const struct observation *observation)
{
	const struct tick *tick = &observation->event.tick;

	if (observation->utilization != trace->running && !isnan(observation->utilization))
		print_next(trace, new_record(trace, "C", "utilization", 0, tick->time_ns,
					     one_argument("current",
							  json_of_real(observation->utilization))));
	trace->running = observation->utilization;
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		int64_t size = tick->queues[queue].size;

		if (size != trace->queued[queue] && measured(size))
			print_next(trace,
				   new_record(trace, "C",
					      label_printf("%s queue", queue_name(queue)).text, 0,
					      tick->time_ns,
					      one_argument("size", json_object_new_int64(size))));
		trace->queued[queue] = size;
	}
}

/* A mark across all tracks, since a track with events missing would read as a quiet time. */
static void add_mark(struct trace *trace, const char *category, const char *name, int64_t time_ns,
		     struct json_object *arguments)
{
	struct json_object *record = new_record(trace, "i", name, 0, time_ns, arguments);

	add_string(record, "cat", category);
	add_string(record, "s", "p");
	print_next(trace, record);
}

static void add_loss(struct trace *trace, enum subject subject, int64_t count, int64_t time_ns)
{
	add_mark(trace, "loss", label_printf("lost: %s", subject_info(subject)->title).text,
		 time_ns, one_argument("count", json_of_real(value_real(count))));
}

void trace_add(struct trace *trace, const struct observation *observation)
{
	const struct event *event = &observation->event;
	const struct event_schema *schema = schema_of_event(event->type);
	int64_t start_ns = event_start_ns(event, 0), end_ns = start_ns + event_duration_ns(event);

	if (end_ns < trace->from_ns || start_ns > trace->to_ns)
		return;
	if (schema)
		add_slice(trace, schema, name_of(event), start_ns, end_ns,
			  json_of_event(observation));
	else if (event->type == EVENT_TICK)
		add_counters(trace, observation);
	else if (event->type == EVENT_JVM_END)
		add_mark(trace, "end", "JVM ended", start_ns, json_object_new_object());
	else if (event->type == EVENT_GAP)
		add_mark(trace, "loss", "end of a gap", start_ns,
			 one_argument("reason",
				      json_object_new_string(pool_text(event->gap.reason))));
	else if (event->type == EVENT_LOST_PAUSES)
		add_loss(trace, SUBJECT_PAUSES, event->lost_pauses.count, start_ns);
	else if (event->type == EVENT_LOSS && event->loss.subject != SUBJECT_CARDS &&
		 event->loss.subject != SUBJECT_CPU_WAIT)
		add_loss(trace, (enum subject)event->loss.subject, event->loss.count, start_ns);
}

void trace_end_run(struct trace *trace, const struct report *report)
{
	const struct pause_figures *pauses = &report->figures.pauses;
	int64_t end_ns = report->start_ns + report->duration_ns;

	if (pauses->in_progress_ns > 0)
		add_slice(trace, schema_of_event(EVENT_PAUSE), pauses->in_progress_operation,
			  end_ns - pauses->in_progress_ns, end_ns,
			  one_argument("in_progress", json_object_new_boolean(true)));
	trace->lost_events = value_add(trace->lost_events, report->figures.lost_events);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (report->figures.not_measured.reasons[subject])
			add_string(trace->not_measured, subject_info(subject)->name,
				   report->figures.not_measured.reasons[subject]);
	}
}

void trace_end(struct trace *trace)
{
	struct json_object *about;

	if (!trace->not_measured)
		return;
	about = one_argument("time",
			     json_object_new_string(units_rfc3339(trace->wall_origin_ns).text));
	json_object_object_add(about, "lost_events", json_of_real(value_real(trace->lost_events)));
	json_object_object_add(about, "not_measured", trace->not_measured);
	fputs("\n],\"otherData\":", trace->out);
	json_print(trace->out, about);
	fputs("}\n", trace->out);
}
