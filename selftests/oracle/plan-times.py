# SPDX-License-Identifier: MIT
"""plan-times.py PERF: the rows of selftests/bench/plan.sh."""
import os
import subprocess
import sys
import tempfile

import fake

RUNS = 7
TARGET = 30
CPUS = [('Sapphire Rapids', '6-8F-0', True), ('Skylake-SP', '6-55-4', False)]


def milliseconds(command, env=None):
    """The least CPU time that it takes. It must succeed."""
    times = []
    for _ in range(RUNS):
        child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        if status:
            sys.exit(f'{" ".join(command)} failed')
        times.append(1000 * (usage.ru_utime + usage.ru_stime))
    return min(times)


for title, cpu, topdown in CPUS:
    with tempfile.TemporaryDirectory() as root:
        fake.make_sysfs(root, True, False, topdown)
        for what, depth in ('top-down to level 3', 3), ('the whole top-down tree', 6):
            groups = ','.join(f'TopdownL{level + 1}' for level in range(depth))
            theirs = milliseconds([sys.argv[1], 'stat', '-a', '-M', groups, 'true'],
                                  fake.environment(root, cpu))
            ours = milliseconds(['build/selftests/bin/bench-plan', cpu, groups])
            print(f'planning {what}, {title}\tms, native\tperf 6.12\t{theirs:.1f}\t{ours:.2f}\t{TARGET}')
