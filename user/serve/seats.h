/*
 * seats.h: the room that --max-jvms gives. A JVM holds a seat while it is attached, whether it uses
 * the shared probes or not. Any thread may call these.
 */
#ifndef JVMLAG_SEATS_H
#define JVMLAG_SEATS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct seats;

/* NULL if out of memory. */
struct seats *seats_new(size_t count);
void seats_free(struct seats *seats);

/* -EALREADY if the process holds a seat, or else -ENOSPC if all are taken. */
int seats_take(struct seats *seats, pid_t pid);
/* What seats_take() would return now. */
int seats_check(struct seats *seats, pid_t pid);
void seats_give_back(struct seats *seats, pid_t pid);
bool seats_have_room(struct seats *seats);

#endif
