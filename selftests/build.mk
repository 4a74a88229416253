# SPDX-License-Identifier: MIT
#
# Test programs, and the targets that run them.

BIN := $(B)/selftests/bin
programs = $(patsubst $(1)/%.c,$(2)%,$(wildcard $(1)/*.c))

# Set TEST_FLAGS for a single program to give it more flags or libraries.
define build_program
@mkdir -p $(@D)
$(COMPILE) -Iselftests $(LDFLAGS) -Wl,--as-needed $< $(B)/libtools.a $(TOOL_LDLIBS) \
	$(TEST_FLAGS) -o $@
endef

$(B)/selftests/native/%: selftests/native/%.c $(B)/libtools.a
	$(build_program)
$(BIN)/%: selftests/guest/%.c $(B)/libtools.a
	$(build_program)
$(BIN)/bench-%: selftests/bench/%.c $(B)/libtools.a
	$(build_program)
$(BIN)/%: tools/examples/%.c $(B)/libtools.a
	$(build_program)
$(BIN)/released-%: selftests/released/%.c $(B)/libtools.a
	$(build_program)

.PHONY: native-tests vm-programs guest-programs bench-programs
native-tests: tools $(call programs,selftests/native,$(B)/selftests/native/)
# What every guest has. Unlike the tests, these need no more packages than the product.
vm-programs: tools $(call programs,tools/examples,$(BIN)/) \
	     $(call programs,selftests/released,$(BIN)/released-)
guest-programs: vm-programs $(call programs,selftests/guest,$(BIN)/)
bench-programs: vm-programs $(call programs,selftests/bench,$(BIN)/bench-)

.PHONY: lint check check-full check-hardware bench demo
PACKAGES = $(notdir $(wildcard selftests/packages/check-*))
PARALLEL = $(MAKE) --no-print-directory -s -j$(shell nproc)

lint:
	@selftests/install-packages build check-lint
	selftests/lint

# The packages come first, because what gets built depends on what is installed.
check check-full:
	@selftests/install-packages build machine $(PACKAGES)
	@$(PARALLEL) native-tests guest-programs bench-programs
	@$(if $(filter check-full,$@),PMUTAP_FULL=1) selftests/run $(TESTS)

bench:
	@selftests/install-packages build machine bench
	@$(PARALLEL) bench-programs
	@selftests/run-bench $(BENCHES)

# For a real Intel machine, of any distribution: installs nothing, and loads nothing.
check-hardware: tools $(BIN)/workload $(BIN)/count-self
	@selftests/hardware-report pmutap-report.txt

demo:
	@selftests/demo
