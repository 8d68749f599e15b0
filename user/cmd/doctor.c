#include <sys/utsname.h>

#include "capture/kernel.h"
#include "cmd/commands.h"
#include "session/console.h"
#include "session/session.h"
#include "view/json.h"
#include "view/text_checks.h"

static bool check(FILE *out, enum format format, bool ok, const char *what, const char *remedy)
{
	if (format == FORMAT_JSON)
		json_print_check(out, ok, what, ok ? NULL : remedy);
	else
		text_print_check(out, ok, what, ok ? "" : remedy);
	return ok;
}

/* Returns whether a JVM can be watched at all. */
static bool examine_kernel(FILE *out, enum format format)
{
	struct shared_probes probes = { 0 };
	struct utsname system;
	struct error error = { "" };
	bool usable;

	uname(&system);
	if (format == FORMAT_TEXT)
		fprintf(out, "Linux %s on %s\n", system.release, system.machine);
	usable = check(out, format, kernel_check_btf(&error) == 0, "kernel types (BTF)",
		       error.message);
	usable &=
		check(out, format, kernel_check_privilege(&error) == 0, "privilege", error.message);
	if (!usable)
		return false;
	usable = check(out, format, shared_probes_load(&probes, 1, &error) == 0,
		       "BPF programs load", error.message);
	shared_probes_free(&probes);
	check(out, format, kernel_has_uprobe_multi(), "quick detaching (uprobe_multi)",
	      "perf uprobes are used, which work as well but stay for seconds after we exit; "
	      "Linux 6.10 or later has the quick kind");
	check(out, format, kernel_has_loops(), "card statistics (bpf_loop)",
	      "all else works; Linux 5.17 or later has it");
	return usable;
}

static int run(const struct options *options)
{
	struct session session;
	bool usable = true;
	int code;

	if (session_open(&session, &options->session)) {
		bool has_source = session_options_have_source(&options->session);

		session_announce(&session);
		/* A recording says what was measured where it was made. */
		usable = source_is_recording(session.source) ||
			 examine_kernel(session.out, options->format);
		if (has_source && options->format == FORMAT_JSON)
			json_print_target(session.out, session.target, true);
		else if (has_source)
			text_print_coverage(session.out, session.target);
	}
	code = session_close(&session);
	return code || usable ? code : EXIT_FAILED;
}

const struct command doctor_command = {
	.name = "doctor",
	.arguments = "[SOURCE]",
	.summary = "What can be measured here, and why the rest cannot",
	.examples = "  sudo jvmlag doctor 4242\n",
	.max_sources = 1,
	.formats = TEXT_OR_JSON,
	.groups = OPTIONS_PROBES | OPTIONS_FORMAT | OPTIONS_OUTPUT,
	.run = run,
};
