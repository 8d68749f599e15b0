/* pages.h: each page draws itself between the screen's title and its keys. */
#ifndef JVMLAG_PAGES_H
#define JVMLAG_PAGES_H

#include "view/screen/screen.h"
#include "view/sections.h"
#include "view/wording.h"

void draw_overview(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_pauses_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_jit_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_cards_page(struct area area, struct screen *screen, struct snapshot *snapshot);
void draw_help(struct area area, struct screen *screen, struct snapshot *snapshot);

void draw_pause_heading(struct area *area);
void draw_pause_row(struct area *area, const struct observation *observation, enum style style);
/* The latest sample's queues, each with the history of its size. */
void draw_queues(struct area *area, const struct snapshot *snapshot);
struct phrase code_cache_line(const struct snapshot *snapshot);

/* Keeps the selection within `count` rows, and returns the first of `visible` rows to show. */
int scroll_to_selection(struct screen *screen, int count, int visible);

#endif
