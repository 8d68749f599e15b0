#include "jvm/discover.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "jvm/identity.h"
#include "jvm/jvm.h"

void discover_processes(void (*visit)(void *context, pid_t pid), void *context)
{
	DIR *processes = opendir("/proc");

	if (!processes)
		return;
	for (struct dirent *entry; (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			visit(context, pid);
	}
	closedir(processes);
}

/* A JVM that we cannot read, or do not know, is still listed with what /proc says. */
static int describe_from_outside(pid_t pid, struct target_info *target)
{
	struct process *process = NULL;
	struct mapping mapping;
	struct error error;
	int result = process_open(pid, &process, &error);

	if (!result)
		result = process_find_library(process, "libjvm.so", &mapping);
	if (!result) {
		target_info_init(target, pid);
		identity_describe(process, target);
	}
	process_close(process);
	return result;
}

bool discover_is_jvm(pid_t pid)
{
	struct target_info target;

	return describe_from_outside(pid, &target) == 0;
}

static void add_if_jvm(void *context, pid_t pid)
{
	struct jvm_list *list = context;
	struct target_info target, *grown;
	struct jvm *jvm = NULL;
	struct error error;
	int result = describe_from_outside(pid, &target);

	list->hidden += result == -EACCES;
	if (result)
		return;
	if (jvm_open(pid, &jvm, &error) == 0)
		jvm_describe(jvm, &target);
	jvm_close(jvm);
	grown = reallocarray(list->jvms, list->count + 1, sizeof(*grown));
	if (grown) {
		list->jvms = grown;
		list->jvms[list->count++] = target;
	}
}

void discover_all(struct jvm_list *list)
{
	*list = (struct jvm_list){ 0 };
	discover_processes(add_if_jvm, list);
}

void discover_free(struct jvm_list *list)
{
	free(list->jvms);
	*list = (struct jvm_list){ 0 };
}

/* kubectl gives a container's id after the name of its runtime, as in containerd://0123. */
static bool is_in_container(const struct target_info *jvm, const char *name)
{
	const char *scheme_end = strstr(name, "://"), *id = scheme_end ? scheme_end + 3 : name;

	return (strlen(id) >= SHORT_ID_DIGITS && text_starts(jvm->container_id, id)) ||
	       (jvm->pod_uid[0] && text_equal(jvm->pod_uid, name));
}

static bool is_whole_name(const struct target_info *jvm, const char *name)
{
	const char *dot = strrchr(jvm->name, '.');

	return text_equal(jvm->name, name) || (dot && text_equal(dot + 1, name)) ||
	       is_in_container(jvm, name);
}

static bool is_part_of_name(const struct target_info *jvm, const char *name)
{
	return strcasestr(jvm->name, name);
}

static size_t match(const struct jvm_list *list, const char *name,
		    bool (*matches)(const struct target_info *, const char *), pid_t *pid,
		    char *found, size_t size)
{
	size_t count = 0;

	for (const struct target_info *jvm = list->jvms; jvm < list->jvms + list->count; jvm++) {
		size_t used = strlen(found);

		if (!matches(jvm, name))
			continue;
		snprintf(found + used, size - used, "%s%" PRId64 " %s", count++ ? ", " : "",
			 jvm->pid, jvm->name);
		*pid = (pid_t)jvm->pid;
	}
	return count;
}

bool discover_bears_name(pid_t pid, const struct name_search *search)
{
	struct target_info target;

	return describe_from_outside(pid, &target) == 0 &&
	       (search->is_whole ? is_whole_name : is_part_of_name)(&target, search->name);
}

bool discover_is_pid(const char *source)
{
	/* A container's short id may happen to have no letter. */
	return !source[strspn(source, "0123456789")] && strlen(source) != SHORT_ID_DIGITS;
}

int discover_by_name(struct name_search *search, pid_t *pid, struct error *error)
{
	const char *name = search->name;
	struct jvm_list list;
	char found[300] = "";
	size_t count;
	bool blind;

	discover_all(&list);
	count = match(&list, name, is_whole_name, pid, found, sizeof(found));
	search->is_whole |= count;
	if (!search->is_whole)
		count = match(&list, name, is_part_of_name, pid, found, sizeof(found));
	blind = list.hidden;
	discover_free(&list);
	if (count > 1)
		return error_set(error, -EEXIST, "%zu JVMs match '%s' (%s); give the pid of one",
				 count, name, found);
	if (!count)
		return error_set(error, -ENOENT,
				 "'%s' is neither a file nor the name of a running JVM; '%sjvmlag "
				 "list' shows the JVMs",
				 name, blind ? "sudo " : "");
	return 0;
}
