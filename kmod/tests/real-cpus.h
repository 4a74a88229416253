/* SPDX-License-Identifier: MIT */
/*
 * The CPUID results and prefetcher settings of real machines, and what pmutap must make of them.
 * model.c tests the module with them, and selftests/native/events-cpus.c the tool.
 *
 * The figures are from the dumps that InstLatx64 collected (github.com/InstLatx64/InstLatx64).
 * The expected counters and offcore codes are those of Linux 7.3. The prefetchers are from the
 * sources that Documentation/cpus.md names.
 */
#ifndef PMUTAP_TESTS_REAL_CPUS_H
#define PMUTAP_TESTS_REAL_CPUS_H

#include <linux/types.h>

#define REAL_MAX_CORES	3

/**
 * struct real_design - what is expected of one core design
 * @name: for people
 * @prefetchers: its switches in MSR 0x1a4
 * @second_offcore: the umask and event that go with MSR 0x1a7, or 0 if pmutap does not use it
 * @new_fields: the second umask and the equal flag in PERFEVTSEL, if it has them
 */
struct real_design {
	const char *name;
	__u32 prefetchers;
	__u16 second_offcore;
	__u64 new_fields;
};

#define REAL_NEW_FIELDS	0xff1000000000ULL

static const struct real_design
	real_sandy_bridge = { "Sandy Bridge", 0xf, 0x01bb, 0 },
	real_ivy_bridge = { "Ivy Bridge", 0xf, 0x01bb, 0 },
	real_haswell = { "Haswell", 0xf, 0x01bb, 0 },
	real_broadwell = { "Broadwell", 0xf, 0x01bb, 0 },
	real_skylake = { "Skylake", 0xf, 0x01bb, 0 },
	real_palm_cove = { "Palm Cove", 0xf, 0, 0 },
	real_sunny_cove = { "Sunny Cove", 0xf, 0x01bb, 0 },
	real_lakefield_cove = { "Sunny Cove", 0xf, 0, 0 },
	real_golden_cove = { "Golden Cove", 0x2f, 0x012b, 0 },
	real_redwood_cove = { "Redwood Cove", 0x1ff, 0x012b, 0 },
	real_lion_cove = { "Lion Cove", 0x1ff, 0x012b, REAL_NEW_FIELDS },
	real_cougar_cove = { "Cougar Cove", 0x1ff, 0x012b, REAL_NEW_FIELDS },
	real_tremont = { "Tremont", 0x5, 0, 0 },
	real_gracemont = { "Gracemont", 0x3d, 0x02b7, 0 },
	real_crestmont = { "Crestmont", 0x1ff, 0x02b7, 0 },
	real_skymont = { "Skymont", 0x1ff, 0x02b7, REAL_NEW_FIELDS },
	real_darkmont = { "Darkmont", 0x11ff, 0x02b7, REAL_NEW_FIELDS };

/**
 * struct real_core - one kind of core in a machine
 * @cpuid: what it reports. The other fields are what is expected.
 * @design: NULL after the machine's last kind of core
 * @general: its general counters, as a mask. Counter 3 is unreliable under TSX force-abort.
 * @fixed: its fixed counters, as a mask
 * @id: the id of its core type
 * @pmu: perf's name for its PMU
 */
struct real_core {
	struct {
		__u32 leaf_a_eax, leaf_a_ecx, leaf_a_edx;
		__u32 leaf_7_edx, leaf_7_1_eax;
		__u32 leaf_1a_eax;
		__u32 leaf_23_eax, leaf_23_ebx, leaf_23_1_eax, leaf_23_1_ebx;
	} cpuid;
	const struct real_design *design;
	__u32 general;
	__u32 fixed;
	__u32 id;
	const char *pmu;
};

