#include "jvm/jvm.h"

#include <errno.h>

#include "base/clock.h"
#include "jvm/hotspot/hotspot.h"
#include "jvm/identity.h"
#include "jvm/openj9/openj9.h"

#define START_PATIENCE_NS (10 * NS_PER_S)
#define LAUNCHER_PATIENCE_NS NS_PER_S
#define START_POLL_NS (5 * NS_PER_MS)

/* OpenJ9 first, since it has a libjvm.so too. */
static const struct jvm_operations *const kinds[] = { &openj9_operations, &hotspot_operations };

int jvm_open(pid_t id, struct jvm **out, struct error *error)
{
	struct process *process = NULL;
	int result = process_open(id, &process, error);

	if (result)
		return result;
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		result = kinds[i]->open(process, out, error);
		if (result != -ENOENT)
			break;
	}
	/* OpenJ9 looks like an unknown JVM until it has loaded more than its libjvm.so. */
	if (result == -ENOTSUP && process_age_ns(process) < LAUNCHER_PATIENCE_NS)
		result = -EAGAIN;
	if (result == -ENOENT)
		error_describe(error,
			       "process %d is not a JVM: it maps no libjvm.so; 'jvmlag list' shows "
			       "the running JVMs",
			       process_pid(process));
	if (result)
		process_close(process);
	return result;
}

static bool is_young(pid_t id, int64_t age_ns)
{
	struct process *process = NULL;
	struct error ignored;
	bool young = process_open(id, &process, &ignored) == 0 && process_age_ns(process) < age_ns;

	process_close(process);
	return young;
}

int jvm_open_started(pid_t id, struct jvm **out, struct error *error)
{
	int64_t deadline_ns = clock_now_ns(CLOCK_MONOTONIC) + START_PATIENCE_NS;
	struct jvm *jvm = NULL;

	for (;; clock_sleep(START_POLL_NS)) {
		int result = jvm ? 0 : jvm_open(id, &jvm, error);

		if (!result && jvm->operations->started(jvm)) {
			*out = jvm;
			return 0;
		}
		if (!result && process_exited(jvm->process))
			result = error_set(error, -ESRCH,
					   "process %d exited as it started; see its own output",
					   id);
		else if (!result)
			result = error_set(error, -EAGAIN,
					   "the JVM in process %d has not finished starting; try "
					   "again once it has",
					   id);
		/* In `java Main & jvmlag $!`, the launcher may not have loaded the JVM yet. */
		if ((result != -EAGAIN &&
		     !(result == -ENOENT && is_young(id, LAUNCHER_PATIENCE_NS))) ||
		    clock_now_ns(CLOCK_MONOTONIC) > deadline_ns) {
			jvm_close(jvm);
			return result;
		}
	}
}

void jvm_close(struct jvm *jvm)
{
	struct process *process = jvm ? jvm->process : NULL;

	if (jvm)
		jvm->operations->close(jvm);
	process_close(process);
}

void jvm_describe(struct jvm *jvm, struct target_info *target)
{
	target_info_init(target, process_pid(jvm->process));
	jvm->operations->describe(jvm, target);
	identity_describe(jvm->process, target);
}
