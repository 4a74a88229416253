// SPDX-License-Identifier: MIT
/* Switches on the regions of an instrumented command, and merges what its processes write. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "cli/stat.h"
#include "cli/total.h"
#include "lib/error.h"
#include "saved/region-file.h"

struct count {
	uint64_t calls;
	struct total total;
};

/* A region, over all threads or in one. */
struct region {
	char *name;
	char *host;			/* empty over all threads */
	int64_t rank, pid, thread;
	struct count count[];
};

struct merge {
	struct stat_state *stat;
	unsigned int nr_runs;
	void *regions;			/* a tsearch() tree */
	char *last_error;
};

/*
 * Only a name that nobody can guess is handed out. The library creates the file if there
 * are regions, so with any other command even kill -9 leaves nothing behind.
 */
static int name_file(struct stat_regions *regions)
{
	const char *directory = getenv("TMPDIR");
	uint64_t secret[2];

	if (!directory || *directory != '/' || strchr(directory, '%'))
		directory = P_tmpdir;
	if (getrandom(secret, sizeof(secret), 0) != sizeof(secret))
		return pmutap_fail(errno, "cannot name a file for the regions: %m");
	if (asprintf(&regions->path, "%s/pmutap-regions-%016" PRIx64 "%016" PRIx64, directory,
		     secret[0], secret[1]) < 0) {
		regions->path = NULL;
		return pmutap_fail_memory();
	}
	return setenv("PMUTAP_OUTPUT", regions->path, 1) ? pmutap_fail_memory() : 0;
}

static int find_event(const struct stat_state *stat, const char *label)
{
	for (unsigned int i = 0; i < stat->nr_events; i++)
		if (!strcmp(stat->events[i].spec->text, label) ||
		    !strcmp(stat->events[i].spec->label, label))
			return i;
	return -1;
}

/* Only counters that count throughout can be shared with the command's own measurements. */
static void list_events(struct stat_state *stat, FILE *out)
{
	const char *comma = "";

	for (unsigned int i = 0; i < stat->nr_events; i++) {
		const struct pmutap_spec *spec = stat->events[i].spec;

		if (spec->source != PMUTAP_SOURCE_CPU || spec->unsupported ||
		    (spec->kind != PMUTAP_KIND_CORE && stat->regions.hardware_only))
			continue;
		if (!run_counts_throughout(stat->run, i)) {
			stat->regions.rotated |= stat->options.run.overflow == RUN_ROTATE;
		} else if (find_event(stat, spec->label) == (int)i) {
			fprintf(out, "%s%s", comma, spec->text);
			comma = ",";
		}
	}
}

