#include "jvm/identity.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/value.h"

#define COMMAND_LINE_MAX (256 << 10)
/* Under cgroup v1 there are a dozen lines, each with a long path. */
#define CGROUPS_MAX (16 << 10)
#define POD_UID_LENGTH 36
#define CONTAINER_ID_DIGITS 64

static bool takes_value(const char *option)
{
	static const char *const options[] = {
		"-cp",
		"-classpath",
		"--class-path",
		"-p",
		"--module-path",
		"--upgrade-module-path",
		"--add-modules",
		"--add-opens",
		"--add-exports",
		"--add-reads",
		"--limit-modules",
		"--patch-module",
		"--enable-native-access",
		"--source",
	};

	for (size_t i = 0; i < COUNT_OF(options); i++) {
		if (text_equal(option, options[i]))
			return true;
	}
	return false;
}

static const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* The first argument of the java launcher that is not an option. */
static void name_from_arguments(const char *arguments, size_t length, struct target_info *target)
{
	const char *previous = arguments;

	if (!text_equal(last_component(arguments), "java"))
		return;
	for (const char *next = strchr(arguments, 0) + 1; next < arguments + length;
	     previous = next, next = strchr(next, 0) + 1) {
		if (*next == '-' || takes_value(previous))
			continue;
		if (text_equal(previous, "-jar") || (!target->name[0] && *next != '@'))
			TEXT_SET(target->name, last_component(next));
		return;
	}
}

static void find_name(const struct process *process, struct target_info *target)
{
	char *arguments = malloc(COMMAND_LINE_MAX), name[32];
	ssize_t length =
		arguments ? process_read_entry(process, "cmdline", arguments, COMMAND_LINE_MAX) : 0;

	if (length > 0)
		name_from_arguments(arguments, (size_t)length, target);
	free(arguments);
	length = target->name[0] ? 0 : process_read_entry(process, "comm", name, sizeof(name));
	if (length > 0)
		text_clean(target->name, sizeof(target->name), name, (size_t)length - 1);
}

/*
 * The kubelet names a pod's cgroup after the pod's UID. Under systemd, underscores stand for the
 * hyphens.
 */
static void find_pod(const char *groups, struct target_info *target)
{
	for (const char *next = groups; (next = strstr(next, "pod"));) {
		next += strlen("pod");
		if (strspn(next, "0123456789abcdef-_") != POD_UID_LENGTH)
			continue;
		for (size_t i = 0; i < POD_UID_LENGTH; i++)
			target->pod_uid[i] = (char)(next[i] == '_' ? '-' : next[i]);
	}
}

/* Docker, Podman, containerd and CRI-O all put the container's id into its cgroup's path. */
static void find_container(const struct process *process, struct target_info *target)
{
	char groups[CGROUPS_MAX];

	process_read_entry(process, "cgroup", groups, sizeof(groups));
	find_pod(groups, target);
	for (const char *next = groups; *next;) {
		size_t digits = strspn(next, "0123456789abcdef");

		if (digits == CONTAINER_ID_DIGITS) {
			text_clean(target->container, sizeof(target->container), next,
				   SHORT_ID_DIGITS);
			text_clean(target->container_id, sizeof(target->container_id), next,
				   digits);
		}
		next += MAX(digits, 1);
	}
}

static void find_inner_pid(const struct process *process, struct target_info *target)
{
	pid_t inner_pid = process_inner_tid(process, process_pid(process));

	if (inner_pid)
		target->inner_pid = inner_pid;
}

void identity_describe(const struct process *process, struct target_info *target)
{
	find_name(process, target);
	find_container(process, target);
	find_inner_pid(process, target);
}
