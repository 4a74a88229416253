# SPDX-License-Identifier: MIT

guest-programs: $(BIN)/shapes
$(BIN)/shapes: selftests/workloads/shapes.c $(B)/libtools.a
	$(build_program)
