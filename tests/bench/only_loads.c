/*
 * only_loads KINDS: has the kernel load the BPF programs for that set of kinds of site, and says
 * so. It reads no JVM and places no probe, which is the floor of an attach.
 */
#include <stdio.h>
#include <stdlib.h>

#include "capture/probes.h"

int main(int count, char **arguments)
{
	struct probes *probes = NULL;
	struct error error;

	if (count != 2)
		return EXIT_FAILURE;
	if (probes_begin((struct probes_options){ .max_jvms = 1 }, &probes, &error) ||
	    probes_prepare(probes, strtoull(arguments[1], NULL, 10), &error) ||
	    probes_finish(probes, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return EXIT_FAILURE;
	}
	puts("loaded");
	fflush(stdout);
	probes_free(probes);
	return EXIT_SUCCESS;
}
