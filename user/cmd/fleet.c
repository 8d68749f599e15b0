#include "cmd/fleet.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/console.h"
#include "cmd/session.h"
#include "jvm/discover.h"
#include "view/metrics.h"
#include "view/phrases.h"

#define DEFAULT_MAX_JVMS 128
/* Any process may yet become a JVM, but looking costs, and most that do so do it early. */
#define MAX_SCANS_BETWEEN_LOOKS 300
#define REFUSED (-1)

struct member {
	struct exported_jvm exported; /* first, so that the list of these is that of members */
	const struct fleet *fleet;
	struct target_info target;
	struct jvm *jvm;
	struct capture *capture;
	struct monitor *monitor;
};

struct seen_process {
	pid_t pid;
	int64_t first_scan, next_scan; /* or REFUSED */
};

/* By rising pid. */
struct seen_list {
	struct seen_process *entries;
	size_t count, capacity;
};

struct fleet {
	const struct options *options;
	struct probes *probes;
	struct exported_jvm *members;
	size_t size, refused;
	struct metric metrics[MAX_METRICS];
	size_t metric_count;

	int64_t scans;
	struct seen_list seen, seen_before;
	size_t passed; /* entries of seen_before, in this scan */
	bool announce;
};

int fleet_new(const struct options *options, struct fleet **out, struct error *error)
{
	struct fleet *fleet = calloc(1, sizeof(*fleet));

	if (!fleet)
		return error_no_memory(error);
	fleet->options = options;
	fleet->metric_count = metrics_list(fleet->metrics);
	*out = fleet;
	return 0;
}

int fleet_load_probes(struct fleet *fleet, struct error *error)
{
	const struct options *options = fleet->options;
	size_t max_jvms = options->max_jvms ? (size_t)options->max_jvms
			  : options->all    ? DEFAULT_MAX_JVMS
					    : options->source_count;

	return probes_load((struct probes_options){ max_jvms, KINDS_ALL }, &fleet->probes, error);
}

static void free_member(struct member *member)
{
	capture_free(member->capture);
	monitor_free(member->monitor);
	jvm_close(member->jvm);
	free(member);
}

static void remove_member(struct fleet *fleet, struct exported_jvm **link)
{
	struct member *member = (struct member *)*link;

	*link = member->exported.next;
	fleet->size--;
	free_member(member);
}

void fleet_free(struct fleet *fleet)
{
	if (!fleet)
		return;
	probes_prepare_exit(fleet->probes);
	while (fleet->members)
		remove_member(fleet, &fleet->members);
	probes_free(fleet->probes);
	free(fleet->seen.entries);
	free(fleet->seen_before.entries);
	free(fleet);
}

static void on_observation(void *context, const struct observation *observation)
{
	totals_observe(&((struct member *)context)->exported.totals, observation);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct member *member = context;

	totals_add_sample(&member->exported.totals, member->fleet->metrics,
			  member->fleet->metric_count, sample);
}

static void on_event(void *context, const struct event *event)
{
	monitor_add(context, event);
}

static bool has_member(const struct fleet *fleet, pid_t pid)
{
	const struct exported_jvm *member = fleet->members;

	while (member && member->target->pid != pid)
		member = member->next;
	return member;
}

static void enlist(struct fleet *fleet, struct member *member)
{
	member->fleet = fleet;
	metrics_init_jvm(&member->exported, &member->target);
	member->exported.next = fleet->members;
	fleet->members = &member->exported;
	fleet->size++;
}

int fleet_add_guest(struct fleet *fleet, const struct target_info *target,
		    struct observer *observer, struct error *error)
{
	struct member *member = calloc(1, sizeof(*member));

	if (!member)
		return error_no_memory(error);
	member->target = *target;
	enlist(fleet, member);
	*observer = (struct observer){ on_observation, on_sample, member };
	return 0;
}

