#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Reading one page on the host; see page.c.
make -s build/selftests/bin/bench-page >&2 && exec build/selftests/bin/bench-page
