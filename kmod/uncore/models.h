/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of memory controller, from client.c, pci.c, mmio.c and discovery.c. */
#ifndef PMUTAP_UNCORE_MODELS_H
#define PMUTAP_UNCORE_MODELS_H

#include "uncore/channel.h"

extern const struct pmutap_imc_model pmutap_imc_snb, pmutap_imc_tgl_l, pmutap_imc_tgl;
extern const struct pmutap_imc_model pmutap_imc_snb_ep, pmutap_imc_ivt, pmutap_imc_hsx;
extern const struct pmutap_imc_model pmutap_imc_bdx, pmutap_imc_skx;
extern const struct pmutap_imc_model pmutap_imc_icx;
extern const struct pmutap_imc_model pmutap_imc_spr, pmutap_imc_gnr;

#endif
