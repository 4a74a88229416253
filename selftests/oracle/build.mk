# SPDX-License-Identifier: MIT
#
# What compares Intel's metrics with perf's, natively: see compare.py.

ORACLE := $(B)/selftests/oracle

$(ORACLE)/preload.so: selftests/oracle/preload.c
	@mkdir -p $(@D)
	$(COMPILE) -U_FORTIFY_SOURCE -Iselftests -shared -fPIC $< -o $@

$(ORACLE)/values: selftests/oracle/values.c $(B)/libtools.a
	$(build_program)

native-tests bench-programs: $(ORACLE)/preload.so $(ORACLE)/values
