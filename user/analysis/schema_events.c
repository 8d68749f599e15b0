/* The figures of single events, and of threads and places in the code. */
#include "analysis/places.h"
#include "analysis/schema_rows.h"
#include "event/thread_dump.h"

/* clang-format off */
#define STACK_OF(member) \
	OTHER("stack", member, STACK, "stack", .edition = 1), OTHER("stack_cut", member, STACK_CUT, "cut", .edition = 1)

#define OWNER struct thread
static const struct figure named_thread[] = {
	OTHER("tid", tid, LEVEL, "tid"),
	OTHER("name", name, POOLED_TEXT, "name"),
	END,
};

static const struct figure thread[] = {
	OTHER("tid", tid, LEVEL, "tid"),
	OTHER("name", name, POOLED_TEXT, "name"),
	STACK_OF(stack),
	END,
};
#undef OWNER

#define OWNER struct frame
const struct figure schema_frame[] = {
	OTHER("method", method, POOLED_TEXT, "method"),
	OTHER("file", file, POOLED_TEXT, "file"),
	OTHER("line", line, LEVEL, "line"),
	END,
};
#undef OWNER

#define OWNER struct place
const struct figure schema_place[] = {
	OTHER("role", role_name, WORD, "Role"),
	OTHER("method", frame.method, POOLED_TEXT, "method"),
	OTHER("file", frame.file, POOLED_TEXT, "file"),
	OTHER("line", frame.line, LEVEL, "line"),
	NUMBER(count, COUNT, THINGS, MORE, "Count"),
	NUMBER(total_ns, COUNT, NS, MORE, "Total"),
	OTHER("what", what, POOLED_TEXT, "For"),
	OTHER("thread", thread, OPTIONAL_GROUP, "thread", .members = thread),
	END,
};
#undef OWNER

#define OWNER struct dumped_thread
const struct figure schema_dumped_thread[] = {
	OTHER("tid", thread.tid, LEVEL, "tid"),
	OTHER("name", thread.name, POOLED_TEXT, "name"),
	OTHER("state", state, WORD, "state"),
	NUMBER(cpu_ns, COUNT, NS, MORE, "CPU time"),
	NUMBER(cpu_wait_ns, COUNT, NS, MORE, "waiting for a CPU"),
	STACK_OF(thread.stack),
	OTHER("blocked_by", blocked_by, OPTIONAL_GROUP, "held by", .members = named_thread),
	END,
};
#undef OWNER

#define OWNER struct quantum
static const struct figure quantum[] = {
	NUMBER(delay_ns, LEVEL, NS, NEITHER, "delay"),
	NUMBER(duration_ns, LEVEL, NS, MORE, "length"),
	NUMBER(to_stop_ns, LEVEL, NS, MORE, "to stop"),
	NUMBER(utilization_ppm, LEVEL, MILLIONTHS, LESS, "running"),
	END,
};
#undef OWNER

#define OWNER struct observation
#define LENGTH_OF(type, member, ...) RENAMED(#member, event.type.member, LEVEL, NS, MORE, __VA_ARGS__)
#define OTHER_OF(type, member, ...) OTHER(#member, event.type.member, __VA_ARGS__)
#define START_OF(type) \
	OTHER("time", wall_ns, TIME, "time"), RENAMED("start_ns", event.type.start_ns, LEVEL, NS, NEITHER, "start")

static const struct figure pause[] = {
	START_OF(pause),
	LENGTH_OF(pause, duration_ns, "length"),
	LENGTH_OF(pause, to_stop_ns, "to stop"),
	OTHER_OF(pause, operation, POOLED_TEXT, "operation"),
	OTHER_OF(pause, gc, FLAG, "for GC"),
	OTHER_OF(pause, cause, POOLED_TEXT, "cause"),
	NUMBER(gc_percent, REAL, PERCENT, MORE, "GC share", LISTED),
	NUMBER(slice_left_ns, LEVEL, NS, LESS, "slice left (time to spare)", LISTED),
	OTHER_OF(pause, last_thread, OPTIONAL_GROUP, "last to stop", .members = thread),
	LENGTH_OF(pause, cpu_wait_ns, "without a CPU", LISTED_AS_PART),
	LENGTH_OF(pause, throttled_ns, "throttled", LISTED_AS_PART),
	OTHER_OF(pause, work, GROUP, "work", .members = schema_work),
	OTHER_OF(pause, quantum, OPTIONAL_GROUP, "quantum", .members = quantum),
	OTHER_OF(pause, unfinished, FLAG, "unfinished", .edition = 1),
	LENGTH_OF(pause, blocked_ns, "blocked", .edition = 1),
	OTHER_OF(pause, blocked_in, POOLED_TEXT, "blocked in", .edition = 1),
	OTHER_OF(pause, blocked_thread, OPTIONAL_GROUP, "blocked thread", .members = named_thread, .edition = 1),
	OTHER_OF(pause, requester, OPTIONAL_GROUP, "asked for by", .members = thread, .edition = 1),
	RENAMED("allocation_bytes", event.pause.allocation_bytes, LEVEL, BYTES, MORE, "allocation", .edition = 1),
	END,
};

