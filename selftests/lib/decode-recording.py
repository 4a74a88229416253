# SPDX-License-Identifier: MIT
"""Reads a whole recording as Documentation/recording-format.md says, sharing no code with pmutap.

decode-recording.py FILE prints one JSON object: the number of samples, the duration, and for
each metric and scope the total (null for a ratio) and the quality. Of the flags it knows only
STOPPED and OFFLINE, and it refuses a file with any other. It scales a rotating counter by time
alone, so it gives another estimate than pmutap; "counted" is what the counters saw.
"""
import json
import struct
import sys
import zlib

STOPPED, OFFLINE = 1, 2
QUALITIES = ["exact", "estimated", "partial", "suspect", "unavailable"]


def blocks(data):
    assert data[:8] == b"\x89PMUTAP\n"
    at = 8
    while at < len(data):
        kind, size, crc = struct.unpack_from("<4sII", data, at)
        payload = data[at + 16:at + 16 + size]
        assert zlib.crc32(payload) == crc
        yield kind, payload
        at += 16 + size


def varints(payload):
    number = shift = 0
    for byte in payload:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield number
            number = shift = 0


def signed(number):
    return number >> 1 ^ -(number & 1)


def read_sets(numbers, unit):
    """Keeps only the run time of each set."""
    for each in range(len(unit["turns"])):
        words = [signed(next(numbers)) for _ in range(next(numbers))]
        unit["turns"][each] += sum(words[1:2])


def read_samples(payload, units, period):
    """Leaves the latest time and totals in the block's CPU or socket."""
    numbers = varints(payload)
    unit, _lost = units[next(numbers)], next(numbers)
    unit["time"], unit["totals"] = 0, [0] * len(unit["totals"])
    unit["run"], unit["turns"] = 0, [0] * len(unit["turns"])
    for tag in numbers:
        if tag & 1:
            unit["flags"] |= next(numbers)
        duration = tag // 2 * period + signed(next(numbers))
        unit["time"] += duration
        unit["run"] += duration + signed(next(numbers))
        unit["totals"] = [total + next(numbers) for total in unit["totals"]]
        read_sets(numbers, unit)
        unit["samples"] += 1
    assert not unit["flags"] & ~(STOPPED | OFFLINE)


def scopes(units, source):
    found = {}
    for unit in units:
        if unit["source"] != source:
            continue
        names = [f"S{unit['id']}"] if source == "socket" else [f"S{unit['socket']}", f"CPU{unit['id']}"]
        for name in ["all"] + names:
            found.setdefault(name, []).append(unit)
    # A machine with one socket has no row for it.
    if "S1" not in found:
        del found["S0"]
    return found


def value(metric, scope, members):
    qualities = [metric.get("quality", "exact")]
    if scope.startswith("CPU"):
        qualities.append(metric.get("cpu-quality", "exact"))
    if any(unit["flags"] & OFFLINE for unit in members):
        qualities.append("partial")
    total = counted = 0
    for term in metric["sum"]:
        count = sum(unit["totals"][term["counter"]] for unit in members) * term.get("factor", 1)
        each = members[0]["sets"][term["counter"]]
        counted += count
        run = sum(unit["run"] for unit in members)
        turns = run if each is None else sum(unit["turns"][each] for unit in members)
        if turns < run:
            qualities.append("estimated" if turns else "unavailable")
            count = count * run // max(turns, 1)
        total += count
    return {"metric": metric["name"], "scope": scope, "total": None if "per" in metric else total,
            "counted": counted,
            "quality": max(qualities, key=QUALITIES.index)}


def empty_unit(source):
    nr_counters = len(source["counters"])
    return {"flags": 0, "samples": 0, "totals": [0] * nr_counters, "turns": [0] * source.get("sets", 0),
            "sets": [event.get("set") for event in source.get("events", [{}] * nr_counters)]}


def main():
    with open(sys.argv[1], "rb") as file:
        (first, text), *middle, (last, _) = blocks(file.read())
    assert (first, last) == (b"DESC", b"DONE")
    description = json.loads(text)
    units = [{**unit, "source": source, **empty_unit(description[source])}
             for source in ("cpu", "socket") for unit in description[source]["units"]]
    for kind, payload in middle:
        if kind[:1].islower():
            continue
        assert kind == b"SAMP"
        read_samples(payload, units, description["period-ns"])
    json.dump({
        "samples": sum(unit["samples"] for unit in units),
        "duration-ns": max(unit["time"] for unit in units),
        "values": [value(metric, scope, members) for metric in description["metrics"]
                   for scope, members in scopes(units, metric["source"]).items()],
    }, sys.stdout)


main()
