/* The current findings in full, the keys, and each figure in plain words. */
#include "view/screen/pages.h"

#define TERM_WIDTH 14
#define MAX_TEXT_WIDTH 110

struct entry {
	const char *term, *meaning;
};

/* clang-format off */
static const struct entry live_keys[] = {
	{ "space", "Freeze the screen, or let it go on. Measuring goes on meanwhile." },
	{ "r", "Start or stop a recording, in the current folder." },
};

static const struct entry replay_keys[] = {
	{ "space", "Play or pause." },
	{ "right, left", "Step one sample on, or back." },
	{ "w", "Jump to the worst pause." },
	{ "g, G", "Jump to the start, or the end." },
};

static const struct entry entries[] = {
	{ "1 to 7, tab", "Change the page. Up and down scroll; s sorts the pauses, and enter shows the selected one's stacks." },
	{ "+, -", "Make the interval between samples longer or shorter." },
	{ "", " " },
	{ "Lost", "The share of the last 15 to 30 seconds in which the application was paused, stalled or held back, by what one would have to change." },
	{ "Pause", "The JVM stops every application thread, at a \"safepoint\", to collect garbage or for other work. Requests wait for as long." },
	{ "To stop", "The part of a pause spent waiting for the last thread to stop. \"Held up by\" names that thread." },
	{ "Asked for by", "The thread that requested the pause, as by System.gc() or a thread dump. An ordinary collection has none." },
	{ "Without a CPU", "The part of a pause in which the JVM was ready to work but the machine, or its CPU quota (\"throttled\"), gave it no CPU." },
	{ "Running", "The share of the last window, 1 s unless set, that was not paused. Its history shows the lowest value in each sample." },
	{ "Budget", "How much more pause would bring that share down to the target. Negative when it is already below." },
	{ "Slice left", "How much longer a pause could have been within that budget and the limit for one pause." },
	{ "GC share", "The share of time spent in the last three garbage collection pauses. \"High\" suggests too small a heap." },
	{ "Heap", "Memory still in use after the latest collection." },
	{ "MMU", "The worst case so far: in any stretch of that length, the application ran for at least this share of it." },
	{ "JIT", "Java code starts slow, and hot methods queue to be compiled: quickly by C1, then well by C2. A long queue or wait means that it is still warming up." },
	{ "Busy", "The share of time for which the compiler threads were at work." },
	{ "Code cache", "Where compiled code is kept. When it is full, compiling stops." },
	{ "Deoptimized", "Compiled code met a case that it had left out, and went back to being slow. A few are normal." },
	{ "Cards", "The old heap is split into cards of 512 bytes, and writing a reference makes one dirty. Each young collection scans the dirty ones. They are read in chunks; a run is a stretch of dirty, or of clean, cards." },
	{ "Stalls", "A thread waited outside any pause: for a concurrent collector to free memory, or for another thread to leave a JNI critical region." },
	{ "Handshakes", "The JVM stops threads one at a time, and whoever asked for that waits until all have answered." },
	{ "Before", "The JVM's own totals from its start until jvmlag attached." },
	{ "Work", "What collections did in the last half minute: classes unloaded, objects queued for their finalizers, marking redone." },
	{ "-", "Not measured, or not known yet, as the heap is before the first collection. Below is why, for each subject that is not wholly measured." },
};
/* clang-format on */

static void add_entry(struct scroller *scroller, const char *term, const char *meaning)
{
	for (; *meaning; term = "") {
		size_t length = phrase_line_length(
			meaning, MIN(scroller->area.width, MAX_TEXT_WIDTH) - TERM_WIDTH - 1);
		struct area line = scroller_next(scroller);

		draw_text(line, 0, STYLE_STRONG, "%s", term);
		draw_text(line, TERM_WIDTH, STYLE_PLAIN, "%.*s", (int)length, meaning);
		meaning += length + (meaning[length] == ' ');
	}
}

static void add_entries(struct scroller *scroller, const struct entry *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_entry(scroller, list[i].term, list[i].meaning);
}

static void add_reasons(struct scroller *scroller, const struct reasons *not_measured)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		struct phrase line = { "" };

		if (!not_measured->reasons[subject])
			continue;
		phrase_append(&line, "%s: %s.", subject_info(subject)->title,
			      not_measured->reasons[subject]);
		add_entry(scroller, "", line.text);
	}
}

static int add_all(struct scroller scroller, const struct screen *screen,
		   const struct snapshot *snapshot)
{
	const struct findings *findings = &snapshot->findings;
	const struct finding *order[MAX_FINDINGS];

	for (size_t i = 0, count = findings_fold(findings, order); i < count; i++) {
		add_entry(&scroller,
			  order[i]->explained_by ? "  so" : severity_name(order[i]->severity),
			  order[i]->summary.text);
		add_entry(&scroller, "  to try", order[i]->advice.text);
	}
	if (!findings->count)
		add_entry(&scroller, "Verdict", findings->verdict.sentence.text);
	add_entry(&scroller, "", " ");
	if (screen->is_replay)
		add_entries(&scroller, replay_keys, COUNT_OF(replay_keys));
	else
		add_entries(&scroller, live_keys, COUNT_OF(live_keys));
	add_entries(&scroller, entries, COUNT_OF(entries));
	add_reasons(&scroller, &snapshot->whole.figures.not_measured);
	return scroller.lines;
}

void draw_help(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	int lines = add_all(COUNTING_SCROLLER(area), screen, snapshot);
	struct area text = area_take_rows(&area, area.height - 1);
	int first = scroll_within(screen, lines, text.height);

	add_all((struct scroller){ text, first, 0 }, screen, snapshot);
	draw_text(area, TERM_WIDTH, STYLE_FAINT, "%s? goes back",
		  first + text.height < lines ? "down for more, " : "");
}
