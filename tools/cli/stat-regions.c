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
#include "lib/error.h"
#include "output/output.h"
#include "saved/region-file.h"

struct count {
	uint64_t calls;
	struct value total;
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
	for (unsigned int i = 0; i < run_nr_events(stat->run); i++)
		if (!strcmp(run_event(stat->run, i)->text, label) ||
		    !strcmp(run_event(stat->run, i)->label, label))
			return i;
	return -1;
}

/* Only counters that count throughout can be shared with the command's own measurements. */
static void list_events(struct stat_state *stat, FILE *out)
{
	const char *comma = "";

	for (unsigned int i = 0; i < run_nr_events(stat->run); i++) {
		const struct pmutap_spec *spec = run_event(stat->run, i);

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
	size_t size = sizeof(struct region) + run_nr_events(merge->stat->run) * sizeof(struct count);
	struct region key = { .name = (char *)line->count.region, .host = "" }, *region;
	struct region **found;

	if (merge->stat->options.run.scope.rows == PLACE_THREAD)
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
	struct value part;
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
		excuse_prefetch(run_event(merge->stat->run, event), &count);
	region->count[event].calls += count.calls;
	part = value_exact(count.value);
	pmutap_value_restore(&part, count.quality, count.reason ? strdup(count.reason) : NULL);
	pmutap_value_add(&region->count[event].total, &part);
	return 0;
}

static void print_region(const void *node, VISIT visit, void *data)
{
	const struct merge *merge = data;
	const struct region *region = *(struct region * const *)node;
	struct stat_region_row row = {
		region->name, region->host, region->rank, region->pid, region->thread, .first = true
	};

	if (visit != postorder && visit != leaf)
		return;
	for (unsigned int i = 0; i < run_nr_events(merge->stat->run); i++) {
		if (!region->count[i].calls)
			continue;
		row.spec = run_event(merge->stat->run, i);
		row.calls = (region->count[i].calls + merge->nr_runs / 2) / merge->nr_runs;
		row.value = region->count[i].total;
		row.value.number /= merge->nr_runs;
		stat_print_region(&merge->stat->printer, &row);
		row.first = false;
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
