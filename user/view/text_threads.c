#include "view/text_threads.h"

#include "view/event_lines.h"
#include "view/thread_groups.h"
#include "view/wording.h"

bool text_print_threads(FILE *out, const struct target_info *target, const struct thread_dump *dump)
{
	struct thread_groups groups;
	bool is_made = thread_groups_make(dump, &groups);

	if (is_made)
		fprintf(out, "%s\n%s; CPU over %s\n", wording_target(target).text,
			thread_groups_total(&groups).text, units_duration(dump->interval_ns).text);
	for (size_t i = 0; i < groups.count; i++) {
		const struct thread_group *group = &groups.list[i];

		fprintf(out, "\n%s\n    %s\n", thread_group_heading(group).text,
			thread_group_members(&groups, group).text);
		lines_print_stack(out, group->threads[0]->thread.stack);
	}
	thread_groups_free(&groups);
	return is_made;
}
