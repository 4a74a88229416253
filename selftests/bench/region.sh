#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A region's begin and end; see region.c.
exec selftests/vm -- bench-region
