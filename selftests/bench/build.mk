# SPDX-License-Identifier: MIT

bench-programs: $(BIN)/shapes

$(BIN)/bench-calls: private TEST_FLAGS := -lpfm
$(BIN)/bench-multiplex: private TEST_FLAGS := -static -nostartfiles -fno-stack-protector
$(BIN)/bench-multiplex: private TOOL_LDLIBS :=
