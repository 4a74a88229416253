// SPDX-License-Identifier: MIT
/*
 * The catalogue's reader. The input is laid over a small, sound file, whose checksums
 * are then made to fit, so that the checks behind them are reached.
 */
#include "events/offcore.h"
#include "lib/events.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define NAME	"OCR.DEMAND_DATA_RD.LOCAL_DRAM"

struct file {
	struct pmutap_file_header header;
	struct pmutap_file_map map;
	struct pmutap_file_table table;
	struct pmutap_entry entries[2];
	char strings[64];
};

#define OFFSET(member)	offsetof(struct file, member)
#define ENTRY(n) { \
	.config = 0x1b7, .msr = 0x1a6, .msr_value = 0x10001, .counters = 0xf, \
	.string = { [0 ... PMUTAP_NR_STRINGS - 1] = OFFSET(strings) - OFFSET(entries[n]) }, \
}

static const struct file sound = {
	.header = { PMUTAP_CATALOGUE_MAGIC, 0, sizeof(sound), OFFSET(entries), 1, 1 },
	.map = { .family = 6, .model = 0x3f, .steppings = 0xffff },
	.table = { 0, OFFSET(entries), sizeof(sound) - OFFSET(entries), 2 },
	.entries = { ENTRY(0), ENTRY(1) },
	.strings = NAME,
};

static void seal(struct file *file)
{
	const size_t skipped = OFFSET(header.file_size);
	__u64 end = (__u64)file->table.offset + file->table.size;

	if (!(file->table.offset % 8) && end <= sizeof(*file))
		file->table.checksum = pmutap_catalogue_checksum((char *)file + file->table.offset,
								 file->table.size);
	end = file->header.index_size;
	if (skipped <= end && end <= sizeof(*file))
		file->header.checksum = pmutap_catalogue_checksum((char *)file + skipped,
								  end - skipped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct file *file = malloc(sizeof(*file));
	struct pmutap_catalogue catalogue;
	struct pmutap_metric_table metrics;
	struct pmutap_table table;
	int code;

	/* Pairs of a place and a byte. */
	*file = sound;
	for (size_t i = 0; i + 1 < size; i += 2)
		((uint8_t *)file)[data[i] % sizeof(*file)] = data[i + 1];
	seal(file);

	use_cpu("haswellx");
	pmutap_catalogue_init(&catalogue, file, sizeof(*file), "input");
	code = pmutap_catalogue_table(&catalogue, &machine.info, PMUTAP_ROLE_ONLY, &table);
	tap_require(size >= 2 || (!code && pmutap_table_find(&table, NAME)));
	for (unsigned int i = 0; i < table.nr_entries; i++)
		for (enum pmutap_string which = 0; which < PMUTAP_NR_STRINGS; which++)
			pmutap_table_find(&table, pmutap_entry_text(&table.entries[i], which));
	pmutap_table_match(&table, 0x1b7, ~0ULL, 0x10001);
	pmutap_offcore_compose(pmutap_offcore_layout(&machine, 0), &table, "DEMAND_RFO.LOCAL_DRAM");
	/* One changed byte makes the same table one of metrics. */
	pmutap_catalogue_metrics(&catalogue, &machine.info, &metrics);
	for (unsigned int i = 0; i < metrics.nr_entries; i++)
		for (enum pmutap_metric_string which = 0; which < PMUTAP_NR_METRIC_STRINGS; which++)
			tap_require(strlen(pmutap_metric_text(&metrics.entries[i], which)) < sizeof(*file));
	free(file);
	return 0;
}
