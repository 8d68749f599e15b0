/* label.h: a few words for people, such as a number with its unit. Never a path or an address. */
#ifndef JVMLAG_LABEL_H
#define JVMLAG_LABEL_H

/* Returned by value, so that a call can stand in an argument list: units_bytes(n).text. */
struct label {
	char text[48];
};

/* What does not fit is cut off. */
struct label label_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
