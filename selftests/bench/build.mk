# SPDX-License-Identifier: MIT

$(BIN)/bench-calls: private TEST_FLAGS := -lpfm
