# SPDX-License-Identifier: MIT

# For the checksums of recordings.
TOOL_LDLIBS += -lz