/* All are of family 6. @off_at_boot has the bits of MSR 0x1a4 that were seen set on any core. */
static const struct real_cpu {
	const char *brand;
	unsigned int model;
	unsigned int stepping;
	__u32 off_at_boot;
	struct real_core cores[REAL_MAX_CORES];
} real_cpus[] = {
	{ "engineering sample", 0x2a, 2, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_sandy_bridge, 0xf, 0x7, 0, "cpu" } } },
	{ "Pentium G840", 0x2a, 7, 0, {
		{ { 0x7300803, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_sandy_bridge, 0xff, 0x7, 0, "cpu" } } },
	{ "engineering sample", 0x2d, 5, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_sandy_bridge, 0xf, 0x7, 0, "cpu" } } },
	{ "Xeon E3-1230 V2", 0x3a, 9, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_ivy_bridge, 0xf, 0x7, 0, "cpu" } } },
	{ "Celeron G1610", 0x3a, 9, 0, {
		{ { 0x7300803, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_ivy_bridge, 0xff, 0x7, 0, "cpu" } } },
	{ "Core i7-4765T", 0x3c, 3, 0, {
		{ { 0x7300403, 0, 0x603, 0x9c000000, 0, 0, 0, 0, 0, 0 },
		  &real_haswell, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i5-5250U", 0x3d, 4, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_broadwell, 0xf, 0x7, 0, "cpu" } } },
	{ "engineering sample", 0x3e, 3, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_ivy_bridge, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-5820K", 0x3f, 2, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_haswell, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-4500U", 0x45, 1, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_haswell, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-4770R", 0x46, 1, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_haswell, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-5775C", 0x47, 1, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_broadwell, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-6500U", 0x4e, 3, 0, {
		{ { 0x7300404, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-6900K", 0x4f, 1, 0, {
		{ { 0x7300403, 0, 0x603, 0x9c000400, 0, 0, 0, 0, 0, 0 },
		  &real_broadwell, 0xf, 0x7, 0, "cpu" } } },
	{ "Xeon D-2183IT", 0x55, 4, 0, {
		{ { 0x7300404, 0, 0x603, 0x9c000000, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-7800X", 0x55, 4, 0, {
		{ { 0x7300404, 0, 0x603, 0x9c002400, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0x7, 0x7, 0, "cpu" } } },
	{ "Xeon Bronze 3104", 0x55, 4, 0, {
		{ { 0x7300804, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xff, 0x7, 0, "cpu" } } },
	{ "Xeon D-1540", 0x56, 2, 0, {
		{ { 0x7300403, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_broadwell, 0xf, 0x7, 0, "cpu" } } },
	{ "engineering sample", 0x5e, 0, 0, {
		{ { 0x7300404, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-6700K", 0x5e, 3, 0, {
		{ { 0x7300404, 0, 0x603, 0x9c002400, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0x7, 0x7, 0, "cpu" } } },
	{ "Core i5-6400T", 0x5e, 3, 0, {
		{ { 0x7300804, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xff, 0x7, 0, "cpu" } } },
	{ "Core i3-8121U", 0x66, 3, 0, {
		{ { 0x7300404, 0, 0x603, 0x9c000000, 0, 0, 0, 0, 0, 0 },
		  &real_palm_cove, 0xf, 0x7, 0, "cpu" } } },
	{ "Xeon Gold 6336Y", 0x6a, 6, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xbc040412, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Xeon D-1718T", 0x6c, 1, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xbc000410, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core i7-1065G7", 0x7e, 5, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xbc000410, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core i5-L16G7", 0x8a, 1, 0, {
		{ { 0x7300405, 0x7, 0x8603, 0xbc008400, 0, 0x20000000, 0, 0, 0, 0 },
		  &real_tremont, 0xf, 0x7, 0x20000000, "cpu_atom" },
		{ { 0x7300405, 0x7, 0x8603, 0xbc008400, 0, 0x40000000, 0, 0, 0, 0 },
		  &real_lakefield_cove, 0xf, 0x7, 0x40000000, "cpu_core" } } },
	{ "Core i5-1135G7", 0x8c, 1, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc100510, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core i7-11800H", 0x8d, 1, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc100510, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Pentium 4425Y", 0x8e, 9, 0, {
		{ { 0x7300404, 0, 0x603, 0x9c002400, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0x7, 0x7, 0, "cpu" } } },
	{ "Core i5-7200U", 0x8e, 9, 0, {
		{ { 0x7300404, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Xeon w7-2475X", 0x8f, 8, 0x20, {
		{ { 0x8300805, 0xf, 0x8604, 0xffdd4430, 0x1c30, 0, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Atom x6425RE", 0x96, 1, 0, {
		{ { 0x7300405, 0x7, 0x8603, 0xfc000400, 0, 0x20000000, 0, 0, 0, 0 },
		  &real_tremont, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i9-12900K", 0x97, 2, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc9cc510, 0x401c30, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" } } },
	{ "Core i9-12900K", 0x97, 2, 0, {
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" },
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x20000001, 0, 0, 0, 0 },
		  &real_gracemont, 0x3f, 0x7, 0x20000001, "cpu_atom" } } },
	{ "Core i5-12400", 0x97, 2, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc984510, 0x401c30, 0, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0, "cpu_core" } } },
	{ "Core i7-12700H", 0x9a, 2, 0, {
		{ { 0x7300605, 0x7, 0x8603, 0xfc18c410, 0x400810, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" },
		{ { 0x7300605, 0x7, 0x8603, 0xfc18c410, 0x400810, 0x20000001, 0, 0, 0, 0 },
		  &real_gracemont, 0x3f, 0x7, 0x20000001, "cpu_atom" } } },
	{ "Pentium Silver N6005", 0x9c, 0, 0, {
		{ { 0x7300405, 0x7, 0x8603, 0xfc000400, 0, 0x20000000, 0, 0, 0, 0 },
		  &real_tremont, 0xf, 0x7, 0, "cpu" } } },
	{ "Celeron N5100", 0x9c, 0, 0x4, {
		{ { 0x7300405, 0x7, 0x8603, 0xfc000400, 0, 0x20000000, 0, 0, 0, 0 },
		  &real_tremont, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i3-7100", 0x9e, 9, 0, {
		{ { 0x7300404, 0, 0x603, 0x9c002600, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0x7, 0x7, 0, "cpu" } } },
	{ "Core i7-8705G", 0x9e, 9, 0, {
		{ { 0x7300404, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i5-7600K", 0x9e, 9, 0, {
		{ { 0x7300804, 0, 0x603, 0, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xff, 0x7, 0, "cpu" } } },
	{ "Xeon E-2226G", 0x9e, 10, 0, {
		{ { 0x7300804, 0, 0x603, 0x9c002600, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf7, 0x7, 0, "cpu" } } },
	{ "Core i7-10750H", 0xa5, 2, 0, {
		{ { 0x7300404, 0, 0x603, 0xbc000400, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Core i7-10710U", 0xa6, 0, 0, {
		{ { 0x7300404, 0, 0x603, 0xbc000400, 0, 0, 0, 0, 0, 0 },
		  &real_skylake, 0xf, 0x7, 0, "cpu" } } },
	{ "Xeon E-2356G", 0xa7, 1, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xbc000410, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core i7-11700K", 0xa7, 1, 0, {
		{ { 0x8300805, 0, 0x604, 0xbc000410, 0, 0, 0, 0, 0, 0 },
		  &real_sunny_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core Ultra 5 125H", 0xaa, 4, 0, {
		{ { 0x7300805, 0x7, 0x8603, 0xfc18c410, 0x40400910, 0x40000002, 0xb, 0, 0xff, 0xf },
		  &real_redwood_cove, 0xff, 0xf, 0x40000002, "cpu_core" },
		{ { 0x7300805, 0x7, 0x8603, 0xfc18c410, 0x40400910, 0x20000002, 0xb, 0, 0xff, 0x7 },
		  &real_crestmont, 0xff, 0x7, 0x20000002, "cpu_atom" },
		{ { 0x7300805, 0x7, 0x8603, 0xfc18c410, 0x40400910, 0x20000002, 0xb, 0, 0xff, 0x7 },
		  &real_crestmont, 0xff, 0x7, 0x20000002, "cpu_atom" } } },
	{ "Xeon 658X", 0xad, 1, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xffdd4430, 0x40201d30, 0x40000002, 0xb, 0, 0xff, 0xf },
		  &real_redwood_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core Ultra 7 265U", 0xb5, 0, 0x4, {
		{ { 0x7300805, 0x7, 0x8603, 0xfc1cc410, 0x40400910, 0x40000002, 0xb, 0, 0xff, 0xf },
		  &real_redwood_cove, 0xff, 0xf, 0x40000002, "cpu_core" },
		{ { 0x7300805, 0x7, 0x8603, 0xfc1cc410, 0x40400910, 0x20000002, 0xb, 0, 0xff, 0x7 },
		  &real_crestmont, 0xff, 0x7, 0x20000002, "cpu_atom" },
		{ { 0x7300805, 0x7, 0x8603, 0xfc1cc410, 0x40400910, 0x20000002, 0xb, 0, 0xff, 0x7 },
		  &real_crestmont, 0xff, 0x7, 0x20000002, "cpu_atom" } } },
	{ "Core i9-13900K", 0xb7, 1, 0x4, {
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" },
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x20000001, 0, 0, 0, 0 },
		  &real_gracemont, 0x3f, 0x7, 0x20000001, "cpu_atom" } } },
	{ "Xeon 6315P", 0xb7, 1, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc1c4410, 0x401c10, 0, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0, "cpu_core" } } },
	{ "Core i5-1350P", 0xba, 2, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc1cc410, 0x401c10, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" } } },
	{ "Core i7-1370P", 0xba, 2, 0x4, {
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" },
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x20000001, 0, 0, 0, 0 },
		  &real_gracemont, 0x3f, 0x7, 0x20000001, "cpu_atom" } } },
	{ "Core Ultra 9 288V", 0xbd, 1, 0, {
		{ { 0xd300806, 0x7, 0x8603, 0xfc1cc430, 0x44c009d7, 0x40000003, 0xb, 0x3, 0x3ff, 0xf },
		  &real_lion_cove, 0x3ff, 0xf, 0x40000003, "cpu_core" },
		{ { 0xd300806, 0x7, 0x8603, 0xfc1cc430, 0x44c009d7, 0x20000003, 0xf, 0x3, 0xff, 0x77 },
		  &real_skymont, 0xff, 0x77, 0x20000003, "cpu_atom" } } },
	{ "N95", 0xbe, 0, 0, {
		{ { 0x7300605, 0x7, 0x8603, 0xfc184410, 0x810, 0x20000001, 0, 0, 0, 0 },
		  &real_gracemont, 0x3f, 0x7, 0, "cpu" } } },
	{ "Core i5-13500", 0xbf, 2, 0, {
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x40000001, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0x40000001, "cpu_core" },
		{ { 0x7300605, 0x7, 0x8603, 0xfc1cc410, 0x400810, 0x20000001, 0, 0, 0, 0 },
		  &real_gracemont, 0x3f, 0x7, 0x20000001, "cpu_atom" } } },
	{ "Core Ultra 9 285H", 0xc5, 2, 0x84, {
		{ { 0x7300805, 0x7, 0x8603, 0xfc1cc430, 0x44c009d0, 0x40000003, 0xb, 0x3, 0x3ff, 0xf },
		  &real_lion_cove, 0x3ff, 0xf, 0x40000003, "cpu_core" },
		{ { 0x7300805, 0x7, 0x8603, 0xfc1cc430, 0x44c009d0, 0x20000003, 0xf, 0x3, 0xff, 0x77 },
		  &real_skymont, 0xff, 0x77, 0x20000003, "cpu_atom" },
		{ { 0x7300805, 0x7, 0x8603, 0xfc1cc430, 0x44c009d0, 0x20000002, 0xb, 0, 0xff, 0x7 },
		  &real_crestmont, 0xff, 0x7, 0x20000002, "cpu_lowpower" } } },
	{ "Core Ultra 9 275HX", 0xc6, 2, 0x80, {
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x44c009d7, 0x40000003, 0xb, 0x3, 0x3ff, 0xf },
		  &real_lion_cove, 0x3ff, 0xf, 0x40000003, "cpu_core" },
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x44c009d7, 0x20000003, 0xf, 0x3, 0xff, 0x77 },
		  &real_skymont, 0xff, 0x77, 0x20000003, "cpu_atom" } } },
	{ "Core Ultra 5 245K", 0xc6, 2, 0, {
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x44c009d7, 0x40000003, 0xb, 0x3, 0x3ff, 0xf },
		  &real_lion_cove, 0x3ff, 0xf, 0x40000003, "cpu_core" },
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x44c009d7, 0x20000003, 0xf, 0x3, 0xff, 0x77 },
		  &real_skymont, 0xff, 0x77, 0x20000003, "cpu_atom" } } },
	{ "Core Ultra 7 355", 0xcc, 3, 0, {
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x4cce09d7, 0x40000004, 0x3b, 0x3, 0x3ff, 0xf },
		  &real_cougar_cove, 0x3ff, 0xf, 0x40000004, "cpu_core" },
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x4cce09d7, 0x20000004, 0x3f, 0x3, 0xff, 0x77 },
		  &real_darkmont, 0xff, 0x77, 0x20000004, "cpu_atom" } } },
	{ "Xeon Gold 5520+", 0xcf, 2, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xffdd4432, 0x1c30, 0, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Xeon Silver 4514Y", 0xcf, 2, 0x20, {
		{ { 0x8300805, 0xf, 0x8604, 0xffdd4432, 0x1c30, 0, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0, "cpu" } } },
	{ "Core 7 350", 0xd5, 1, 0x4, {
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x4cce09d7, 0x40000004, 0x3b, 0x3, 0x3ff, 0xf },
		  &real_cougar_cove, 0x3ff, 0xf, 0x40000004, "cpu_core" },
		{ { 0xd300806, 0x7, 0x8603, 0xfc18c430, 0x4cce09d7, 0x20000004, 0x3f, 0x3, 0xff, 0x77 },
		  &real_darkmont, 0xff, 0x77, 0x20000004, "cpu_atom" } } },
	{ "Core 9 273PQE", 0xd7, 0, 0, {
		{ { 0x8300805, 0xf, 0x8604, 0xfc1c4410, 0x401c10, 0, 0, 0, 0, 0 },
		  &real_golden_cove, 0xff, 0xf, 0, "cpu" } } },
};

#define for_each_real_core(core, cpu) \
	for (core = (cpu)->cores; core < (cpu)->cores + REAL_MAX_CORES && core->design; core++)

#endif
