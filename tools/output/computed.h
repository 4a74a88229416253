/* SPDX-License-Identifier: MIT */
/* The output of "pmutap report -M". */
#ifndef PMUTAP_OUTPUT_COMPUTED_H
#define PMUTAP_OUTPUT_COMPUTED_H

#include "output/writer.h"
#include "saved/compute.h"

/* Each of the computer's @nr_metrics in each row of @counts, which are from @file. */
void computed_print(struct writer *out, const char *file, const struct counts *counts,
		    struct computer *computer, unsigned int nr_metrics);

#endif
