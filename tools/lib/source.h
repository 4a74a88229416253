/* SPDX-License-Identifier: MIT */
/* The kinds of counter that an event can come from, and where a snapshot has their totals. */
#ifndef PMUTAP_LIB_SOURCE_H
#define PMUTAP_LIB_SOURCE_H

#include "events/parse.h"
#include "lib/pmutap.h"

/* What one instance of a source covers. Each instance has a sample of its own. */
enum source_domain {
	DOMAIN_CPU,		/* a CPU, or the counted tasks while they run on it */
	DOMAIN_SOCKET,		/* a socket, whichever tasks or CPUs are counted */
	DOMAIN_RUN,		/* the whole run; there is no sample */
};

/**
 * struct source - one kind of counter
 * @name: for stored files and tables; it never changes
 * @domain: what an instance covers
 * @start_flags: the PMUTAP_START_* flags that it needs
 * @sample_flags: the PMUTAP_SAMPLE_* flags that bear on its counts
 */
struct source {
	const char *name;
	enum source_domain domain;
	uint32_t start_flags;
	uint32_t sample_flags;
};

enum { SOURCE_CORE, SOURCE_SOFTWARE, SOURCE_CONTROLLER, SOURCE_CLOCK, NR_SOURCES };

extern const struct source pmutap_sources[NR_SOURCES];

static inline const struct source *source_of(const struct pmutap_spec *spec)
{
	if (spec->source == PMUTAP_SOURCE_CPU)
		return &pmutap_sources[spec->kind == PMUTAP_KIND_CORE ? SOURCE_CORE :
									SOURCE_SOFTWARE];
	return &pmutap_sources[spec->source == PMUTAP_SOURCE_IMC ? SOURCE_CONTROLLER :
								   SOURCE_CLOCK];
}

/* Where an instance's sample has the event. @index is its place among the started events. */
static inline int source_field(const struct pmutap_spec *spec, int index)
{
	return source_of(spec)->domain == DOMAIN_SOCKET ? (int)spec->imc_value : index;
}

static inline unsigned int source_nr_instances(const struct source *source,
					       const struct pmutap_shape *shape)
{
	if (source->domain == DOMAIN_CPU)
		return shape->nr_cpus;
	return source->domain == DOMAIN_SOCKET ? shape->nr_sockets : 0;
}

static inline const struct pmutap_sample *source_sample(const struct source *source,
							const struct pmutap_shape *shape,
							void *samples, unsigned int instance)
{
	return source->domain == DOMAIN_CPU ? pmutap_samples_cpu(shape, samples, instance) :
					      pmutap_samples_socket(shape, samples, instance);
}

#endif
