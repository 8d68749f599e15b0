#include "jvm/openj9/ddr.h"

#include <string.h>

#include "base/value.h"

/* Version 1 of the format, as omr/ddr/lib/ddr-blobgen/java/genBinaryBlob.cpp writes it. */
struct header {
	uint32_t version;
	uint8_t bool_size, pointer_size, bit_field_order, unused;
	uint32_t structs_size, strings_size, struct_count;
};

/* Of one struct. Names are offsets among the strings. The fields follow, then the constants. */
struct description {
	uint32_t name, superclass, size, field_count, constant_count;
};

struct __attribute__((packed)) member {
	uint32_t name;
	union __attribute__((packed)) {
		struct {
			uint32_t type, offset;
		} field;
		int64_t constant;
	};
};

bool ddr_parse(const void *bytes, size_t size, struct ddr *ddr)
{
	struct header header;

	if (size < sizeof(header))
		return false;
	memcpy(&header, bytes, sizeof(header));
	if (header.version != 1 || header.pointer_size != sizeof(uint64_t) ||
	    sizeof(header) + header.structs_size + header.strings_size != size)
		return false;
	ddr->structs = (const uint8_t *)bytes + sizeof(header);
	ddr->structs_size = header.structs_size;
	ddr->strings = ddr->structs + header.structs_size;
	ddr->strings_size = header.strings_size;
	return true;
}

/* A string is its length in two bytes, and then its characters. */
static bool is_named(const struct ddr *ddr, uint32_t offset, const char *name, size_t length)
{
	uint16_t stored_length;

	if (offset + sizeof(stored_length) + length > ddr->strings_size)
		return false;
	memcpy(&stored_length, ddr->strings + offset, sizeof(stored_length));
	return stored_length == length &&
	       memcmp(ddr->strings + offset + sizeof(stored_length), name, length) == 0;
}

static int64_t find_member(const struct ddr *ddr, const uint8_t *members,
			   const struct description *description, const char *name)
{
	for (size_t i = 0; i < (size_t)description->field_count + description->constant_count;
	     i++) {
		struct member member;

		memcpy(&member, members + i * sizeof(member), sizeof(member));
		if (is_named(ddr, member.name, name, strlen(name)))
			return i < description->field_count ? member.field.offset : member.constant;
	}
	return NOT_MEASURED;
}

int64_t ddr_get(const struct ddr *ddr, const char *path)
{
	size_t owner_length = strcspn(path, ".");
	struct description description;

	for (size_t next = 0;
	     path[owner_length] && next + sizeof(description) <= ddr->structs_size;) {
		const uint8_t *members = ddr->structs + next + sizeof(description);

		memcpy(&description, ddr->structs + next, sizeof(description));
		next += sizeof(description) +
			((size_t)description.field_count + description.constant_count) *
				sizeof(struct member);
		if (next <= ddr->structs_size &&
		    is_named(ddr, description.name, path, owner_length))
			return find_member(ddr, members, &description, path + owner_length + 1);
	}
	return NOT_MEASURED;
}
