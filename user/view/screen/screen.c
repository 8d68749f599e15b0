#include "view/screen/pages.h"

#define ROWS_PER_PAGE_KEY 10
#define FAR_ROWS 1000000
#define WIDTH_FOR_ALL_KEYS 110

static const struct {
	const char *name;
	void (*draw)(struct area area, struct screen *screen, struct snapshot *snapshot);
} pages[] = {
	[PAGE_OVERVIEW] = { "overview", draw_overview },
	[PAGE_PAUSES] = { "pauses", draw_pauses_page },
	[PAGE_JIT] = { "JIT", draw_jit_page },
	[PAGE_CARDS] = { "cards", draw_cards_page },
	[PAGE_MEMORY] = { "memory", draw_memory_page },
	[PAGE_PROCESS] = { "process", draw_process_page },
	[PAGE_THREADS] = { "threads", draw_threads_page },
	[PAGE_HELP] = { "help", draw_help },
};

static void turn_to(struct screen *screen, enum page page)
{
	if (screen->page != PAGE_HELP)
		screen->page_before_help = screen->page;
	screen->page = page;
	screen->selected = 0;
	screen->shows_stacks = false;
}

static int rows_moved_by(int key)
{
	static const int moves[][2] = {
		{ KEY_GO_UP, -1 },
		{ 'k', -1 },
		{ KEY_GO_DOWN, 1 },
		{ 'j', 1 },
		{ KEY_PAGE_UP, -ROWS_PER_PAGE_KEY },
		{ KEY_PAGE_DOWN, ROWS_PER_PAGE_KEY },
		{ KEY_FIRST, -FAR_ROWS },
		{ KEY_LAST, FAR_ROWS },
	};

	for (size_t i = 0; i < COUNT_OF(moves); i++) {
		if (moves[i][0] == key)
			return moves[i][1];
	}
	return 0;
}

bool screen_navigate(struct screen *screen, int key)
{
	if (key >= '1' && key < '1' + PAGE_HELP) {
		turn_to(screen, (enum page)(key - '1'));
	} else if (key == '\t') {
		turn_to(screen, (screen->page + 1) % PAGE_HELP);
	} else if (screen->page == PAGE_HELP && (key == '?' || key == KEY_ESCAPE)) {
		turn_to(screen, screen->page_before_help);
	} else if (key == '?' || key == 'h') {
		turn_to(screen, PAGE_HELP);
	} else if (key == 's') {
		turn_to(screen, PAGE_PAUSES);
		screen->order = (screen->order + 1) % PAUSE_ORDERS;
	} else if (screen->page == PAGE_PAUSES &&
		   (key == '\n' || key == '\r' || key == KEY_ESCAPE)) {
		screen->shows_stacks = key != KEY_ESCAPE && !screen->shows_stacks;
	} else if (rows_moved_by(key)) {
		screen->selected =
			(int)value_clamp(screen->selected + rows_moved_by(key), 0, FAR_ROWS);
	} else {
		return false;
	}
	return true;
}

int scroll_within(struct screen *screen, int lines, int visible)
{
	screen->selected = MAX(MIN(screen->selected, lines - visible), 0);
	return screen->selected;
}

int scroll_to_selection(struct screen *screen, int count, int visible)
{
	return MAX(MIN(scroll_within(screen, count, 1) - visible / 2, count - visible), 0);
}

/* The name gives way when there is too little room. */
static void draw_title(struct area line, const struct screen *screen, const struct report *report)
{
	struct phrase right = { "" };
	struct area left = line;
	int column;

	phrase_append(&right, "%s  %s  ", wording_jvm(report->target).text,
		      units_clock(report->wall_ns + report->duration_ns).text);
	if (screen->state)
		phrase_append(&right, "[%s] ", screen->state);
	else
		phrase_append(&right, "watched %s ", units_duration(report->duration_ns).text);
	column = MAX(line.width - table_text_width(right.text), 0);
	left.width = column - 1;
	draw_fill(line, STYLE_BAR);
	draw_text(left, 1, STYLE_BAR, "jvmlag  %s %s", units_plain(report->target->pid).text,
		  report->target->name);
	draw_text(line, column, STYLE_BAR, "%s", right.text);
}

static void draw_keys(struct area line, const struct screen *screen)
{
	bool is_wide = line.width >= WIDTH_FOR_ALL_KEYS;
	int column = 1;

	if (screen->notice.text[0]) {
		draw_text(line, column, STYLE_WARNING, "%s", screen->notice.text);
		return;
	}
	for (enum page page = 0; page < PAGE_HELP; page++)
		column = 1 + is_wide +
			 draw_text(line, column, page == screen->page ? STYLE_BAR : STYLE_PLAIN,
				   "%d %s", page + 1, pages[page].name);
	draw_text(line, column + 1, STYLE_FAINT, "%s? help  q quit",
		  !is_wide	      ? ""
		  : screen->is_replay ? "space play  w worst  "
				      : "space freeze  r record  ");
}

static struct area body_of(struct area *area)
{
	struct area body = area_take_rows(area, area->height - 1);

	area_take_columns(&body, 1);
	return body;
}

void screen_draw(struct screen *screen, struct snapshot *snapshot)
{
	struct area area = terminal_clear();

	draw_title(area_take_rows(&area, 1), screen, &snapshot->whole);
	pages[screen->page].draw(body_of(&area), screen, snapshot);
	draw_keys(area, screen);
	terminal_show(screen->repaint);
}

void screen_draw_picker(struct screen *screen, const struct target_info *jvms, size_t count,
			bool some_hidden)
{
	struct area area = terminal_clear(), title = area_take_rows(&area, 1),
		    body = body_of(&area);
	int first = scroll_to_selection(screen, (int)count, MIN(body.height, TABLE_ROWS) - 2);
	struct table table;

	draw_fill(title, STYLE_BAR);
	draw_text(title, 1, STYLE_BAR, "jvmlag  Pick a JVM to watch");
	area_take_rows(&body, 1);
	section_jvms(&table, jvms + first, count - (size_t)first);
	if (count)
		draw_table(&body, &table, (size_t)(screen->selected - first) + 1);
	else
		draw_paragraph(&body, STYLE_PLAIN,
			       "No JVM is running. One that starts will appear here.");
	draw_text(area, 1, STYLE_FAINT, "up, down move  enter watch  q quit%s",
		  some_hidden ? "    Run with sudo to see all JVMs." : "");
	terminal_show(false);
}
