// SPDX-License-Identifier: MIT
/* perf's generic events and the offcore MSRs of every core, against the figures of Linux 7.3. */
#include "events/generic.h"
#include "events/span.h"
#include "events/text.h"
#include "lib/events.h"

#define FIGURES	"selftests/native/events-generic.txt"

/* Writes what pmutap has for a core type, in the form of the figures. */
static void describe(unsigned int type, char *text, size_t size)
{
	const __u16 *codes = machine.design[type]->offcore_code;
	const __u64 *bits = machine.info.type[type].extra_bits;
	const struct pmutap_generic *generic;

	snprintf(text, size, "msr-1a6=%x/%llx msr-1a7=%x/%llx msr-3f7=%llx", codes[0], bits[0],
		 codes[1], bits[1], bits[2]);
	for (size_t i = 0; (generic = pmutap_generic_at(i)); i++) {
		const struct pmutap_origin *origin;

		if (!pmutap_generic_is_core(generic))
			continue;
		tap_require(!parse(generic->name));
		origin = &list.events->origin[type];
		if (origin->known)
			pmutap_append(text, size, " %s=%llx", generic->name, origin->config);
		if (origin->msr_value)
			pmutap_append(text, size, "/%llx", origin->msr_value);
	}
}

static bool has_word(const char *words, struct span wanted)
{
	struct span word;

	while (span_next_word(&words, &word))
		if (word.length == wanted.length && !memcmp(word.start, wanted.start, word.length))
			return true;
	return false;
}

/* Counts and prints the words that @other lacks. */
static unsigned int nr_lacking(const char *owner, const char *words, const char *other)
{
	unsigned int nr = 0;
	struct span word;

	while (span_next_word(&words, &word)) {
		if (!has_word(other, word)) {
			printf("# only %s has %.*s\n", owner, (int)word.length, word.start);
			nr++;
		}
	}
	return nr;
}

static void test_core(struct span which, const char *figures)
{
	char cpu[16] = "6-", ours[4096], *slash;
	unsigned int type;

	span_copy(cpu + 2, sizeof(cpu) - 2, which);
	slash = strchrnul(cpu, '/');
	type = *slash ? slash[1] - '0' : 0;
	*slash = '\0';
	use_cpu(cpu);
	tap_require(type < machine.info.nr_types);
	describe(type, ours, sizeof(ours));
	tap_equal(nr_lacking("pmutap", ours, figures) + nr_lacking("Linux", figures, ours), 0,
		  "%s, %s", cpu, pmutap_role_name(machine.role[type]));
}

static bool read_line(FILE *file, char *line, int size)
{
	if (!fgets(line, size, file))
		return false;
	line[strcspn(line, "\n")] = '\0';
	return true;
}

/* Joins the lines up to the next empty one. */
static void read_paragraph(FILE *file, char *text, size_t size)
{
	char line[256];

	*text = '\0';
	while (read_line(file, line, sizeof(line)) && *line)
		pmutap_append(text, size, "%s ", line);
}

int main(void)
{
	FILE *file = fopen(FIGURES, "r");
	char cores[256], figures[4096];

	tap_require(file);
	read_paragraph(file, figures, sizeof(figures));	/* the opening comment */
	while (read_line(file, cores, sizeof(cores))) {
		const char *rest = cores;
		struct span which;

		read_paragraph(file, figures, sizeof(figures));
		while (span_next_word(&rest, &which))
			test_core(which, figures);
	}
	fclose(file);
	tap_require(tap_count);
	return tap_done();
}
