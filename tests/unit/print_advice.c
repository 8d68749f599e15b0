/* Prints the advice of every finding for one kind of JVM, so that a test can check it on a real
 * one. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "diagnosis/rule.h"

int main(int count, char **arguments)
{
	const struct rule *rules[MAX_FINDINGS];
	size_t rule_count = rules_list(rules);
	struct target_info target;

	if (count != 5) {
		fputs("usage: print_advice VM COLLECTOR RELEASE GENERATIONAL\n", stderr);
		return 2;
	}
	target_info_init(&target, 1);
	TEXT_SET(target.vm, arguments[1]);
	TEXT_SET(target.collector, arguments[2]);
	target.java_release = strtol(arguments[3], NULL, 10);
	target.generational = strtol(arguments[4], NULL, 10);
	for (size_t i = 0; i < rule_count; i++)
		puts(advice_choose(rules[i]->flags, &target));
	return 0;
}
