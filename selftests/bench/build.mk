# SPDX-License-Identifier: MIT

bench-programs: $(BIN)/shapes

$(BIN)/bench-calls: private TEST_FLAGS := -lpfm
