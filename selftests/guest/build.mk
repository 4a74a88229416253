# SPDX-License-Identifier: MIT

$(BIN)/module-compat: selftests/guest/module-compat.c
	@mkdir -p $(@D)
	$(COMPILE) -m32 -static -Iselftests $< -o $@
