#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Context switches; see switch.c.
exec selftests/vm -- bench-switch
