/* screen.h: the pages of the live screen, and the list from which to pick a JVM. */
#ifndef JVMLAG_SCREEN_H
#define JVMLAG_SCREEN_H

#include "event/thread_dump.h"
#include "view/screen/history.h"
#include "view/screen/terminal.h"

enum page {
	PAGE_OVERVIEW,
	PAGE_PAUSES,
	PAGE_JIT,
	PAGE_CARDS,
	PAGE_MEMORY,
	PAGE_PROCESS,
	PAGE_THREADS,
	PAGE_HELP,
};

/* Begins on the overview when zeroed. */
struct screen {
	enum page page, page_before_help;
	enum pause_order order;
	int selected; /* the row of a list, or the first line of the help */
	bool shows_stacks; /* of the selected pause, in place of the list */
	/* NULL unless the page of threads is open and they could be read. */
	const struct thread_dump *threads;
	struct error threads_error;
	bool is_replay;
	bool repaint;
	const char *state; /* "frozen", "JVM exited" and the like, or NULL */
	struct phrase notice; /* stands in for the list of keys until the next key */
};

/* Acts on the keys that only change the view. Returns whether this was one. */
bool screen_navigate(struct screen *screen, int key);
void screen_draw(struct screen *screen, struct snapshot *snapshot);
void screen_draw_picker(struct screen *screen, const struct target_info *jvms, size_t count,
			bool some_hidden);

#endif
