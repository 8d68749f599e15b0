#include "cmd/commands.h"
#include "session/session.h"

int command_record(const struct options *options)
{
	struct session session;

	if (session_open(&session, options))
		session_run(&session, (struct observer){ 0 });
	return session_close(&session);
}
