#!/bin/bash
# SPDX-License-Identifier: MIT
#
# A thread's own read; see thread.c.
exec selftests/vm -- bench-thread