static const struct figure collection[] = {
	START_OF(collection),
	LENGTH_OF(collection, duration_ns, "length"),
	OTHER_OF(collection, id, LEVEL, "number"),
	OTHER_OF(collection, name, POOLED_TEXT, "name"),
	OTHER_OF(collection, cause, POOLED_TEXT, "cause"),
	OTHER_OF(collection, concurrent, FLAG, "concurrent"),
	RENAMED("heap_before_bytes", event.collection.heap_before_bytes, LEVEL, BYTES, NEITHER, "heap before"),
	RENAMED("heap_after_bytes", event.collection.heap_after_bytes, LEVEL, BYTES, MORE, "heap after"),
	OTHER_OF(collection, work, GROUP, "work", .members = schema_work),
	OTHER_OF(collection, evacuation_failed, FLAG, "evacuation failed", .edition = 1),
	RENAMED("promoted_bytes", event.collection.promoted_bytes, LEVEL, BYTES, MORE, "promoted", .edition = 1),
	LENGTH_OF(collection, reference_ns, "processing references", .edition = 1),
	END,
};

static const struct figure stall[] = {
	START_OF(stall),
	LENGTH_OF(stall, duration_ns, "length"),
	OTHER_OF(stall, reason, POOLED_TEXT, "reason"),
	OTHER_OF(stall, thread, OPTIONAL_GROUP, "thread", .members = thread),
	OTHER_OF(stall, holder, OPTIONAL_GROUP, "held by", .members = thread, .edition = 1),
	END,
};

static const struct figure handshake[] = {
	START_OF(handshake),
	LENGTH_OF(handshake, duration_ns, "length"),
	OTHER_OF(handshake, operation, POOLED_TEXT, "operation"),
	OTHER_OF(handshake, thread, OPTIONAL_GROUP, "thread", .members = thread),
	END,
};

static const struct figure compile[] = {
	START_OF(compile),
	LENGTH_OF(compile, duration_ns, "length"),
	OTHER_OF(compile, id, LEVEL, "id"),
	OTHER_OF(compile, queue, QUEUE, "queue"),
	OTHER_OF(compile, tier, LEVEL, "tier"),
	OTHER_OF(compile, osr, FLAG, "OSR"),
	OTHER_OF(compile, method, POOLED_TEXT, "method"),
	LENGTH_OF(compile, wait_ns, "waited"),
	END,
};

static const struct figure deopt[] = {
	START_OF(deopt),
	OTHER_OF(deopt, reason, POOLED_TEXT, "reason"),
	OTHER_OF(deopt, action, POOLED_TEXT, "action"),
	OTHER_OF(deopt, method, POOLED_TEXT, "method", .edition = 1),
	OTHER_OF(deopt, file, POOLED_TEXT, "file", .edition = 1),
	OTHER_OF(deopt, line, LEVEL, "line", .edition = 1),
	END,
};

const struct event_schema schema_events[] = {
	{ "pause", EVENT_PAUSE, pause },
	{ "collection", EVENT_COLLECTION, collection },
	{ "stall", EVENT_STALL, stall },
	{ "compile", EVENT_COMPILE, compile },
	{ "deopt", EVENT_DEOPT, deopt },
	{ "handshake", EVENT_HANDSHAKE, handshake },
};
/* clang-format on */

const struct event_schema *schema_of_event(enum event_type type)
{
	for (size_t i = 0; i < SHOWN_EVENT_TYPES; i++) {
		if (schema_events[i].type == type)
			return &schema_events[i];
	}
	return NULL;
}
