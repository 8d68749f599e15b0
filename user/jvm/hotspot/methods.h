/* methods.h: the names and lines of a Method, read as untrusted input. */
#ifndef JVMLAG_HOTSPOT_METHODS_H
#define JVMLAG_HOTSPOT_METHODS_H

#include "event/pool.h"
#include "process/page_cache.h"

/* Offsets from VMStructs. plan_methods() in stacks.c shows the field that each stands for. */
struct method_layout {
	uint32_t const_method, method_flags, hidden_method_flag;
	uint32_t constants, name_index, code_size, const_flags, hidden_const_flag,
		const_method_size;
	uint32_t pool_holder, pool_entries, pool_source_index;
	uint32_t class_name, class_source_index;
	uint32_t symbol_length, symbol_body;
	/* The JVM adds this to each byte of a packed number: 1 from JDK 20 on, else 0. */
	uint32_t number_excess;
};

struct method {
	uint64_t address, const_method, pool, holder;
	uint64_t code, code_size;
};

/* False if there is no such method. */
bool method_read(struct page_cache *memory, const struct method_layout *layout, uint64_t address,
		 struct method *method);
/* The class's name, the separator, and the method's name. Empty if either cannot be read. */
void method_name(struct page_cache *memory, const struct method_layout *layout,
		 const struct method *method, const char *separator, char name[POOL_TEXT_SIZE]);
/* Empty if the class names no source file. */
void method_file(struct page_cache *memory, const struct method_layout *layout,
		 const struct method *method, char file[POOL_TEXT_SIZE]);
/* NOT_MEASURED if the method has no table of lines. */
int64_t method_line(struct page_cache *memory, const struct method_layout *layout,
		    const struct method *method, uint64_t bci);
/* Whether the JVM leaves it out of a Throwable's stack. `name` is that from method_name(). */
bool method_is_hidden(struct page_cache *memory, const struct method_layout *layout,
		      const struct method *method, const char *name);

/* Reads a number of CompressedReadStream (compressedStream.hpp), and moves *address past it. */
uint32_t read_packed_number(struct page_cache *memory, const struct method_layout *layout,
			    uint64_t *address);

#endif
