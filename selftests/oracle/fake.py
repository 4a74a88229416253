# SPDX-License-Identifier: MIT
"""Runs perf natively as if it were on an Intel CPU with two threads, on the counts of counts.h."""
import os
import resource
from pathlib import Path

FORMAT = {
    'event': 'config:0-7', 'umask': 'config:8-15', 'edge': 'config:18', 'pc': 'config:19',
    'any': 'config:21', 'inv': 'config:23', 'cmask': 'config:24-31',
    'offcore_rsp': 'config1:0-63', 'ldlat': 'config1:0-15', 'frontend': 'config1:0-23',
}
TOPDOWN = ['retiring', 'bad-spec', 'fe-bound', 'be-bound',
           'heavy-ops', 'br-mispredict', 'fetch-lat', 'mem-bound']


def core_pmu(name, number, cpus, topdown):
    files = {f'format/{term}': bits for term, bits in FORMAT.items()}
    files['type'] = number
    if cpus:
        files['cpus'] = cpus
    if topdown:
        files['events/slots'] = 'event=0x00,umask=0x4'
        for i, leaf in enumerate(TOPDOWN):
            files[f'events/topdown-{leaf}'] = f'event=0x00,umask={0x80 + i:#x}'
    return {f'bus/event_source/devices/{name}/{path}': text for path, text in files.items()}


def make_sysfs(root, smt, hybrid, topdown):
    """The types of the PMUs are those that preload.c knows."""
    if hybrid:
        files = core_pmu('cpu_core', 4, '0', topdown) | core_pmu('cpu_atom', 10, '1', False)
    else:
        files = core_pmu('cpu', 4, None, topdown)
    msr = {'type': 11, 'format/event': 'config:0-63', 'events/tsc': 'event=0x00',
           'events/aperf': 'event=0x01'}
    files |= {f'bus/event_source/devices/msr/{path}': text for path, text in msr.items()}
    cpus = {'online': '0-1', 'present': '0-1', 'possible': '0-1', 'smt/active': int(smt)}
    for cpu in 0, 1:
        topology = {'physical_package_id': 0, 'die_id': 0, 'core_id': 0 if smt else cpu,
                    'package_cpus_list': '0-1', 'die_cpus_list': '0-1',
                    'core_cpus_list': '0-1' if smt else cpu}
        cpus |= {f'cpu{cpu}/topology/{name}': text for name, text in topology.items()}
    files |= {f'devices/system/cpu/{path}': text for path, text in cpus.items()}
    for path, text in files.items():
        (Path(root) / path).parent.mkdir(parents=True, exist_ok=True)
        (Path(root) / path).write_text(f'{text}\n')


def environment(root, cpuid):
    """Also raises the limit on descriptors, of which perf takes one for each event and CPU."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536), hard))
    return os.environ | {
        'SYSFS_PATH': str(root), 'PERF_CPUID': f'GenuineIntel-{cpuid}', 'PERF_CONFIG': '/dev/null',
        'LD_PRELOAD': os.path.abspath('build/selftests/oracle/preload.so'), 'LC_ALL': 'C',
    }
