/* subject.h: a subject is a set of figures that rest on the same probes, and fail together. */
#ifndef JVMLAG_SUBJECT_H
#define JVMLAG_SUBJECT_H

#include <stdbool.h>

/* Recordings hold these numbers, so a new subject takes the next one. */
enum subject {
	SUBJECT_PAUSES = 0,
	SUBJECT_COLLECTIONS = 1,
	SUBJECT_JIT = 2,
	SUBJECT_CARDS = 3,
	SUBJECT_TIME_TO_STOP = 4,
	SUBJECT_LAST_THREAD = 5,
	SUBJECT_CPU_WAIT = 6,
	SUBJECT_THROTTLING = 7,
	SUBJECT_CLASS_UNLOADING = 8,
	SUBJECT_LOADER_UNLOADING = 9,
	SUBJECT_FINALIZERS = 10,
	SUBJECT_MARK_OVERFLOWS = 11,
	SUBJECT_STALLS = 12,
	SUBJECT_DEOPTS = 13,
	SUBJECT_CODE_CACHE = 14,
	SUBJECT_SCANNED_OBJECTS = 15,
	SUBJECT_QUEUE_WAIT = 16,
	SUBJECT_PROCESS = 17,
	SUBJECT_STOPS = 18,
	SUBJECT_QUOTA = 19,
	SUBJECT_BLOCKED = 20,
	SUBJECT_MEMORY = 21,
	SUBJECT_ALLOCATION = 22,
	SUBJECT_PROMOTION = 23,
	SUBJECT_EVACUATION = 24,
	SUBJECT_REFERENCES = 25,
	SUBJECT_SINCE_START = 26,
	SUBJECT_FLAGS = 27,
	SUBJECT_HANDSHAKES = 28,
	SUBJECT_COMPILING = 29,
	SUBJECT_EVICTIONS = 30,
	SUBJECT_STACKS = 31,
	SUBJECT_COUNT,
};

#define SUBJECT_BIT(subject) (1ULL << (subject))

struct subject_info {
	const char *name; /* in JSON and in metrics */
	const char *title; /* in a sentence */
	const char *figures; /* what it gives */
	bool shows_probes; /* JSON says which kind of probe it uses */
	const char *after_loss; /* what a struct loss does to its figures; NULL if it has none */
};

const struct subject_info *subject_info(enum subject subject);

#endif
