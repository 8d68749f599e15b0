#include "event/flags.h"

#include <stdlib.h>

#include "base/text.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static bool is_sound(const struct flag *flag)
{
	char *rest;

	if (!flag->name[0] || flag->name[strspn(flag->name, NAME_CHARACTERS)])
		return false;
	return text_equal(flag->value, "true") || text_equal(flag->value, "false") ||
	       (!flag->value[strspn(flag->value, "0123456789.-+e")] &&
		isfinite(strtod(flag->value, &rest)) && rest > flag->value && !*rest);
}

void flags_add(struct target_info *target, const struct flag *flag)
{
	char *end = strchr(target->flags, '\0');

	if (!is_sound(flag) ||
	    strlen(target->flags) + strlen(flag->name) + strlen(flag->value) + sizeof("= ") >
		    FLAGS_SIZE)
		return;
	stpcpy(stpcpy(stpcpy(stpcpy(end, flag->name), flag->is_given ? "=" : "~"), flag->value),
	       " ");
}

/* The text may come from a recording, so each flag is checked again. */
bool flags_next(const struct target_info *target, size_t *position, struct flag *flag)
{
	while (target->flags[*position]) {
		const char *word = target->flags + *position;
		size_t length = strcspn(word, " "), name_length = strcspn(word, "=~ ");

		*position += length + (word[length] == ' ');
		if (name_length == length)
			continue;
		text_clean(flag->name, sizeof(flag->name), word, name_length);
		text_clean(flag->value, sizeof(flag->value), word + name_length + 1,
			   length - name_length - 1);
		flag->is_given = word[name_length] == '=';
		if (is_sound(flag))
			return true;
	}
	return false;
}

/* Each judging looks for dozens of flags, so only a word that begins with the name is parsed. */
bool flags_find(const struct target_info *target, const char *name, struct flag *flag)
{
	for (const char *word = target->flags; *word && (word = strstr(word, name)); word++) {
		size_t position = (size_t)(word - target->flags);

		if ((!position || word[-1] == ' ') && flags_next(target, &position, flag) &&
		    text_equal(flag->name, name))
			return true;
	}
	return false;
}

int64_t flags_number(const struct target_info *target, const char *name, int64_t otherwise)
{
	struct flag flag;

	if (!flags_find(target, name, &flag))
		return otherwise;
	return text_equal(flag.value, "true") ? 1
					      : value_clamp(strtoll(flag.value, NULL, 10),
							    -DURATION_MAX_NS, DURATION_MAX_NS);
}
