/*
 * looks.h: finds new members for a fleet. A look examines one process, and attaches to it if it is
 * a JVM. Looks run in workers, since the process can block them. These calls never block.
 */
#ifndef JVMLAG_LOOKS_H
#define JVMLAG_LOOKS_H

#include "serve/member.h"

struct looks;

/* NULL if out of memory. */
struct looks *looks_new(struct commons *commons);
/*
 * Puts the members that were not collected yet into *members. Returns false if a look is stuck, and
 * so may still use the commons. Takes NULL.
 */
bool looks_free(struct looks *looks, int64_t wait_ns, struct member **members);

/* Begins a look at each of the host's processes that is due. Call about once a second. */
void looks_scan(struct looks *looks);
/* Begins a look at a JVM that the user has named, by pid or name. It is not tried again. */
int looks_begin_named(struct looks *looks, const char *name, struct error *error);
/* 0, or why a named JVM could not be attached. */
int looks_named_failure(const struct looks *looks, struct error *error);

/* Call often. Returns the list of new members, and reports refusals and stuck looks on stderr. */
struct member *looks_collect(struct looks *looks);
/* Whether any look is uncollected that is worth waiting for: it is named, or is not stuck. */
bool looks_are_busy(const struct looks *looks);
/* The JVMs that were refused at their last look, and those that block a look. */
size_t looks_count_refused(const struct looks *looks);

#endif
