/* SPDX-License-Identifier: MIT */
/* The parts of "pmutap stat". */
#ifndef PMUTAP_CLI_STAT_H
#define PMUTAP_CLI_STAT_H

#include "cli/options.h"
#include "output/stat.h"

struct stat_regions {
	char *path;		/* NULL unless a command is to write regions there */
	bool preset;		/* the user has set both variables */
	bool hardware_only;
	bool rotated;		/* an event was left out because it rotates */
};

struct stat_state {
	struct options options;
	struct run *run;
	struct stat_printer printer;
	struct stat_regions regions;
};

/* stat-regions.c */
int stat_regions_offer(struct stat_state *stat);
void stat_regions_print(struct stat_state *stat, unsigned int nr_runs);
void stat_regions_free(struct stat_regions *regions);

#endif
