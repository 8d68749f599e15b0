/* links.h: attaches a plan with as few links as can be, since each link takes long to close. */
#ifndef JVMLAG_CAPTURE_LINKS_H
#define JVMLAG_CAPTURE_LINKS_H

#include "capture/intake.h"
#include "capture/probes.h"

/* Sites that may cost too much have separate links, so that they can be taken off for a while. */
enum site_group {
	GROUP_STEADY,
	GROUP_DEOPTS,
	GROUP_HANDSHAKES,
	GROUP_CONCURRENT_CARDS,
	SITE_GROUPS,
};

struct link_set {
	struct link *links[MAX_SITES];
	size_t count;
	bool is_given_up; /* putting these probes back has failed */
};

struct links {
	struct intake *intake;
	struct probes *probes;
	const struct kernel_process *tasks;
	struct link_set groups[SITE_GROUPS];
};

/* A subject whose sites the kernel refuses becomes missing in the target. */
void links_attach(struct links *links, enum site_group group);
void links_detach(struct links *links, enum site_group group);
/* Puts a group's probes on or takes them off, as its tracker wishes. */
void links_switch(struct links *links, enum site_group group, struct probe_switch *wish);

#endif
