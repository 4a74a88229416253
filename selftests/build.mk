# SPDX-License-Identifier: MIT
#
# Test programs, and the targets that run them.

BIN := $(B)/selftests/bin
programs = $(patsubst $(1)/%.c,$(2)%,$(wildcard $(1)/*.c))
NATIVE_TESTS := $(call programs,selftests/native,$(B)/selftests/native/)
GUEST_PROGRAMS := $(call programs,selftests/guest,$(BIN)/) \
		  $(call programs,selftests/bench,$(BIN)/bench-) \
		  $(call programs,tools/examples,$(BIN)/)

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

.PHONY: native-tests guest-programs lint
native-tests: tools $(NATIVE_TESTS)
guest-programs: tools $(GUEST_PROGRAMS)

lint:
	selftests/lint
