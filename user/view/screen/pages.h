/* pages.h: each page draws itself between the screen's title and its keys. */
#ifndef JVMLAG_PAGES_H
#define JVMLAG_PAGES_H

#include "view/screen/screen.h"
#include "view/screen/widgets.h"
#include "view/sections.h"
#include "view/wording.h"

/* A row with a trend has a label on its left and a remark on its right. */
#define LABEL_WIDTH 22
#define REMARK_WIDTH 29

void draw_overview(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_pauses_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_jit_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_cards_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_memory_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_process_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_threads_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_help(struct area area, struct screen *screen, struct snapshot *snapshot);

void draw_pause_heading(struct area *area);
void draw_pause_row(struct area *area, const struct observation *observation, enum style style);
/* The latest sample's queues, each with the history of its size. */
void draw_queues(struct area *area, const struct snapshot *snapshot);
struct phrase code_cache_line(const struct snapshot *snapshot);

/* The trend and the remark of a row, without its label. `top` is as for draw_sparkline(). */
void draw_trend(struct area line, const struct snapshot *snapshot, enum trend trend, double top,
		const char *remark);
/* Takes a row, and draws its label too: a name and a value. */
void draw_trend_row(struct area *area, const struct snapshot *snapshot, const char *name,
		    struct label value, enum trend trend, double top, const char *remark);
/* A name and a sentence, if there is one. */
void draw_line(struct area *area, const char *name, struct phrase phrase);

/* For a text that is longer than its area. Lines above the first to show are counted, not drawn. */
struct scroller {
	struct area area;
	int first_line, lines;
};

/* Draws nothing, and so only counts the lines of a text. */
#define COUNTING_SCROLLER(area) ((struct scroller){ area, INT32_MAX, 0 })

/* Where the next line goes: an area without height if that line is not shown. */
static inline struct area scroller_next(struct scroller *scroller)
{
	return area_take_rows(&scroller->area, scroller->lines++ >= scroller->first_line);
}

void draw_stack(struct scroller *scroller, struct pool_id stack);

/* Keeps a text of so many lines from scrolling past its end, and returns the first to show. */
int scroll_within(struct screen *screen, int lines, int visible);
/* Keeps the selection within `count` rows, and returns the first of `visible` rows to show. */
int scroll_to_selection(struct screen *screen, int count, int visible);

#endif
