#include "jvm/hotspot/methods.h"

#include <stdio.h>

#include "base/text.h"
#include "base/value.h"

#define HAS_LINE_TABLE 1
/* A method has at most 65,535 bytecodes, and javac gives none of them more than a few lines. */
#define MAX_LINE_ENTRIES 65536
#define LONG_LINE_ENTRY 0xff
#define PACKED_BYTES 5
#define LAST_PACKED_BYTE_BELOW 192

static uint64_t word(struct page_cache *memory, uint64_t address)
{
	return page_cache_number(memory, address, sizeof(uint64_t));
}

bool method_read(struct page_cache *memory, const struct method_layout *layout, uint64_t address,
		 struct method *method)
{
	*method = (struct method){ address, word(memory, address + layout->const_method) };
	method->pool = word(memory, method->const_method + layout->constants);
	method->holder = word(memory, method->pool + layout->pool_holder);
	method->code = method->const_method + layout->const_method_size;
	method->code_size = page_cache_number(memory, method->const_method + layout->code_size, 2);
	return address && method->const_method && method->pool && method->holder;
}

static void read_symbol(struct page_cache *memory, const struct method_layout *layout,
			uint64_t symbol, char text[POOL_TEXT_SIZE])
{
	char bytes[POOL_TEXT_SIZE];
	size_t claimed = symbol ? page_cache_number(memory, symbol + layout->symbol_length, 2) : 0;
	size_t length = MIN(claimed, sizeof(bytes));

	if (page_cache_read(memory, symbol + layout->symbol_body, bytes, length) != length)
		length = 0;
	text_clean(text, POOL_TEXT_SIZE, bytes, length);
}

static void read_constant(struct page_cache *memory, const struct method_layout *layout,
			  const struct method *method, uint64_t index_address,
			  char text[POOL_TEXT_SIZE])
{
	uint64_t index = page_cache_number(memory, index_address, 2);

	read_symbol(
		memory, layout,
		index ? word(memory, method->pool + layout->pool_entries + index * sizeof(uint64_t))
		      : 0,
		text);
}

/* As Klass::external_name(), which gives a hidden class's address after a slash. */
void method_name(struct page_cache *memory, const struct method_layout *layout,
		 const struct method *method, const char *separator, char name[POOL_TEXT_SIZE])
{
	char holder[POOL_TEXT_SIZE], own[POOL_TEXT_SIZE], whole[3 * POOL_TEXT_SIZE] = "", *mark;

	read_symbol(memory, layout, word(memory, method->holder + layout->class_name), holder);
	read_constant(memory, layout, method, method->const_method + layout->name_index, own);
	for (mark = holder; (mark = strchr(mark, '/'));)
		*mark = '.';
	mark = strstr(holder, "+0x");
	if (mark)
		*mark = '/';
	if (holder[0] && own[0])
		snprintf(whole, sizeof(whole), "%s%s%s", holder, separator, own);
	text_copy(name, POOL_TEXT_SIZE, whole);
}

void method_file(struct page_cache *memory, const struct method_layout *layout,
		 const struct method *method, char file[POOL_TEXT_SIZE])
{
	read_constant(memory, layout, method,
		      layout->pool_source_index ? method->pool + layout->pool_source_index
						: method->holder + layout->class_source_index,
		      file);
}

uint32_t read_packed_number(struct page_cache *memory, const struct method_layout *layout,
			    uint64_t *address)
{
	uint32_t number = 0;

	for (unsigned int i = 0; i < PACKED_BYTES; i++) {
		uint32_t byte = (uint32_t)page_cache_number(memory, (*address)++, 1);

		number += (byte - layout->number_excess) << 6 * i;
		if (byte < LAST_PACKED_BYTE_BELOW)
			break;
	}
	return number;
}

static int64_t read_signed(struct page_cache *memory, const struct method_layout *layout,
			   uint64_t *address)
{
	uint32_t number = read_packed_number(memory, layout, address);

	return number & 1 ? -(int64_t)(number >> 1) - 1 : (int64_t)(number >> 1);
}

/*
 * Follows Method::line_number_from_bci(). The table has the format of
 * CompressedLineNumberReadStream (method.cpp).
 */
int64_t method_line(struct page_cache *memory, const struct method_layout *layout,
		    const struct method *method, uint64_t bci)
{
	uint64_t next = method->code + method->code_size;
	int64_t at = 0, line = 0, best_at = 0, best_line = NOT_MEASURED;

	if (bci >= method->code_size ||
	    !(page_cache_number(memory, method->const_method + layout->const_flags, 2) &
	      HAS_LINE_TABLE))
		return NOT_MEASURED;
	for (int entry = 0; entry < MAX_LINE_ENTRIES; entry++) {
		int64_t byte = (int64_t)page_cache_number(memory, next++, 1);

		if (!byte)
			break;
		at += byte == LONG_LINE_ENTRY ? read_signed(memory, layout, &next) : byte >> 3;
		line += byte == LONG_LINE_ENTRY ? read_signed(memory, layout, &next) : byte & 7;
		if (at <= (int64_t)bci && at >= best_at) {
			best_at = at;
			best_line = line;
		}
		if (at == (int64_t)bci)
			break;
	}
	return best_line >= 0 && best_line <= UINT16_MAX ? best_line : NOT_MEASURED;
}

bool method_is_hidden(struct page_cache *memory, const struct method_layout *layout,
		      const struct method *method, const char *name)
{
	if (layout->hidden_method_flag)
		return page_cache_number(memory, method->address + layout->method_flags, 2) &
		       layout->hidden_method_flag;
	if (layout->hidden_const_flag)
		return page_cache_number(memory, method->const_method + layout->const_flags, 4) &
		       layout->hidden_const_flag;
	/* JDK 8's tables lack the flag. There only generated classes have it, so the name tells. */
	return strstr(name, "$$Lambda$") || text_starts(name, "java.lang.invoke.LambdaForm$");
}
