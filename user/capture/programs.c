/*
 * An attach has three slow steps: reading the JVM, verifying, and placing the first probe, for
 * which register_for_each_vma() (kernel/events/uprobes.c) sleeps for a grace period of RCU. They
 * overlap. One thread loads the maps, the small programs and the second handler while the JVM is
 * being read. Another loads the first handler, with only the code that the plan needs, while the
 * probes are being placed. libbpf loads an object only once, so each handler has a copy of the
 * object.
 */
#include "capture/programs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/kernel.h"
#include "event/event.h"

/* Work for another thread. If none can be started, the caller does the work at once. */
struct errand {
	pthread_t thread;
	bool has_thread;
	int result;
};

struct program_loading {
	struct errand ahead, after_plan;
	sem_t has_base; /* from then on, the errands change only their results */
	struct program_options options;
	struct kernel_layout layout;
	struct jvmlag_bpf *base;
	int base_result;
	uint64_t site_kinds;
	bool reads_cards;
};

static void start_errand(struct errand *errand, void *(*run)(void *), void *context)
{
	errand->has_thread = pthread_create(&errand->thread, NULL, run, context) == 0;
	if (!errand->has_thread)
		run(context);
}

static int await_errand(const struct errand *errand)
{
	if (errand->has_thread)
		pthread_join(errand->thread, NULL);
	return errand->result;
}

/* Without a tail call, a program may get a stack that hits share: see keep_thread_stack(). */
static bool keeps_thread_stack(const struct bpf_program *program)
{
	const struct bpf_insn *code = bpf_program__insns(program);

	for (size_t i = 0; i < bpf_program__insn_cnt(program); i++) {
		if (code[i].code == (BPF_JMP | BPF_CALL) && !code[i].src_reg &&
		    code[i].imm == BPF_FUNC_tail_call)
			return true;
	}
	return false;
}

static void configure(struct jvmlag_bpf *object, const struct program_loading *loading)
{
	const struct program_options *options = &loading->options;

	object->rodata->kernel = loading->layout.probes;
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		object->rodata->bounds_ns[i] = (uint64_t)length_bounds_ns[i];
	object->rodata->ring_bytes = options->ring_bytes;
	object->rodata->has_many_rings = options->jvms > 1;
	bpf_map__set_max_entries(object->maps.slots, options->jvms);
	bpf_map__set_max_entries(object->maps.sites, options->jvms * (MAX_SITES + 1));
	bpf_map__set_max_entries(object->maps.running_compiles,
				 options->jvms * MAX_RUNNING_COMPILES);
	bpf_map__set_max_entries(object->maps.rings, options->jvms);
	if (options->jvms == 1)
		bpf_map__set_max_entries(object->maps.only_ring, options->ring_bytes);
}

/* Of the copy's programs, none is chosen for loading yet. */
static int open_copy(const struct program_loading *loading, struct jvmlag_bpf **out)
{
	struct jvmlag_bpf *object = *out = jvmlag_bpf__open();
	struct bpf_program *program;
	int failure = -errno;

	if (!object)
		return failure < 0 ? failure : -ENOMEM;
	configure(object, loading);
	bpf_object__for_each_program (program, object->obj) {
		if (!keeps_thread_stack(program))
			return -ENOEXEC;
		bpf_program__set_autoload(program, false);
		if (loading->options.uses_multi_links &&
		    bpf_program__type(program) == BPF_PROG_TYPE_KPROBE)
			bpf_program__set_expected_attach_type(program, ATTACH_UPROBE_MULTI);
	}
	return 0;
}

/* The maps that hold global variables stay each copy's own. */
static int open_sharing(const struct program_loading *loading, struct jvmlag_bpf **out)
{
	int result = open_copy(loading, out);
	struct bpf_map *map;

	if (result)
		return result;
	bpf_object__for_each_map(map, (*out)->obj)
	{
		if (!result && !bpf_map__is_internal(map))
			result = bpf_map__reuse_fd(
				map, bpf_object__find_map_fd_by_name(loading->base->obj,
								     bpf_map__name(map)));
	}
	return result;
}

static int load_base(struct program_loading *loading)
{
	int result = kernel_layout_read(&loading->layout);

	if (loading->options.uses_multi_links)
		loading->options.uses_multi_links = kernel_has_uprobe_multi();
	if (!result)
		result = open_copy(loading, &loading->base);
	if (result)
		return result;
	bpf_program__set_autoload(loading->base->progs.on_site, true);
	bpf_program__set_autoload(loading->base->progs.read_kernel, true);
	bpf_program__set_autoload(loading->base->progs.on_thread_exit, true);
	return jvmlag_bpf__load(loading->base);
}

static struct bpf_program *choose_handler(const struct program_loading *loading,
					  const struct jvmlag_bpf *object, enum handler handler)
{
	if (handler == SECOND_HANDLER)
		return object->progs.on_handed_site;
	if (!loading->reads_cards)
		return object->progs.on_plain_site;
	return loading->site_kinds & ~KINDS_USUAL ? object->progs.on_any_site
						  : object->progs.on_usual_site;
}

/* The map `handlers` holds the program afterwards, so its copy of the object can go. */
static int load_handler(const struct program_loading *loading, enum handler handler,
			uint64_t site_kinds)
{
	struct jvmlag_bpf *object;
	int result = open_sharing(loading, &object);
	struct bpf_program *program = result ? NULL : choose_handler(loading, object, handler);

	if (!result) {
		object->rodata->wanted_kinds = site_kinds;
		bpf_program__set_autoload(program, true);
		result = jvmlag_bpf__load(object);
	}
	if (!result)
		result = bpf_map_update_elem(bpf_map__fd(object->maps.handlers),
					     &(uint32_t){ handler },
					     &(int){ bpf_program__fd(program) }, BPF_ANY);
	jvmlag_bpf__destroy(object);
	return result;
}

static void *load_ahead(void *context)
{
	struct program_loading *loading = context;
	int result = loading->base_result = load_base(loading);

	sem_post(&loading->has_base);
	loading->ahead.result =
		result ? result : load_handler(loading, SECOND_HANDLER, KINDS_HANDED_ON);
	return NULL;
}

static void *load_after_plan(void *context)
{
	struct program_loading *loading = context;

	loading->after_plan.result = load_handler(loading, FIRST_HANDLER, loading->site_kinds);
	return NULL;
}

struct program_loading *programs_begin(struct program_options options)
{
	struct program_loading *loading = calloc(1, sizeof(*loading));

	if (!loading)
		return NULL;
	loading->options = options;
	sem_init(&loading->has_base, false, 0);
	start_errand(&loading->ahead, load_ahead, loading);
	return loading;
}

int programs_prepare(struct program_loading *loading, uint64_t site_kinds, bool reads_cards,
		     struct kernel_layout *layout, struct programs *programs)
{
	TEMP_FAILURE_RETRY(sem_wait(&loading->has_base));
	*programs = (struct programs){ loading->base, loading->options.uses_multi_links };
	*layout = loading->layout;
	loading->site_kinds = site_kinds;
	loading->reads_cards = reads_cards;
	if (!loading->base_result)
		start_errand(&loading->after_plan, load_after_plan, loading);
	return loading->base_result;
}

int programs_finish(struct program_loading *loading, struct programs *programs)
{
	int ahead = await_errand(&loading->ahead), after_plan = await_errand(&loading->after_plan);

	programs->object = loading->base;
	free(loading);
	return ahead ? ahead : after_plan;
}
