# SPDX-License-Identifier: MIT

# Static, so that its start adds little to a count.
guest-programs: $(BIN)/shapes
$(BIN)/shapes: selftests/workloads/shapes.c $(B)/libpmutap.a
	@mkdir -p $(@D)
	$(COMPILE) -static $< $(B)/libpmutap.a -o $@

guest-programs: $(BIN)/seeded
$(BIN)/seeded: selftests/workloads/seeded.c $(B)/libtools.a
	$(build_program)
