/* SPDX-License-Identifier: MIT */
/*
 * The CPU models of family 6. cpus.c and kmod/core/model.c both include this file, each with its own
 * definition of MODEL(). The columns are:
 *
 *	the model number, and the first stepping for which the row holds; later steppings come later
 *	the memory controller, from enum pmutap_controller in kmod/core/model.h
 *	the design from design-rows.h; for a hybrid those of its P-, E- and low-power E-cores
 *	CLIENT or SERVER, with SIDE_CACHE if some parts have eDRAM or HBM, SYSTEM_CACHE if all have
 *	  a memory-side cache like Lunar Lake's, and NO_L3 if some E-cores have no L3
 *	the name of perf's directory of events, the title for people, and the generation
 */

#define CORES(...)	{ __VA_ARGS__ }

MODEL(0x2a, 0, SNB, CORES(&sandy_bridge), CLIENT,
	"sandybridge", "Sandy Bridge", "sandybridge"),
MODEL(0x2d, 0, SNB_EP, CORES(&sandy_bridge_ep), SERVER,
	"jaketown", "Sandy Bridge-EP", "sandybridge"),

MODEL(0x3a, 0, SNB, CORES(&ivy_bridge), CLIENT,
	"ivybridge", "Ivy Bridge", "ivybridge"),
MODEL(0x3e, 0, IVT, CORES(&ivy_bridge_ep), SERVER,
	"ivytown", "Ivy Bridge-EP", "ivybridge"),

MODEL(0x3c, 0, SNB, CORES(&haswell), CLIENT,
	"haswell", "Haswell", "haswell"),
MODEL(0x45, 0, SNB, CORES(&haswell), CLIENT,
	"haswell", "Haswell", "haswell"),
MODEL(0x46, 0, SNB, CORES(&haswell), CLIENT | SIDE_CACHE,
	"haswell", "Haswell", "haswell"),
MODEL(0x3f, 0, HSX, CORES(&haswell), SERVER,
	"haswellx", "Haswell-EP", "haswell"),

MODEL(0x3d, 0, SNB, CORES(&broadwell), CLIENT,
	"broadwell", "Broadwell", "broadwell"),
MODEL(0x47, 0, SNB, CORES(&broadwell), CLIENT | SIDE_CACHE,
	"broadwell", "Broadwell", "broadwell"),
MODEL(0x4f, 0, BDX, CORES(&broadwell), SERVER,
	"broadwellx", "Broadwell-EP", "broadwell"),
MODEL(0x56, 0, BDX, CORES(&broadwell_de), SERVER | XEON_D,
	"broadwellde", "Broadwell-DE", "broadwell"),

MODEL(0x5e, 0, SNB, CORES(&skylake), CLIENT | SIDE_CACHE,
	"skylake", "Skylake", "skylake"),
MODEL(0x4e, 0, SNB, CORES(&skylake), CLIENT | SIDE_CACHE,
	"skylake", "Skylake", "skylake"),
MODEL(0x8e, 0, SNB, CORES(&skylake), CLIENT | SIDE_CACHE,
	"skylake", "Kaby Lake", "skylake"),
MODEL(0x9e, 0, SNB, CORES(&skylake), CLIENT,
	"skylake", "Kaby Lake", "skylake"),
MODEL(0xa5, 0, SNB, CORES(&skylake), CLIENT,
	"skylake", "Comet Lake", "skylake"),
MODEL(0xa6, 0, SNB, CORES(&skylake), CLIENT,
	"skylake", "Comet Lake", "skylake"),
MODEL(0x55, 0, SKX, CORES(&skylake), SERVER,
	"skylakex", "Skylake-SP", "skylake"),
MODEL(0x55, 5, SKX, CORES(&skylake), SERVER,
	"cascadelakex", "Cascade Lake", "skylake"),

MODEL(0x7e, 0, SNB, CORES(&sunny_cove), CLIENT,
	"icelake", "Ice Lake", "icelake"),
