#include "interactive/picker.h"

#include <poll.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "jvm/discover.h"
#include "view/screen/screen.h"

#define REFRESH_MS 2000

/* The selection stays on its JVM while others come and go. */
static void refresh_list(struct jvm_list *list, struct screen *screen)
{
	int64_t selected_pid = list->count ? list->jvms[screen->selected].pid : 0;

	discover_free(list);
	discover_all(list);
	for (size_t i = 0; i < list->count; i++) {
		if (list->jvms[i].pid == selected_pid)
			screen->selected = (int)i;
	}
}

int64_t picker_choose(void)
{
	struct pollfd input = { .fd = terminal_input_fd(), .events = POLLIN };
	struct screen screen = { 0 };
	struct jvm_list list;
	int64_t pid = 0;

	discover_all(&list);
	while (!pid && !interrupt_received() && !(input.revents & (POLLHUP | POLLERR))) {
		int key;

		screen_draw_picker(&screen, list.jvms, list.count, list.hidden && geteuid() != 0);
		key = terminal_key();
		if (key == 'q' || key == KEY_ESCAPE)
			break;
		if (key == '\n' && list.count)
			pid = list.jvms[screen.selected].pid;
		else if (key != KEY_NONE)
			screen_navigate(&screen, key);
		else if (poll(&input, 1, REFRESH_MS) == 0)
			refresh_list(&list, &screen);
	}
	discover_free(&list);
	return pid;
}
