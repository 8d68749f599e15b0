/* What each Java thread is doing. The controller reads that only while this page is open. */
#include "view/screen/pages.h"
#include "view/thread_groups.h"

static int draw_groups(struct scroller scroller, const struct thread_groups *groups)
{
	for (const struct thread_group *group = groups->list; group < groups->list + groups->count;
	     group++) {
		draw_text(scroller_next(&scroller), 0,
			  measured(group->threads[0]->blocked_by.tid) ? STYLE_WARNING
								      : STYLE_STRONG,
			  "%s", thread_group_heading(group).text);
		draw_text(scroller_next(&scroller), 2, STYLE_FAINT, "%s",
			  thread_group_members(groups, group).text);
		draw_stack(&scroller, group->threads[0]->thread.stack);
	}
	return scroller.lines;
}

void draw_threads_page(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	struct thread_groups groups;

	(void)snapshot;
	if (!screen->threads) {
		draw_paragraph(&area, STYLE_PLAIN, screen->threads_error.message);
		return;
	}
	if (thread_groups_make(screen->threads, &groups)) {
		int lines = draw_groups(COUNTING_SCROLLER(area), &groups), first;

		draw_text(area_take_rows(&area, 1), 0, STYLE_FAINT, "%s. Up and down scroll.",
			  thread_groups_total(&groups).text);
		first = scroll_within(screen, lines, area.height);
		draw_groups((struct scroller){ area, first, 0 }, &groups);
	}
	thread_groups_free(&groups);
}
