# SPDX-License-Identifier: MIT
#
# Programs for the guest's PATH. They are static, so that starting one adds
# only a few thousand instructions to a count.

vm-programs: $(BIN)/machinectl $(BIN)/workload

$(BIN)/machinectl: selftests/machine/guest/machinectl.c
$(BIN)/workload: selftests/workloads/workload.c
$(BIN)/machinectl $(BIN)/workload:
	@mkdir -p $(@D)
	$(COMPILE) -static $(filter %.c,$^) -o $@
