/* Wakes at each tick, as jvmlag does, and does nothing else. Its CPU time is the kernel's floor. */
#include <poll.h>
#include <stddef.h>

#include "event/event.h"

int main(void)
{
	for (;;)
		poll(NULL, 0, TICK_NS / NS_PER_MS);
}
