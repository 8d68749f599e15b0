/* clock.h: the time now. Analysis and views never include this, so a replay equals a live run. */
#ifndef JVMLAG_CLOCK_H
#define JVMLAG_CLOCK_H

#include <time.h>

#include "base/duration.h"

static inline int64_t clock_now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline struct timespec clock_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };
}

static inline void clock_sleep(int64_t ns)
{
	struct timespec length = clock_timespec(ns);

	nanosleep(&length, NULL);
}

#endif
