/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_IMC_VIEW_H
#define PMUTAP_IMC_VIEW_H

#include "measure/measurement.h"

/* These do nothing for a measurement without the controller. Free the views with kfree(). */
int pmutap_imc_views_create(struct pmutap_measurement *m);
void pmutap_imc_views_start(struct pmutap_measurement *m);
void pmutap_imc_views_snapshot(struct pmutap_measurement *m);
void pmutap_imc_views_stop(struct pmutap_measurement *m);
u32 pmutap_imc_views_step(const struct pmutap_measurement *m);

#endif
