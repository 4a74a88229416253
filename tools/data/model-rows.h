/* SPDX-License-Identifier: MIT */
/*
 * The CPU models of family 6. cpus.c and kmod/model.c both include this file, each with its own
 * definition of MODEL(). The columns are:
 *
 *	the model number, and the first stepping for which the row holds; later steppings come later
 *	the name of perf's directory of events, the title for people, and the generation
 *	CLIENT or SERVER, with SIDE_CACHE if some parts have eDRAM, HBM or a system cache
 *	the memory controller, from enum pmutap_controller in kmod/model.h
 *	the design from design-rows.h; for a hybrid those of its P-, E- and low-power E-cores
 */

MODEL(0x2a, 0, "sandybridge", "Sandy Bridge", "sandybridge", CLIENT, SNB, &sandy_bridge),
MODEL(0x2d, 0, "jaketown", "Sandy Bridge-EP", "sandybridge", SERVER, SNB_EP, &sandy_bridge_ep),

MODEL(0x3a, 0, "ivybridge", "Ivy Bridge", "ivybridge", CLIENT, SNB, &ivy_bridge),
MODEL(0x3e, 0, "ivytown", "Ivy Bridge-EP", "ivybridge", SERVER, IVT, &ivy_bridge_ep),

MODEL(0x3c, 0, "haswell", "Haswell", "haswell", CLIENT, SNB, &haswell),
MODEL(0x45, 0, "haswell", "Haswell", "haswell", CLIENT, SNB, &haswell),
MODEL(0x46, 0, "haswell", "Haswell", "haswell", CLIENT | SIDE_CACHE, SNB, &haswell),
MODEL(0x3f, 0, "haswellx", "Haswell-EP", "haswell", SERVER, HSX, &haswell),

MODEL(0x3d, 0, "broadwell", "Broadwell", "broadwell", CLIENT, SNB, &broadwell),
MODEL(0x47, 0, "broadwell", "Broadwell", "broadwell", CLIENT | SIDE_CACHE, SNB, &broadwell),
MODEL(0x4f, 0, "broadwellx", "Broadwell-EP", "broadwell", SERVER, BDX, &broadwell),
MODEL(0x56, 0, "broadwellde", "Broadwell-DE", "broadwell", SERVER | XEON_D, BDX, &broadwell_de),

MODEL(0x5e, 0, "skylake", "Skylake", "skylake", CLIENT | SIDE_CACHE, SNB, &skylake),
MODEL(0x4e, 0, "skylake", "Skylake", "skylake", CLIENT | SIDE_CACHE, SNB, &skylake),
MODEL(0x8e, 0, "skylake", "Kaby Lake", "skylake", CLIENT | SIDE_CACHE, SNB, &skylake),
MODEL(0x9e, 0, "skylake", "Kaby Lake", "skylake", CLIENT, SNB, &skylake),
MODEL(0xa5, 0, "skylake", "Comet Lake", "skylake", CLIENT, SNB, &skylake),
MODEL(0xa6, 0, "skylake", "Comet Lake", "skylake", CLIENT, SNB, &skylake),
MODEL(0x55, 0, "skylakex", "Skylake-SP", "skylake", SERVER, SKX, &skylake),
MODEL(0x55, 5, "cascadelakex", "Cascade Lake", "skylake", SERVER, SKX, &skylake),

MODEL(0x7e, 0, "icelake", "Ice Lake", "icelake", CLIENT, SNB, &sunny_cove),
MODEL(0x7d, 0, "icelake", "Ice Lake", "icelake", CLIENT, SNB, &sunny_cove),
MODEL(0x6a, 0, "icelakex", "Ice Lake-SP", "icelake", SERVER, ICX, &sunny_cove),
MODEL(0x6c, 0, "icelakex", "Ice Lake-D", "icelake", SERVER, ICX, &sunny_cove),
MODEL(0x8c, 0, "tigerlake", "Tiger Lake", "icelake", CLIENT, TGL_L, &sunny_cove),
MODEL(0x8d, 0, "tigerlake", "Tiger Lake", "icelake", CLIENT, TGL, &sunny_cove),
MODEL(0xa7, 0, "rocketlake", "Rocket Lake", "icelake", CLIENT, SNB, &sunny_cove),

MODEL(0x97, 0, "alderlake", "Alder Lake", "alderlake", CLIENT, TGL, &golden_cove, &gracemont),
MODEL(0x9a, 0, "alderlake", "Alder Lake", "alderlake", CLIENT, TGL, &golden_cove, &gracemont),
MODEL(0xb7, 0, "alderlake", "Raptor Lake", "alderlake", CLIENT, TGL, &golden_cove, &gracemont),
MODEL(0xba, 0, "alderlake", "Raptor Lake", "alderlake", CLIENT, TGL, &golden_cove, &gracemont),
MODEL(0xbf, 0, "alderlake", "Raptor Lake", "alderlake", CLIENT, TGL, &golden_cove, &gracemont),
MODEL(0xbe, 0, "alderlaken", "Alder Lake-N", "alderlake", CLIENT, TGL, &gracemont),

MODEL(0x8f, 0, "sapphirerapids", "Sapphire Rapids", "sapphirerapids",
      SERVER | SIDE_CACHE, SPR, &golden_cove),
MODEL(0xcf, 0, "emeraldrapids", "Emerald Rapids", "sapphirerapids", SERVER, SPR, &golden_cove),

MODEL(0xaa, 0, "meteorlake", "Meteor Lake", "meteorlake", CLIENT, TGL, &redwood_cove, &crestmont),
MODEL(0xac, 0, "meteorlake", "Meteor Lake", "meteorlake", CLIENT, TGL, &redwood_cove, &crestmont),
MODEL(0xb5, 0, "meteorlake", "Arrow Lake-U", "meteorlake", CLIENT, TGL, &redwood_cove, &crestmont),

MODEL(0xad, 0, "graniterapids", "Granite Rapids", "graniterapids", SERVER, GNR, &redwood_cove),
MODEL(0xae, 0, "graniterapids", "Granite Rapids-D", "graniterapids", SERVER, GNR, &redwood_cove),

MODEL(0xaf, 0, "sierraforest", "Sierra Forest", "sierraforest", SERVER, GNR, &crestmont),
MODEL(0xb6, 0, "grandridge", "Grand Ridge", "sierraforest", SERVER, UNKNOWN, &crestmont),

MODEL(0xbd, 0, "lunarlake", "Lunar Lake", "lunarlake",
      CLIENT | SIDE_CACHE, TGL, &lion_cove_lunar, &skymont),
MODEL(0xc6, 0, "arrowlake", "Arrow Lake", "lunarlake", CLIENT, TGL, &lion_cove_arrow, &skymont),
MODEL(0xc5, 0, "arrowlake", "Arrow Lake-H", "lunarlake",
      CLIENT, TGL, &lion_cove_arrow, &skymont, &crestmont),
