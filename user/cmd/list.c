#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "cmd/commands.h"
#include "jvm/discover.h"
#include "session/console.h"
#include "session/session.h"
#include "view/json.h"
#include "view/text_table.h"

static void print(FILE *out, enum format format)
{
	struct jvm_list list;

	discover_all(&list);
	for (size_t i = 0; format == FORMAT_JSON && i < list.count; i++) {
		list.jvms[i].wall_ns = clock_now_ns(CLOCK_REALTIME);
		json_print_target(out, &list.jvms[i], false);
	}
	if (format == FORMAT_TEXT)
		text_print_jvms(out, list.jvms, list.count);
	if (list.hidden && geteuid() != 0)
		console_say("other users' processes are hidden; run with sudo to see their JVMs");
	else if (!list.count)
		console_say("no JVM is running");
	discover_free(&list);
}

static int run(const struct options *options)
{
	struct session session;

	if (session_open(&session, &options->session))
		session_check(&session,
			      descriptors_check_room(DESCRIPTORS_TO_READ_JVM, &session.error));
	if (!session.failure)
		print(session.out, options->format);
	return session_close(&session);
}

const struct command list_command = {
	.name = "list",
	.arguments = "",
	.summary = "The JVMs on this host; attaches to nothing",
	.examples = "  sudo jvmlag list\n",
	.formats = TEXT_OR_JSON,
	.groups = OPTIONS_FORMAT | OPTIONS_OUTPUT,
	.run = run,
};
