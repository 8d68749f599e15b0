/* system_calls.h: the names of the system calls that a JVM's threads may sleep in. */
#ifndef JVMLAG_KERNEL_SYSTEM_CALLS_H
#define JVMLAG_KERNEL_SYSTEM_CALLS_H

#include "base/label.h"

enum call_kind {
	CALL_OTHER,
	CALL_ON_FILE, /* its first argument is a descriptor */
	CALL_WAITS_FOR_OWN, /* for another thread of the process, or for a time */
};

struct system_call {
	struct label name; /* "system call 451" if we do not know it */
	enum call_kind kind;
};

struct system_call system_call_of(long number);

#endif
