# SPDX-License-Identifier: MIT

bench-programs: $(BIN)/shapes

$(BIN)/bench-calls: private TEST_FLAGS := -lpfm
$(BIN)/bench-multiplex: private TEST_FLAGS := -static -nostartfiles -fno-stack-protector
$(BIN)/bench-multiplex: private TOOL_LDLIBS :=
$(BIN)/bench-plan: private TEST_FLAGS := -Wl,--wrap=pmutap_measurement_open,--wrap=pmutap_measurement_info
