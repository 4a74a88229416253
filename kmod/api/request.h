/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUTAP_REQUEST_H
#define PMUTAP_REQUEST_H

#include "measure/state.h"

bool pmutap_request_name_valid(const char name[PMUTAP_NAME_SIZE]);
int pmutap_request_accept(struct pmutap_measurement *m, struct pmutap_start *start,
			  const struct pmutap_rotation *rotation);

#endif
