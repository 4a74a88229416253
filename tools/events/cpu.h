/* SPDX-License-Identifier: MIT */
/*
 * Which CPU this is, and what counters it has.
 *
 * Nothing in this directory prints, exits or keeps state that threads could race
 * on. Errors are negative errno values.
 */
#ifndef PMUTAP_EVENTS_CPU_H
#define PMUTAP_EVENTS_CPU_H

#include <linux/pmutap.h>
#include <stdbool.h>
#include <stddef.h>

/* In order of age, so that ranges can be compared. */
enum pmutap_generation {
	PMUTAP_GEN_UNKNOWN,
	PMUTAP_GEN_SANDYBRIDGE,
	PMUTAP_GEN_IVYBRIDGE,
	PMUTAP_GEN_HASWELL,
	PMUTAP_GEN_BROADWELL,
	PMUTAP_GEN_SKYLAKE,		/* to Comet Lake and Cascade Lake */
	PMUTAP_GEN_ICELAKE,		/* and Tiger Lake, Rocket Lake */
	PMUTAP_GEN_ALDERLAKE,		/* and Raptor Lake */
	PMUTAP_GEN_SAPPHIRERAPIDS,	/* and Emerald Rapids */
	PMUTAP_GEN_METEORLAKE,
	PMUTAP_GEN_GRANITERAPIDS,
	PMUTAP_GEN_SIERRAFOREST,	/* and Grand Ridge */
	PMUTAP_GEN_LUNARLAKE,		/* and Arrow Lake */
	PMUTAP_NR_GENERATIONS
};

/* Core designs: P-cores in order of age, then E-cores. */
enum pmutap_core {
	PMUTAP_CORE_UNKNOWN,
	PMUTAP_CORE_SANDYBRIDGE,
	PMUTAP_CORE_IVYBRIDGE,
	PMUTAP_CORE_HASWELL,
	PMUTAP_CORE_BROADWELL,
	PMUTAP_CORE_SKYLAKE,
	PMUTAP_CORE_SUNNYCOVE,
	PMUTAP_CORE_GOLDENCOVE,
	PMUTAP_CORE_REDWOODCOVE,
	PMUTAP_CORE_LIONCOVE,
	PMUTAP_CORE_GRACEMONT,
	PMUTAP_CORE_CRESTMONT,
	PMUTAP_CORE_SKYMONT,
	PMUTAP_NR_CORES
};

/* The part that a core type plays. */
enum pmutap_role {
	PMUTAP_ROLE_ONLY,	/* the CPU is not hybrid */
	PMUTAP_ROLE_CORE,
	PMUTAP_ROLE_ATOM,
	PMUTAP_ROLE_LOWPOWER,
	PMUTAP_NR_ROLES
};

#define PMUTAP_MODEL_SERVER	0x1U
#define PMUTAP_MODEL_XEON_D	0x2U	/* Broadwell-DE; a server too */

/**
 * struct pmutap_model - one family 6 model
 * @number: the model number
 * @first_stepping: the row holds from this stepping on
 * @name: as --cpu takes it, such as "haswellx"
 * @title: for people, such as "Haswell-EP"
 * @generation: its generation
 * @flags: PMUTAP_MODEL_*
 * @imc_kind: its memory controller
 * @cores: the only design, or those of the P-, E- and low-power E-cores
 */
struct pmutap_model {
	unsigned int number;
	unsigned int first_stepping;
	const char *name;
	const char *title;
	enum pmutap_generation generation;
	unsigned int flags;
	enum pmutap_imc_kind imc_kind;
	enum pmutap_core cores[PMUTAP_MAX_TYPES];
};

/**
 * struct pmutap_machine - what events are parsed and planned for
 * @model: never NULL; of PMUTAP_GEN_UNKNOWN if the CPU is not in the table
 * @core: the design of each entry of @info.type
 * @role: the role of each
 * @info: family, model, stepping, PMUTAP_INFO_SMT and the counters
 */
struct pmutap_machine {
	const struct pmutap_model *model;
	enum pmutap_core core[PMUTAP_MAX_TYPES];
	enum pmutap_role role[PMUTAP_MAX_TYPES];
	struct pmutap_info info;
};

/* The machine that the module describes. */
void pmutap_machine_from_info(struct pmutap_machine *machine, const struct pmutap_info *info);

/*
 * An idle machine, without the module: the CPU that @text names ("6-3C",
 * "6-55-7", "haswellx"), with SMT on, or this one if @text is NULL. A suffix
 * "/nosmt" turns SMT off. On failure @error says why: -EINVAL for bad text,
 * -ENODEV if the CPU is not Intel's, too old, or in neither table nor catalogue.
 */
int pmutap_machine_from_text(struct pmutap_machine *machine, const char *text, char *error,
			     size_t error_size);

/* The table, row by row; NULL past its end. Several rows can have one name. */
const struct pmutap_model *pmutap_model_at(size_t index);

/* The row of a CPU; one of PMUTAP_GEN_UNKNOWN if it has none. */
const struct pmutap_model *pmutap_model_find(unsigned int family, unsigned int number,
					     unsigned int stepping);

/* Whether an Intel CPU is older than Sandy Bridge. */
bool pmutap_model_is_old(unsigned int family, unsigned int number);

/* "cpu", "cpu_core", "cpu_atom" or "cpu_lowpower", as perf calls them. */
const char *pmutap_role_name(enum pmutap_role role);

#endif
