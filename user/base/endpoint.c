#include "base/endpoint.h"

#include <stdlib.h>

#include "base/text.h"

bool endpoint_parse(const char *text, struct endpoint *endpoint)
{
	const char *colon = strrchr(text, ':');
	bool bracketed = colon && text[0] == '[' && colon[-1] == ']';
	unsigned long port = colon ? strtoul(colon + 1, NULL, 10) : 0;

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] || port > UINT16_MAX)
		return false;
	text_clean(endpoint->host, sizeof(endpoint->host), text + bracketed,
		   (size_t)(colon - text) - (bracketed ? 2 : 0));
	if (colon == text)
		TEXT_SET(endpoint->host, "0.0.0.0");
	endpoint->port = (uint16_t)port;
	return true;
}
