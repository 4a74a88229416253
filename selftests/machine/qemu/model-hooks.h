/* SPDX-License-Identifier: GPL-2.0 */
/* What hooks.patch calls from the rest of QEMU. */
#ifndef MODEL_HOOKS_H
#define MODEL_HOOKS_H

#include "model-plugin.h"

extern const struct plugin_model *model;
extern bool model_wants_accesses, model_wants_instructions;

/* The kinds of access already reported for the instruction being translated. */
extern unsigned int model_accesses_seen;

int64_t model_turn_length(CPUState *cpu);
void model_turn_ended(CPUState *cpu);
void model_ipi_sent(void);
bool model_pci_read(unsigned int bdf, unsigned int reg, unsigned int size, uint32_t *value);
bool model_pci_write(unsigned int bdf, unsigned int reg, unsigned int size, uint32_t value);
void apic_deliver_pmi(DeviceState *apic);

#endif
