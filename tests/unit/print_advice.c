/*
 * Prints the advice of every finding for one kind of JVM, so that a test can check it on a real
 * one.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "diagnosis/advice.h"

int main(int count, char **arguments)
{
	struct target_info target;

	if (count != 4) {
		fputs("usage: print_advice VM COLLECTOR RELEASE\n", stderr);
		return 2;
	}
	target_info_init(&target, 1);
	TEXT_SET(target.vm, arguments[1]);
	TEXT_SET(target.collector, arguments[2]);
	target.java_release = strtol(arguments[3], NULL, 10);
	for (enum remedy remedy = 0; remedy < REMEDIES; remedy++)
		puts(advice_choose(remedy, &target));
	return 0;
}
