/* ddr.h: j9ddr.dat, in which OpenJ9 describes its structs to debuggers. It is untrusted. */
#ifndef JVMLAG_DDR_H
#define JVMLAG_DDR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Real files have under 1 MB. */
#define DDR_MAX_BYTES (16 << 20)

/* Points into the bytes that ddr_parse() was given. */
struct ddr {
	const uint8_t *structs, *strings;
	size_t structs_size, strings_size;
};

/* False unless the header is that of version 1 for 64 bits, and agrees with the size. */
bool ddr_parse(const void *bytes, size_t size, struct ddr *ddr);
/* "Struct.name" gives a field's offset or a constant's value. NOT_MEASURED if there is none. */
int64_t ddr_get(const struct ddr *ddr, const char *path);

#endif
