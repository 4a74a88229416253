# SPDX-License-Identifier: MIT
#
# The examples include <pmutap.h>, as a program does once the library is installed.

$(B)/selftests/bin/count-self $(B)/selftests/bin/poller: private TEST_FLAGS := -Itools/lib
$(B)/selftests/bin/regions: private TEST_FLAGS := -Itools/lib -fopenmp