MODEL(0x7d, 0, SNB, CORES(&sunny_cove), CLIENT,
	"icelake", "Ice Lake", "icelake"),
MODEL(0x6a, 0, ICX, CORES(&sunny_cove), SERVER,
	"icelakex", "Ice Lake-SP", "icelake"),
MODEL(0x6c, 0, ICX, CORES(&sunny_cove), SERVER,
	"icelakex", "Ice Lake-D", "icelake"),
MODEL(0x8c, 0, TGL_L, CORES(&sunny_cove), CLIENT,
	"tigerlake", "Tiger Lake", "icelake"),
MODEL(0x8d, 0, TGL, CORES(&sunny_cove), CLIENT,
	"tigerlake", "Tiger Lake", "icelake"),
MODEL(0xa7, 0, SNB, CORES(&sunny_cove), CLIENT,
	"rocketlake", "Rocket Lake", "icelake"),

MODEL(0x97, 0, TGL, CORES(&golden_cove, &gracemont), CLIENT,
	"alderlake", "Alder Lake", "alderlake"),
MODEL(0x9a, 0, TGL, CORES(&golden_cove, &gracemont), CLIENT,
	"alderlake", "Alder Lake", "alderlake"),
MODEL(0xb7, 0, TGL, CORES(&golden_cove, &gracemont), CLIENT,
	"alderlake", "Raptor Lake", "alderlake"),
MODEL(0xba, 0, TGL, CORES(&golden_cove, &gracemont), CLIENT,
	"alderlake", "Raptor Lake", "alderlake"),
MODEL(0xbf, 0, TGL, CORES(&golden_cove, &gracemont), CLIENT,
	"alderlake", "Raptor Lake", "alderlake"),
MODEL(0xbe, 0, TGL, CORES(&gracemont), CLIENT,
	"alderlaken", "Alder Lake-N", "alderlake"),

MODEL(0x8f, 0, SPR, CORES(&golden_cove), SERVER | SIDE_CACHE,
	"sapphirerapids", "Sapphire Rapids", "sapphirerapids"),
MODEL(0xcf, 0, SPR, CORES(&golden_cove), SERVER,
	"emeraldrapids", "Emerald Rapids", "sapphirerapids"),

MODEL(0xaa, 0, TGL, CORES(&redwood_cove, &crestmont), CLIENT | NO_L3,
	"meteorlake", "Meteor Lake", "meteorlake"),
MODEL(0xac, 0, TGL, CORES(&redwood_cove, &crestmont), CLIENT | NO_L3,
	"meteorlake", "Meteor Lake", "meteorlake"),
MODEL(0xb5, 0, TGL, CORES(&redwood_cove, &crestmont), CLIENT | NO_L3,
	"meteorlake", "Arrow Lake-U", "meteorlake"),

MODEL(0xad, 0, GNR, CORES(&redwood_cove), SERVER,
	"graniterapids", "Granite Rapids", "graniterapids"),
MODEL(0xae, 0, GNR, CORES(&redwood_cove), SERVER,
	"graniterapids", "Granite Rapids-D", "graniterapids"),

MODEL(0xaf, 0, GNR, CORES(&crestmont), SERVER,
	"sierraforest", "Sierra Forest", "sierraforest"),
MODEL(0xb6, 0, UNKNOWN, CORES(&crestmont), SERVER,
	"grandridge", "Grand Ridge", "sierraforest"),

MODEL(0xbd, 0, TGL, CORES(&lion_cove_lunar, &skymont), CLIENT | SYSTEM_CACHE | NO_L3,
	"lunarlake", "Lunar Lake", "lunarlake"),
MODEL(0xc6, 0, TGL, CORES(&lion_cove_arrow, &skymont), CLIENT,
	"arrowlake", "Arrow Lake", "lunarlake"),
MODEL(0xc5, 0, TGL, CORES(&lion_cove_arrow, &skymont, &crestmont), CLIENT | NO_L3,
	"arrowlake", "Arrow Lake-H", "lunarlake"),
