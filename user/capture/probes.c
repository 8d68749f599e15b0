#include "capture/probes.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/registers.h"
#include "base/descriptors.h"
#include "base/path.h"
#include "capture/kernel.h"
#include "capture/programs.h"
#include "kernel/saved_call.h"
#include "processor.h"

/* A ring holds about 3,500 events for each megabyte. */
#define RING_BYTES (1 << 20)
#define FLEET_RING_BYTES (256 << 10)
#define FEW_JVMS 8

/* A slot keeps its mapping and its ring from one JVM to the next. */
struct consumer {
	bool taken;
	char *pages; /* those that hold the slot; NULL until a JVM needs it */
	int ring_fd; /* not used if the map only_ring is the ring */
	struct ring_reader ring;
};

struct probes {
	struct program_loading *loading; /* between probes_begin() and probes_finish() */
	struct programs programs;
	struct bpf_link *thread_exits;
	struct kernel_memory kernel;
	bool with_cards;
	uint32_t ring_bytes;
	size_t slot_count;
	pthread_mutex_t lock; /* guards `taken` */
	struct consumer consumers[];
};

struct link {
	int sites_fd;
	int multi_fd;
	size_t count;
	struct {
		struct site_key key;
		struct bpf_link *perf;
	} sites[];
};

static int connect_maps(struct probes *probes)
{
	struct jvmlag_bpf *object = probes->programs.object;

	probes->kernel.program_fd = bpf_program__fd(object->progs.read_kernel);
	probes->kernel.request = &object->bss->request;
	saved_call_locate(&probes->kernel);
	probes->thread_exits = bpf_program__attach(object->progs.on_thread_exit);
	return probes->thread_exits ? 0 : -errno;
}

static int explain_refusal(int result, struct error *error)
{
	if (result == -EMFILE)
		return descriptors_explain_limit(error);
	if (result == -ENOEXEC)
		return error_set(error, result,
				 "this build has a BPF program that could crash the kernel; make "
				 "each one call keep_thread_stack()");
	if (kernel_explain_refusal(result, error))
		return -EPERM;
	return error_set(
		error, result, "the kernel refused the BPF programs: %s; %s", strerror(-result),
		result == -EPERM
			? "run as the host's root, and in a container allow the bpf system call"
			: "it takes Linux " OLDEST_LINUX
			  " or later with the BPF JIT on, and JVMLAG_DEBUG=1 "
			  "shows the reason");
}

int probes_begin(struct probes_options options, struct probes **out, struct error *error)
{
	struct probes *probes;
	int result;

	if (!getenv("JVMLAG_DEBUG"))
		libbpf_set_print(NULL);
	result = descriptors_check_room(DESCRIPTORS_TO_LOAD, error);
	if (!result)
		result = kernel_check_privilege(error);
	if (!result)
		result = kernel_check_btf(error);
	if (result)
		return result;
	probes = calloc(1, sizeof(*probes) + options.max_jvms * sizeof(struct consumer));
	if (!probes)
		return error_no_memory(error);
	pthread_mutex_init(&probes->lock, NULL);
	pthread_mutex_init(&probes->kernel.lock, NULL);
	probes->slot_count = options.max_jvms;
	probes->ring_bytes = options.max_jvms <= FEW_JVMS ? RING_BYTES : FLEET_RING_BYTES;
	probes->loading = programs_begin((struct program_options){
		(uint32_t)probes->slot_count, probes->ring_bytes, !options.perf_only });
	if (!probes->loading) {
		probes_free(probes);
		return error_no_memory(error);
	}
	*out = probes;
	return 0;
}

int probes_prepare(struct probes *probes, uint64_t site_kinds, struct error *error)
{
	int result;

	probes->with_cards = site_kinds & ~KINDS_PLAIN && kernel_has_loops();
	result = programs_prepare(probes->loading, site_kinds, probes->with_cards,
				  &probes->kernel.layout, &probes->programs);
	if (!result)
		result = connect_maps(probes);
	if (result)
		return explain_refusal(result, error);
	/* Perf uprobes take a descriptor each, and might leave none for the rest of the loading. */
	return probes_use_perf(probes) ? probes_finish(probes, error) : 0;
}

int probes_finish(struct probes *probes, struct error *error)
{
	int result = probes->loading ? programs_finish(probes->loading, &probes->programs) : 0;

	probes->loading = NULL;
	return result ? explain_refusal(result, error) : 0;
}

int probes_load(size_t max_jvms, struct probes **out, struct error *error)
{
	struct probes *probes = NULL;
	int result = probes_begin((struct probes_options){ max_jvms }, &probes, error);

	if (!result)
		result = probes_prepare(probes, KINDS_ALL, error);
	if (!result)
		result = probes_finish(probes, error);
	if (result)
		probes_free(probes);
	else
		*out = probes;
	return result;
}

bool probes_are_prepared(const struct probes *probes)
{
	return probes && probes->thread_exits;
}

