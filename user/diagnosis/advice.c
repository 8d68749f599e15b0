#include "diagnosis/advice.h"

#include "base/text.h"

static bool has_word(const char *words, const char *word)
{
	for (size_t length; *words; words += length + (words[length] == ' ')) {
		length = strcspn(words, " ");
		if (length == strlen(word) && text_starts(words, word))
			return true;
	}
	return false;
}

const char *advice_choose(const struct flag_advice *list, const struct target_info *target)
{
	for (const struct flag_advice *row = list; row && row->vm; row++) {
		if (text_equal(row->vm, target->vm) &&
		    (!row->collectors || has_word(row->collectors, target->collector)) &&
		    (!row->since || target->java_release >= row->since) &&
		    (!row->only_without_generations || target->generational == 0))
			return row->text;
	}
	return "";
}