/* Takes the JVM. */
static int attach(struct fleet *fleet, struct jvm *jvm, struct error *error)
{
	struct member *member = calloc(1, sizeof(*member));
	struct settings settings;
	int result;

	if (!member) {
		jvm_close(jvm);
		return error_no_memory(error);
	}
	member->jvm = jvm;
	jvm_describe(jvm, &member->target);
	member->capture = capture_new(jvm, &fleet->options->plan, &member->target);
	result = member->capture ? capture_attach(member->capture, fleet->probes, error)
				 : error_no_memory(error);
	settings = session_settings(fleet->options, &member->target);
	member->monitor =
		result ? NULL
		       : monitor_new(&member->target, &settings,
				     (struct observer){ on_observation, on_sample, member });
	if (!member->monitor) {
		free_member(member);
		return result ? result : error_no_memory(error);
	}
	enlist(fleet, member);
	capture_start(member->capture);
	capture_deliver(member->capture, (struct event_sink){ on_event, member->monitor });
	if (fleet->announce)
		console_say("attached to %s", phrase_target(&member->target).text);
	return 0;
}

int fleet_add(struct fleet *fleet, pid_t pid, struct error *error)
{
	struct jvm *jvm = NULL;
	int result = jvm_open_started(pid, &jvm, error);

	if (result)
		return result;
	if (!has_member(fleet, process_pid(jvm->process)))
		return attach(fleet, jvm, error);
	jvm_close(jvm);
	return 0;
}

/* Returns false if it is a JVM that cannot be watched. */
static bool look_at(struct fleet *fleet, pid_t pid)
{
	struct jvm *jvm = NULL;
	struct error error;
	int result;

	if (has_member(fleet, pid) || !discover_is_jvm(pid))
		return true;
	result = jvm_open(pid, &jvm, &error);
	if (!result && jvm->operations->started(jvm))
		result = attach(fleet, jvm, &error);
	else
		jvm_close(jvm);
	if (!result || result == -EAGAIN || result == -ENOENT || result == -ESRCH)
		return true;
	console_say("%s", error.message);
	return false;
}

static void remember(struct seen_list *list, struct seen_process process)
{
	if (list->count == list->capacity) {
		struct seen_process *grown =
			reallocarray(list->entries, 2 * list->capacity + 256, sizeof(*grown));

		if (!grown)
			return;
		*list = (struct seen_list){ grown, list->count, 2 * list->capacity + 256 };
	}
	list->entries[list->count++] = process;
}

static void visit(void *context, pid_t pid)
{
	struct fleet *fleet = context;
	const struct seen_list *before = &fleet->seen_before;
	struct seen_process process = { pid, fleet->scans, fleet->scans };

	while (fleet->passed < before->count && before->entries[fleet->passed].pid < pid)
		fleet->passed++;
	if (fleet->passed < before->count && before->entries[fleet->passed].pid == pid)
		process = before->entries[fleet->passed];
	if (process.next_scan == fleet->scans && !console_interrupted())
		process.next_scan =
			look_at(fleet, pid)
				? fleet->scans +
					  value_clamp((fleet->scans - process.first_scan) / 4, 1,
						      MAX_SCANS_BETWEEN_LOOKS)
				: REFUSED;
	fleet->refused += process.next_scan == REFUSED;
	remember(&fleet->seen, process);
}

void fleet_discover(struct fleet *fleet, bool announce)
{
	struct seen_list spare = fleet->seen_before;

	fleet->seen_before = fleet->seen;
	fleet->seen = (struct seen_list){ spare.entries, 0, spare.capacity };
	fleet->passed = fleet->refused = 0;
	fleet->announce = announce;
	discover_processes(visit, fleet);
	fleet->scans++;
}

void fleet_tick(struct fleet *fleet)
{
	for (struct exported_jvm *member = fleet->members; member; member = member->next)
		capture_tick(((struct member *)member)->capture);
}

void fleet_drop_exited(struct fleet *fleet)
{
	for (struct exported_jvm **link = &fleet->members; *link;) {
		if (process_exited(((struct member *)*link)->jvm->process)) {
			console_say("%" PRId64 " %s has exited", (*link)->target->pid,
				    (*link)->target->name);
			remove_member(fleet, link);
		} else {
			link = &(*link)->next;
		}
	}
}

size_t fleet_size(const struct fleet *fleet)
{
	return fleet->size;
}

void fleet_print_metrics(const struct fleet *fleet, FILE *out)
{
	metrics_print(out, fleet->metrics, fleet->metric_count, fleet->members, fleet->refused);
}