/* How far into its first page a slot begins. */
static size_t slot_margin(size_t index)
{
	return index * sizeof(struct slot) % (size_t)getpagesize();
}

void probes_free(struct probes *probes)
{
	if (!probes)
		return;
	if (probes->loading)
		programs_finish(probes->loading, &probes->programs);
	bpf_link__destroy(probes->thread_exits);
	for (size_t index = 0; index < probes->slot_count; index++) {
		struct consumer *consumer = &probes->consumers[index];

		ring_reader_close(&consumer->ring);
		if (consumer->ring_fd > 0)
			close(consumer->ring_fd);
		if (consumer->pages)
			munmap(consumer->pages, slot_margin(index) + sizeof(struct slot));
	}
	jvmlag_bpf__destroy(probes->programs.object);
	free(probes);
}

bool probes_use_perf(const struct probes *probes)
{
	return !probes->programs.uses_multi_links;
}

bool probes_read_cards(const struct probes *probes)
{
	return probes->with_cards;
}

/*
 * The kernel makes all of such a mapping resident at once, so a slot is mapped only at its first
 * use. NULL, with errno set, on failure.
 */
static struct slot *mapped_slot(struct probes *probes, uint32_t index)
{
	size_t margin = slot_margin(index);
	char *pages = probes->consumers[index].pages;

	if (!pages)
		pages = mmap(NULL, margin + sizeof(struct slot), PROT_READ | PROT_WRITE, MAP_SHARED,
			     bpf_map__fd(probes->programs.object->maps.slots),
			     (off_t)(index * sizeof(struct slot) - margin));
	if (pages == MAP_FAILED)
		return NULL;
	probes->consumers[index].pages = pages;
	return (struct slot *)(pages + margin);
}

static int open_ring(struct probes *probes, uint32_t index)
{
	struct consumer *consumer = &probes->consumers[index];
	int fd = bpf_map__fd(probes->programs.object->maps.only_ring);

	if (probes->slot_count > 1) {
		if (consumer->ring_fd <= 0)
			consumer->ring_fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "ring", 0, 0,
							   probes->ring_bytes, NULL);
		fd = consumer->ring_fd;
		if (fd < 0 || bpf_map_update_elem(bpf_map__fd(probes->programs.object->maps.rings),
						  &index, &fd, BPF_ANY))
			return -errno;
	}
	return ring_reader_open(&consumer->ring, fd, probes->ring_bytes);
}

static uint32_t take_consumer(struct probes *probes)
{
	uint32_t index = 0;

	pthread_mutex_lock(&probes->lock);
	while (index < probes->slot_count && probes->consumers[index].taken)
		index++;
	if (index < probes->slot_count)
		probes->consumers[index].taken = true;
	pthread_mutex_unlock(&probes->lock);
	return index;
}

static void return_consumer(struct probes *probes, uint32_t index)
{
	pthread_mutex_lock(&probes->lock);
	probes->consumers[index].taken = false;
	pthread_mutex_unlock(&probes->lock);
}

int probes_claim(struct probes *probes, const struct plan *plan, struct slot **out)
{
	uint32_t index = take_consumer(probes);
	struct consumer *consumer = &probes->consumers[index];
	struct slot *slot;
	int result;

	if (index == probes->slot_count)
		return -ENOSPC;
	slot = mapped_slot(probes, index);
	result = slot ? 0 : -errno;
	if (slot && !consumer->ring.ring_bytes)
		result = open_ring(probes, index);
	if (!slot || result) {
		return_consumer(probes, index);
		return result;
	}
	/* Records that the slot's previous JVM left in the ring must not count for the new JVM. */
	ring_reader_drain(&consumer->ring, NULL, NULL);
	memset(slot, 0, sizeof(*slot));
	slot->index = index;
	slot->layout = plan->layout;
	for (size_t i = 0; i < plan->site_count; i++) {
		slot->sites[i] = plan->sites[i].site;
		slot->sites[i].slot = index;
	}
	*out = slot;
	return 0;
}

/* A JVM that is killed never ends its running compiles. Their entries would fill the map. */
static void forget_compiles(const struct probes *probes, uint32_t tgid)
{
	int fd = bpf_map__fd(probes->programs.object->maps.running_compiles);
	uint64_t thread = 0, next = 0;
	/* The walk starts over when another JVM's probe deletes the key that it stands at. */
	size_t steps = 8 * probes->slot_count * MAX_RUNNING_COMPILES;

	for (bool more = bpf_map_get_next_key(fd, NULL, &thread) == 0; more && steps--;
	     thread = next) {
		more = bpf_map_get_next_key(fd, &thread, &next) == 0;
		if (thread >> 32 == tgid)
			bpf_map_delete_elem(fd, &thread);
	}
}

void probes_release(struct probes *probes, struct slot *slot)
{
	struct site_key key = { PROCESS_ADDRESS, slot->threads.kernel_tgid };

	bpf_map_delete_elem(bpf_map__fd(probes->programs.object->maps.sites), &key);
	forget_compiles(probes, slot->threads.kernel_tgid);
	return_consumer(probes, slot->index);
}

