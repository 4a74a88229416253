# SPDX-License-Identifier: MIT
#
# A consistent log of "perf stat -I 100 -A" on 8 CPUs. Set "intervals", and "form" to
# text, csv or json.
BEGIN {
	n = split("cycles instructions cache-references cache-misses mem_load_retired.l2_miss " \
		  "mem_load_retired.l3_hit mem_load_retired.l3_miss", event, " ")
	split("2000 3000 30 10 20 15 5", weight, " ")
	if (form == "text")
		format = "%16.9f CPU%-4d %18d      %-32s #    1.234 M/sec\n"
	else if (form == "csv")
		format = "%16.9f,CPU%d,%d,,%s,100000000,100.00,1.234,M/sec\n"
	else
		format = "{\"interval\" : %.9f, \"cpu\" : \"%d\", \"counter-value\" : \"%d.000000\", " \
			 "\"unit\" : \"\", \"event\" : \"%s\", \"event-runtime\" : 100000000, " \
			 "\"pcnt-running\" : 100.00, \"metric-value\" : \"1.234000\", " \
			 "\"metric-unit\" : \"M/sec\"}\n"
	for (i = 1; i <= intervals; i++)
		for (e = 1; e <= n; e++)
			for (cpu = 0; cpu < 8; cpu++)
				printf format, i / 10, cpu, weight[e] * (50000 + (i * 7919 + cpu) % 50000), event[e]
}
