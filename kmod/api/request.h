/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_REQUEST_H
#define PMUTAP_REQUEST_H

#include "measure/measurement.h"

bool pmutap_request_name_valid(const char name[PMUTAP_NAME_SIZE]);
int pmutap_request_accept(struct pmutap_measurement *m, struct pmutap_start *start);
int pmutap_request_refuse(struct pmutap_error *error, enum pmutap_reason reason,
			  const struct pmutap_measurement *holder);

#endif
