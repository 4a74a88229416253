// SPDX-License-Identifier: MIT
#include "events/text.h"
#include "lib/value.h"

const char *pmutap_quality_name(enum pmutap_quality quality)
{
	static const char * const names[] = {
		[PMUTAP_EXACT] = "exact",
		[PMUTAP_ESTIMATED] = "estimated",
		[PMUTAP_PARTIAL] = "partial",
		[PMUTAP_SUSPECT] = "suspect",
		[PMUTAP_UNAVAILABLE] = "unavailable",
	};

	return names[quality < ARRAY_SIZE(names) ? quality : PMUTAP_UNAVAILABLE];
}

bool pmutap_quality_parse(const char *name, enum pmutap_quality *quality)
{
	for (*quality = PMUTAP_EXACT; *quality <= PMUTAP_UNAVAILABLE; ++*quality)
		if (!strcmp(name, pmutap_quality_name(*quality)))
			return true;
	return false;
}

void pmutap_value_explain(struct value *value, enum value_reason reason, const char *detail)
{
	value->reasons |= BIT(reason);
	if (detail && (!value->detail || reason > value->detail_of)) {
		value->detail = detail;
		value->detail_of = reason;
	}
}

void pmutap_value_inherit(struct value *value, const struct value *input)
{
	value->reasons |= input->reasons;
	if (input->detail)
		pmutap_value_explain(value, input->detail_of, input->detail);
}

void pmutap_value_add(struct value *sum, const struct value *part)
{
	pmutap_value_inherit(sum, part);
	if (!part->known)
		return;
	sum->known = true;
	sum->number += part->number;
	if (part->error)
		sum->error = square_root(sum->error * sum->error + part->error * part->error);
}

double pmutap_value_error_pct(const struct value *value)
{
	double size = __builtin_fabsl(value->number);

	return value->error ? 100 * value->error / size : 0;
}

const char *pmutap_value_describe(const struct value *value, uint64_t set,
				  char text[VALUE_TEXT_SIZE])
{
	set &= value->reasons;
	if (!set)
		return NULL;
	if (!(set & (set - 1)))
		return value_reason_text(value, pmutap_reasons_gravest(set));
	*text = '\0';
	for_each_reason(reason, set)
		pmutap_append(text, VALUE_TEXT_SIZE, "%s%s", *text ? ". " : "",
			      value_reason_text(value, reason));
	return text;
}

void pmutap_value_restore(struct value *value, enum pmutap_quality quality, const char *text)
{
	static const enum value_reason reasons[] = {
		[PMUTAP_EXACT] = REASON_STORED_NOTE,
		[PMUTAP_ESTIMATED] = REASON_SCALED,
		[PMUTAP_PARTIAL] = REASON_STORED_PARTIAL,
		[PMUTAP_SUSPECT] = REASON_STORED_SUSPECT,
		[PMUTAP_UNAVAILABLE] = REASON_STORED_PARTIAL,
	};

	if (quality != PMUTAP_EXACT || text)
		pmutap_value_explain(value, reasons[quality], text);
	if (quality == PMUTAP_UNAVAILABLE)
		value->known = false;
}
