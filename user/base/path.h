/* path.h: file names built from parts. */
#ifndef JVMLAG_PATH_H
#define JVMLAG_PATH_H

#include <limits.h>

/* Returned by value, so that a call can stand in an argument list. */
struct path {
	char text[PATH_MAX];
};

/* A path that does not fit comes out empty, since a shortened path could name another file. */
struct path path_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