int stat_regions_offer(struct stat_state *stat)
{
	char *list;
	size_t size;
	FILE *out;
	int err;

	if (stat->regions.preset)
		return 0;
	/* A file that the user has named is the user's to read. */
	if (!stat->regions.path && !getenv("PMUTAP_OUTPUT")) {
		err = name_file(&stat->regions);
		if (err)
			return err;
	}
	out = open_memstream(&list, &size);
	if (!out)
		return pmutap_fail_memory();
	list_events(stat, out);
	if (fclose(out))
		return pmutap_fail_memory();
	err = setenv("PMUTAP_EVENTS", list, 1);
	free(list);
	return err ? pmutap_fail_memory() : 0;
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_regions(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return strcmp(a->name, b->name) ?: compare_numbers(a->rank, b->rank) ?:
	       strcmp(a->host, b->host) ?: compare_numbers(a->pid, b->pid) ?:
	       compare_numbers(a->thread, b->thread);
}

static struct region *find_region(struct merge *merge, const struct region_line *line)
{
	size_t size = sizeof(struct region) + merge->stat->nr_events * sizeof(struct count);
	struct region key = { .name = (char *)line->count.region, .host = "" }, *region;
	struct region **found;

	if (merge->stat->options.run.aggregation == RUN_PER_THREAD)
		key = (struct region){ key.name, (char *)line->host, line->rank, line->pid,
				       line->count.thread };
	found = tfind(&key, &merge->regions, compare_regions);
	if (found)
		return *found;
	region = calloc(1, size + strlen(key.name) + strlen(key.host) + 2);
	if (!region)
		return NULL;
	*region = key;
	region->name = strcpy((char *)region + size, key.name);
	region->host = strcpy(strchr(region->name, '\0') + 1, key.host);
	if (tsearch(region, &merge->regions, compare_regions))
		return region;
	free(region);
	return NULL;
}

/* The library cannot know that the measurement that switched prefetchers off is this one. */
static void excuse_prefetch(const struct pmutap_spec *spec, struct pmutap_region_count *count)
{
	const char *reason;

	pmutap_flags_quality(PMUTAP_SAMPLE_PREFETCH, &reason);
	if (!count->reason || strcmp(count->reason, reason))
		return;
	count->reason = pmutap_fault_text(spec->faults);
	count->quality = count->reason ? PMUTAP_SUSPECT : PMUTAP_EXACT;
}

static int take_line(const struct region_line *line, void *data)
{
	struct pmutap_region_count count = line->count;
	struct merge *merge = data;
	struct region *region;
	int event;

	if (line->error) {
		/* Every rank of a job has the same complaint. */
		if (merge->last_error && !strcmp(merge->last_error, line->error))
			return 0;
		fprintf(stderr, "pmutap: regions of process %" PRId64 ": ", line->pid);
		output_plain(stderr, line->error);
		putc('\n', stderr);
		free(merge->last_error);
		merge->last_error = strdup(line->error);
		return 0;
	}
	event = find_event(merge->stat, count.event);
	if (event < 0)
		return 0;
	region = find_region(merge, line);
	if (!region) {
		warnx("cannot merge the regions: out of memory");
		return -ENOMEM;
	}
	if (merge->stat->options.run.prefetch_off)
		excuse_prefetch(merge->stat->events[event].spec, &count);
	region->count[event].calls += count.calls;
	total_add(&region->count[event].total, count.value, count.quality, count.reason);
	return 0;
}

static void print_json(FILE *out, const struct region *region, const struct pmutap_spec *spec,
		       uint64_t calls, const struct run_value *value)
{
	fputs("{\"region\" : ", out);
	output_json_string(out, region->name);
	if (region->pid) {
		fputs(", \"host\" : ", out);
		output_json_string(out, region->host);
		if (region->rank >= 0)
			fprintf(out, ", \"rank\" : %" PRId64, region->rank);
		fprintf(out, ", \"pid\" : %" PRId64 ", \"thread-number\" : %" PRId64, region->pid,
			region->thread);
	}
	fprintf(out, ", \"calls\" : %" PRIu64 ", ", calls);
	stat_json_count(out, spec, value);
	output_json_string(out, spec->label);
	stat_json_quality(out, value);
}

static void print_threads(FILE *out, const struct region *region)
{
	if (!region->pid)
		fputs("all", out);
	else if (region->rank < 0)
		fprintf(out, "pid%" PRId64 "-thread%" PRId64, region->pid, region->thread);
	else
		fprintf(out, "rank%" PRId64 "-thread%" PRId64, region->rank, region->thread);
}

static void print_csv(FILE *out, const char *separator, const struct region *region,
		      const struct pmutap_spec *spec, uint64_t calls,
		      const struct run_value *value)
{
	char field[STAT_CSV_FIELD];

	fprintf(out, "region%s", separator);
	output_csv_field(out, region->name, separator);
	fputs(separator, out);
	print_threads(out, region);
	*stat_csv_count(field, spec, value) = '\0';
	fprintf(out, "%s%" PRIu64 "%s%s%s%s%s", separator, calls, separator, field, separator,
		spec->unit, separator);
	output_csv_field(out, spec->label, separator);
	*stat_csv_quality(field, value, separator) = '\0';
	fprintf(out, "%s%s\n", separator, field);
}

static void print_text(FILE *out, bool first, const struct region *region,
		       const struct pmutap_spec *spec, uint64_t calls,
		       const struct run_value *value)
{
	if (first) {
		fputs("\n Region '", out);
		output_plain(out, region->name);
		fputs("' (", out);
		print_threads(out, region);
		fprintf(out, "), %'" PRIu64 " calls:\n", calls);
	}
	stat_text_count(out, spec, value);
	output_plain(out, spec->label);
	if (value->reason) {
		fprintf(out, "  [%s: ", pmutap_quality_name(value->quality));
		output_plain(out, value->reason);
		putc(']', out);
	}
	putc('\n', out);
}

static void print_region(const void *node, VISIT visit, void *data)
{
	const struct merge *merge = data;
	const struct output *output = &merge->stat->options.output;
	struct region *region = *(struct region * const *)node;
	bool first = true;

	if (visit != postorder && visit != leaf)
		return;
	for (unsigned int i = 0; i < merge->stat->nr_events; i++) {
		const struct pmutap_spec *spec = merge->stat->events[i].spec;
		const struct count *count = &region->count[i];
		uint64_t calls = (count->calls + merge->nr_runs / 2) / merge->nr_runs;
		const struct run_value value = {
			.count = count->total.count / merge->nr_runs,
			.quality = count->total.quality,
			.reason = count->total.reason,
		};

		if (count->calls) {
			if (output->format == OUTPUT_JSON)
				print_json(output->file, region, spec, calls, &value);
			else if (output->format == OUTPUT_CSV)
				print_csv(output->file, output->separator, region, spec, calls, &value);
			else
				print_text(output->file, first, region, spec, calls, &value);
			first = false;
		}
		free(count->total.reason);
	}
}

void stat_regions_print(struct stat_state *stat, unsigned int nr_runs)
{
	struct merge merge = { .stat = stat, .nr_runs = nr_runs };
	const char *path = stat->regions.path;

	if (!path || access(path, F_OK))
		return;
	if (!region_file_read(path, take_line, &merge))
		twalk_r(merge.regions, print_region, &merge);
	if (stat->regions.rotated)
		warnx("regions are never multiplexed, so events that rotate are left out of them; use --passes");
	unlink(path);
	tdestroy(merge.regions, free);
	free(merge.last_error);
}

void stat_regions_free(struct stat_regions *regions)
{
	if (regions->path)
		unlink(regions->path);
	free(regions->path);
}