struct kernel_memory *probes_kernel(struct probes *probes)
{
	return &probes->kernel;
}

int probes_adopt(struct probes *probes, struct slot *slot, const struct kernel_process *process)
{
	struct site_key key = { PROCESS_ADDRESS, process->tgid };
	uint32_t first_site = slot->index * MAX_SITES;

	slot->threads.kernel_tgid = process->tgid;
	slot->threads.pid_level = process->our_level;
	return bpf_map_update_elem(bpf_map__fd(probes->programs.object->maps.sites), &key,
				   &first_site, BPF_ANY);
}

int probes_ring_fd(const struct probes *probes, const struct slot *slot)
{
	return probes->slot_count > 1 ? probes->consumers[slot->index].ring_fd
				      : bpf_map__fd(probes->programs.object->maps.only_ring);
}

void probes_drain(struct probes *probes, const struct slot *slot, record_handler *handler,
		  void *context)
{
	ring_reader_drain(&probes->consumers[slot->index].ring, handler, context);
}

static int link_sites(const struct probes *probes, struct link *link, const struct process *process,
		      const struct library *library, const uint64_t *offsets)
{
	struct path path = path_printf("/proc/self/fd/%d", library_fd(library));
	const struct bpf_program *on_site = probes->programs.object->progs.on_site;
	pid_t thread = process_live_thread(process);

	/*
	 * The kernel attaches by pid, and not by pidfd. If the JVM has exited while we read it, its
	 * pid may by now belong to another process that maps the same library.
	 */
	if (!process_has_live_thread(process))
		return -ESRCH;
	if (probes->programs.uses_multi_links) {
		link->multi_fd = kernel_link_uprobes(bpf_program__fd(on_site), path.text, offsets,
						     link->count, thread);
		return MIN(link->multi_fd, 0);
	}
	for (size_t i = 0; i < link->count; i++) {
		link->sites[i].perf =
			bpf_program__attach_uprobe(on_site, false, thread, path.text, offsets[i]);
		if (!link->sites[i].perf)
			return -errno;
	}
	return 0;
}

static int define_sites(struct link *link, const struct slot *slot, const struct library *library,
			const uint32_t *sites, uint64_t *offsets)
{
	for (size_t i = 0; i < link->count; i++) {
		const struct site *site = &slot->sites[sites[i]];
		uint32_t number = site->slot * MAX_SITES + sites[i];

		link->sites[i].key = (struct site_key){ site->address, slot->threads.kernel_tgid };
		if (!library_code_offset(library, site->address, &offsets[i]))
			return -EFAULT;
		if (bpf_map_update_elem(link->sites_fd, &link->sites[i].key, &number, BPF_ANY))
			return -errno;
	}
	return 0;
}

/* False if the process runs a copy of the code, for instance on huge pages. */
static bool holds_breakpoint(const struct process *process, uint64_t address)
{
	char code[sizeof(INSTRUCTION_BREAKPOINT) - 1];

	return process_read(process, address, code, sizeof(code)) &&
	       memcmp(code, INSTRUCTION_BREAKPOINT, sizeof(code)) == 0;
}

static struct link *forget_sites(struct link *link)
{
	for (size_t i = 0; i < link->count; i++)
		bpf_map_delete_elem(link->sites_fd, &link->sites[i].key);
	return link;
}

static void *close_link(void *context)
{
	struct link *link = context;

	if (link->multi_fd >= 0)
		close(link->multi_fd);
	for (size_t i = 0; i < link->count; i++)
		bpf_link__destroy(link->sites[i].perf);
	free(link);
	return NULL;
}

int probes_attach(struct probes *probes, struct slot *slot, const struct process *process,
		  const struct library *library, const uint32_t *sites, size_t count,
		  struct link **out)
{
	struct link *link = calloc(1, sizeof(*link) + count * sizeof(link->sites[0]));
	uint64_t offsets[MAX_SITES];
	int result;

	if (!link)
		return -ENOMEM;
	link->sites_fd = bpf_map__fd(probes->programs.object->maps.sites);
	link->multi_fd = -1;
	link->count = count;
	result = define_sites(link, slot, library, sites, offsets);
	if (!result)
		result = link_sites(probes, link, process, library, offsets);
	for (size_t i = 0; !result && i < count; i++)
		result = holds_breakpoint(process, link->sites[i].key.address) ? 0 : -ENXIO;
	/*
	 * A failed link is closed before we return. The caller tries some of these sites again, and
	 * two links would count each hit twice.
	 */
	if (result)
		close_link(forget_sites(link));
	else
		*out = link;
	return result;
}

void probes_detach(struct link *link)
{
	pthread_t closer;

	forget_sites(link);
	/*
	 * Closing a link takes the kernel a tenth of a second. With a thread for each link, ticks
	 * go on meanwhile, and several links close at the same time.
	 */
	if (pthread_create(&closer, NULL, close_link, link) == 0)
		pthread_detach(closer);
	else
		close_link(link);
}
