/*
 * OpenJ9's j9ddr.dat: as a whole file, and as its two areas, since few mutations keep a header
 * right.
 */
#include "jvm/openj9/ddr.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ddr ddr = { data, data + size / 2, size / 2, size - size / 2 };

	ddr_parse(data, size, &ddr);
	ddr_get(&ddr, "A.b");
	ddr_get(&ddr, ".");
	return 0;
}
