#if defined(__x86_64__)

#include "arch/x86_64/capstone.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/value.h"

#define QUOTED(number) #number
#define LIBRARY_NAME(major) "libcapstone.so." QUOTED(major)
/* The layout of its structs changes with the major version. */
#define LIBRARY LIBRARY_NAME(CS_API_MAJOR)

/* These are NULL except in the static build. */
#pragma weak cs_open
#pragma weak cs_option
#pragma weak cs_malloc
#pragma weak cs_disasm_iter
#pragma weak cs_free
#pragma weak cs_close

struct decoder {
	void *library;
	typeof(cs_open) *cs_open;
	typeof(cs_option) *cs_option;
	typeof(cs_malloc) *cs_malloc;
	typeof(cs_disasm_iter) *cs_disasm_iter;
	typeof(cs_free) *cs_free;
	typeof(cs_close) *cs_close;

	csh handle;
	cs_insn *instruction;
	uint64_t address;
	size_t size;
	uint8_t bytes[CODE_MAX_BYTES];
};

/* Capstone 4 sorts a global table on first use, with no lock: see X86_insn_reg_intel(). */
static pthread_mutex_t decoding = PTHREAD_MUTEX_INITIALIZER;

#define FIND(name) \
	(decoder->name = decoder->library ? (typeof(&name))dlsym(decoder->library, #name) : (name))

static bool find_functions(struct decoder *decoder)
{
	if (!cs_open)
		decoder->library = dlopen(LIBRARY, RTLD_NOW);
	return FIND(cs_open) && FIND(cs_option) && FIND(cs_malloc) && FIND(cs_disasm_iter) &&
	       FIND(cs_free) && FIND(cs_close);
}

struct decoder *code_open_decoder(const char **reason)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));

	if (decoder && find_functions(decoder) &&
	    decoder->cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->handle) == CS_ERR_OK &&
	    decoder->cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON) == CS_ERR_OK)
		decoder->instruction = decoder->cs_malloc(decoder->handle);
	if (decoder && decoder->instruction)
		return decoder;
	*reason = "cannot load " LIBRARY ", which reads the JVM's machine code; install Capstone";
	code_close_decoder(decoder);
	return NULL;
}

void code_close_decoder(struct decoder *decoder)
{
	if (!decoder)
		return;
	if (decoder->instruction)
		decoder->cs_free(decoder->instruction, 1);
	if (decoder->handle)
		decoder->cs_close(&decoder->handle);
	if (decoder->library)
		dlclose(decoder->library);
	free(decoder);
}

bool machine_select(struct decoder *decoder, const struct code *function)
{
	if (!decoder)
		return false;
	decoder->address = function->address;
	decoder->size = MIN(function->size, sizeof(decoder->bytes));
	if (!function->read(function->library, function->address, decoder->bytes, decoder->size))
		decoder->size = 0;
	return decoder->size;
}

const cs_insn *capstone_decode(struct decoder *decoder, uint64_t address)
{
	uint64_t within = address - decoder->address;
	const uint8_t *bytes;
	size_t left;
	bool decoded;

	if (within >= decoder->size)
		return NULL;
	bytes = decoder->bytes + within;
	left = decoder->size - within;
	pthread_mutex_lock(&decoding);
	decoded = decoder->cs_disasm_iter(decoder->handle, &bytes, &left, &address,
					  decoder->instruction);
	pthread_mutex_unlock(&decoding);
	return decoded ? decoder->instruction : NULL;
}

#endif
