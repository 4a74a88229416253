// SPDX-License-Identifier: MIT
/* The planner, on known situations and against a search that tries everything. */
#include "lib/events.h"
#include "events/text.h"

#define MAX_RANDOM	11	/* events of a random list */
#define IMPOSSIBLE	99

static struct pmutap_plan plan;

static int plan_with(const char *text, const struct pmutap_hint *hints, unsigned int nr_hints)
{
	pmutap_plan_free(&plan);
	tap_require(!parse(text));
	return pmutap_plan_make(&plan, &list, hints, nr_hints);
}

static int plan_of(const char *text)
{
	return plan_with(text, NULL, 0);
}

static const struct pmutap_event *planned(unsigned int index)
{
	return &plan.events[plan.index[index]];
}

#define FIVE	"mem_load_retired.l1_hit,mem_load_retired.l1_miss,mem_load_retired.l2_hit," \
		"mem_load_retired.l2_miss,mem_load_retired.l3_hit"
#define MASKS	"ocr:offcore_rsp=0x10001,ocr:offcore_rsp=0x10002,ocr:offcore_rsp=0x10004"
#define SIX	"r1c2,r2c2,r1c4,r2c4,r8c4,r1c5"

static void test_refusals(void)
{
	char text[8192] = "r100148";

	use_cpu("6-97");
	tap_ok(plan_of("{" FIVE "}") == -ENOSPC && !plan.events && strstr(pmutap_errmsg(), "l1_hit") &&
	       strstr(pmutap_errmsg(), "l1_miss") && strstr(pmutap_errmsg(), "l2_hit") &&
	       strstr(pmutap_errmsg(), "l2_miss") && strstr(pmutap_errmsg(), "l3_hit") &&
	       strstr(pmutap_errmsg(), "counters 0-3"), "five that need counters 0 to 3 are named");
	tap_ok(!plan_of("{" FIVE "}:W") && plan.nr_sets == 2, "a weak group is split instead");
	tap_ok(plan_of("{" FIVE "}:D") == -ENOSPC, "and five pinned ones are refused");
	tap_ok(plan_of("{" MASKS "}") == -ENOSPC && strstr(pmutap_errmsg(), "only two"),
	       "three offcore masks in a group are refused");
	tap_ok(!plan_of(MASKS) && plan.nr_sets == 2, "outside a group they take turns");

	use_cpu("6-3C");
	tap_ok(plan_of("l1d_pend_miss.pending:D,cycle_activity.cycles_l1d_pending") == -ENOSPC &&
	       strstr(pmutap_errmsg(), "counter 2"), "a pinned event that blocks another is refused");
	text[0] = '\0';
	for (unsigned int i = 0; i < PMUTAP_MAX_SETS; i++)
		pmutap_append(text, sizeof(text), "r148:c%u,", i);
	text[strlen(text) - 1] = '\0';
	tap_ok(!plan_of(text) && plan.nr_sets == PMUTAP_MAX_SETS,
	       "the limit of sets can be reached");
	strcat(text, ",r148:u");
	tap_equal(plan_of(text), -E2BIG, "but not passed");
}

static void test_quirks(void)
{
	__u32 counters = 0;

	use_cpu("6-2D/nosmt");
	tap_ok(!plan_of("LLC-loads," SIX) && !plan.nr_sets && planned(0)->on->counters == 0xf &&
	       planned(1)->on->counters == 0xff, "with SMT off, offcore events stay on 0 to 3");

	use_cpu("6-3D/nosmt");
	tap_ok(!plan_of(SIX) && !plan.nr_sets, "Broadwell without SMT counts six events at once");
	tap_require(!plan_of("{" SIX "}:uW"));
	for (unsigned int i = 0; i < 6; i++)
		counters |= planned(i)->on->counters;
	tap_ok(plan.nr_sets == 2 && counters == 0xf,
	       "but keeps user-only ones off counters 4 to 7");
}

static void test_always(void)
{
	struct pmutap_event pass[16];
	bool right = true;

	use_cpu("6-3C");
	tap_require(!plan_of("duration_time,cycles,cs,data_reads,r1b7,r148,branches:D," SIX));
	tap_ok(plan.needs_imc && plan.nr_events == 10 && plan.index[0] < 0 && plan.index[3] < 0 &&
	       plan.index[4] < 0, "only what CPUs count goes to the module");
	tap_ok(planned(1)->set == PMUTAP_SET_ALWAYS &&
		       planned(1)->on->counters == PMUTAP_FIXED(1) &&
		       planned(2)->set == PMUTAP_SET_ALWAYS,
	       "fixed and software events do not rotate");
	tap_ok(planned(6)->set == PMUTAP_SET_ALWAYS && powerof2(planned(6)->on->counters) &&
	       planned(6)->on->counters != 0x4 && plan.nr_sets == 3,
	       "a pinned event is tied to a counter that no set depends on");

	pmutap_plan_pass(&plan, 1, pass);
	for (unsigned int i = 0; i < plan.nr_events; i++)
		right &= pass[i].set == PMUTAP_SET_ALWAYS &&
			 !memcmp(pass[i].on, plan.events[i].on, sizeof(pass[i].on)) ==
			 (plan.events[i].set == 1 || plan.events[i].set == PMUTAP_SET_ALWAYS);
	tap_ok(right, "a pass has one set, and the events that always count");
}

static void hold(unsigned int counter, __u64 config)
{
	struct pmutap_core_type *type = machine.info.type;

	type->free &= ~BIT(counter);
	type->shared |= BIT(counter);
	type->held[counter].config = config | LEVELS;
	type->held[counter].counters = BIT(counter);
}

static void test_neighbours(void)
{
	use_cpu("6-3C");
	hold(2, 0x1c2);
	machine.info.type->free &= ~0x1;
	tap_ok(!plan_of(SIX) && plan.nr_sets == 3 && planned(0)->set == PMUTAP_SET_ALWAYS,
	       "an equal event joins a neighbour's counter, and five share the two that are free");
	tap_ok(plan_of("l1d_pend_miss.pending") == -EBUSY && strstr(pmutap_errmsg(), "l1d_pend_miss"),
	       "an event whose only counter is held is refused as busy");
}

static void test_hints(void)
{
	const struct pmutap_hint hints[] = {
		{ (unsigned int[]){ 0, 5, 7 }, 3 }, { (unsigned int[]){ 1, 2, 3 }, 3 },
		{ (unsigned int[]){ 4, 6 }, 2 }, { (unsigned int[]){ 7, 4 }, 2 },
	};

	use_cpu("6-3C");
	tap_require(!plan_with(SIX ",r1b0,r2b0", hints, ARRAY_SIZE(hints)));
	tap_ok(planned(0)->set == planned(5)->set && planned(5)->set == planned(7)->set &&
	       planned(1)->set == planned(2)->set && planned(2)->set == planned(3)->set &&
	       planned(7)->set == planned(4)->set, "hinted events share a set");
	tap_equal(plan.nr_sets, 2, "a hint that would cost a set is dropped");
}

static void test_largest(void)
{
	struct pmutap_table table;
	unsigned int offcore = 0;

	use_cpu("cascadelakex");
	table = table_of(0);
	pmutap_plan_free(&plan);
	pmutap_list_free(&list);
	for (unsigned int i = 0; i < table.nr_entries && offcore < 500; i++) {
		const struct pmutap_entry *entry = &table.entries[i];

		if (entry->msr != 0x1a6 ||
		    pmutap_table_match(&table, 0, 0, entry->msr_value) != entry)
			continue;
		tap_require(!pmutap_list_parse(&list, pmutap_entry_name(entry)));
		offcore++;
	}
	for (unsigned int i = 0; list.nr_events < PMUTAP_MAX_EVENTS; i++) {
		char text[32];

		snprintf(text, sizeof(text), "r%x24:c%u", i % 256, i / 256);
		tap_require(!pmutap_list_parse(&list, text));
	}
	tap_ok(!pmutap_plan_make(&plan, &list, NULL, 0) && plan.nr_sets == 1024 / 4,
	       "1,024 events, 500 of them offcore, fill four counters 256 times");
}

/* The reference from here on: it tries every counter for every event, and every partition. */

static bool same(const struct pmutap_encoding *a, const struct pmutap_encoding *b, unsigned int n)
{
	if (n >= PMUTAP_NR_GENERAL)
		return !((a->config ^ b->config) & LEVELS);
	return a->config == b->config && a->extra_value == b->extra_value;
}

/* @on has the events' encodings on one core type, and @user what each counter is set to. */
static bool assign(const struct pmutap_encoding **on, unsigned int nr, __u32 free,
		   const struct pmutap_encoding *user[PMUTAP_NR_COUNTERS])
{
	for (unsigned int n = 0; nr && n < PMUTAP_NR_COUNTERS; n++) {
		const struct pmutap_encoding *before = user[n];
		bool found;

		if (!((*on)->counters & BIT(n)) ||
		    (before ? !same(before, *on, n) : !(free & BIT(n))))
			continue;
		user[n] = *on;
		found = assign(on + 1, nr - 1, free, user);
		user[n] = before;
		if (found)
			return true;
	}
	return !nr;
}

static bool type_fits(const struct pmutap_event *events, unsigned int subset, unsigned int type)
{
	const struct pmutap_core_type *core = &machine.info.type[type];
	const struct pmutap_encoding *on[MAX_RANDOM], *user[PMUTAP_NR_COUNTERS] = {};
	unsigned int nr = 0, nr_distinct = 0, values[3] = {};
	__u32 reachable = 0;

	for (unsigned int i = 0; subset >> i; i++) {
		const struct pmutap_encoding *next = &events[i].on[type];
		bool new_value = true, distinct = true;

		if (!(subset & BIT(i)) || !next->counters)
			continue;
		for (unsigned int j = 0; j < nr; j++) {
			new_value &= on[j]->extra != next->extra ||
				     on[j]->extra_value != next->extra_value;
			distinct &= !same(on[j], next, 0) && !(next->counters & PMUTAP_ALL_FIXED);
		}
		values[next->extra] += new_value;
		nr_distinct += distinct;
		reachable |= next->counters;
		on[nr++] = next;
	}
	for (unsigned int n = 0; n < PMUTAP_NR_COUNTERS; n++)
		user[n] = core->shared & BIT(n) ? &core->held[n] : NULL;
	return nr_distinct <= (unsigned int)__builtin_popcount(reachable) &&
	       values[PMUTAP_EXTRA_OFFCORE] <=
		       (unsigned int)__builtin_popcount(core->extras_free & 3) &&
	       values[PMUTAP_EXTRA_FRONTEND] <= 1 && assign(on, nr, core->free, user);
}

static bool fits(const struct pmutap_event *events, unsigned int subset)
{
	for (unsigned int type = 0; type < machine.info.nr_types; type++)
		if (!type_fits(events, subset, type))
			return false;
	return true;
}

static bool splits_a_group(unsigned int subset)
{
	for (unsigned int i = 1; i < list.nr_events; i++)
		if (list.events[i].group && list.events[i].group == list.events[i - 1].group &&
		    !(subset & BIT(i)) != !(subset & BIT(i - 1)))
			return true;
	return false;
}

static unsigned int fewest_sets(void)
{
	static unsigned char fewest[1 << MAX_RANDOM];
	static bool fitting[1 << MAX_RANDOM] = { true };
	struct pmutap_event events[MAX_RANDOM];
	unsigned int all = BIT(list.nr_events) - 1;

	for (unsigned int i = 0; i < list.nr_events; i++)
		memcpy(events[i].on, list.events[i].on, sizeof(events[i].on));
	for (unsigned int subset = 1; subset <= all; subset++) {
		fitting[subset] = true;
		for (unsigned int left = subset; left; left &= left - 1)
			fitting[subset] &= fitting[subset & ~(left & -left)];
		fitting[subset] = fitting[subset] && fits(events, subset);
		fewest[subset] = IMPOSSIBLE;
		if (splits_a_group(subset))
			continue;
		for (unsigned int set = subset; set; set = (set - 1) & subset)
			if (fitting[set] && fewest[subset & ~set] + 1 < fewest[subset])
				fewest[subset] = fewest[subset & ~set] + 1;
	}
	return fewest[all];
}

/* Each set fits beside the events that always count, and no group is split. */
static bool plan_is_valid(void)
{
	unsigned int always = 0, sets[MAX_RANDOM] = {};
	bool valid = true;

	for (unsigned int i = 0; i < plan.nr_events; i++) {
		__u32 set = plan.events[i].set;

		*(set == PMUTAP_SET_ALWAYS ? &always : &sets[set]) |= BIT(i);
		for (unsigned int type = 0; type < machine.info.nr_types; type++) {
			__u32 own = plan.events[i].on[type].counters;
			__u32 allowed = list.events[i].on[type].counters;

			valid &= !(own & ~allowed) && !own == !allowed &&
				 (set != PMUTAP_SET_ALWAYS || !plan.nr_sets || powerof2(own));
		}
		for (unsigned int j = 0; list.events[i].group && j < i; j++)
			valid &= list.events[j].group != list.events[i].group ||
				 set == plan.events[j].set || set == PMUTAP_SET_ALWAYS ||
				 always & BIT(j);
	}
	for (unsigned int set = 0; set < MAX(plan.nr_sets, 1); set++)
		valid &= fits(plan.events, always | sets[set]);
	return valid;
}

/* Mostly events that compete: those with few counters, a fixed one or a further MSR. */
static void add_random_event(char *text, size_t size)
{
	static const char *const levels[] = { "", "", "", ":u", ":k" };
	struct pmutap_table table = table_of(random() % machine.info.nr_types);
	int wish = random() % 8;

	for (int tries = 0;; tries++) {
		const struct pmutap_entry *entry = &table.entries[random() % table.nr_entries];
		bool wanted = wish == 0 ? entry->counters & PMUTAP_ALL_FIXED :
			      wish == 1 ? __builtin_popcount(entry->counters) < 4 :
			      wish <= 3 ? entry->msr : !entry->msr;

		if ((wanted || tries > 500) && !parse(pmutap_entry_name(entry)) &&
		    !list.events->unsupported) {
			pmutap_append(text, size, "%s%s", pmutap_entry_name(entry),
				      levels[random() % 5]);
			return;
		}
	}
}

static void make_random_list(char *text, size_t size)
{
	text[0] = '\0';
	for (int left = 5 + random() % (MAX_RANDOM - 4); left;) {
		int members = random() % 3 ? 1 : 2 + random() % 2;

		members = MIN(members, left);
		left -= members;
		pmutap_append(text, size, "%s", members > 1 ? "{" : "");
		for (int i = 0; i < members; i++) {
			size_t first = strcspn(text, ",}"), brace = *text == '{';

			/* Now and then the first event again. */
			if (text[first] && !(random() % 10))
				strncat(text, strndupa(text + brace, first - brace), first);
			else
				add_random_event(text, size);
			pmutap_append(text, size, "%s", i + 1 < members ? "," : "");
		}
		pmutap_append(text, size, "%s%s", members > 1 ? "}" : "", left ? "," : "");
	}
}

static void test_against_brute_force(const char *cpu)
{
	unsigned int rounds = is_full_run() ? 4000 : 250, wrong = 0, rotating = 0, refused = 0;

	for (unsigned int round = 0; round < rounds; round++) {
		const struct pmutap_hint hint = { (unsigned int[]){ 0, 4 }, 2 };
		unsigned int expected, got;
		char text[2048];

		srandom(round + 1);
		use_cpu(cpu);
		make_random_list(text, sizeof(text));
		if (round % 3 == 1)
			machine.info.type->free &= ~BIT(random() % 8);
		if (round % 5 == 1)
			hold(PMUTAP_NR_GENERAL, 0xc0);
		if (round % 7 == 1)
			machine.info.type->extras_free &= ~BIT(random() % 2);
		got = plan_with(text, &hint, round % 2) ? IMPOSSIBLE : MAX(plan.nr_sets, 1);
		expected = fewest_sets();
		rotating += got > 1 && got != IMPOSSIBLE;
		refused += got == IMPOSSIBLE;
		if (got != expected || (got != IMPOSSIBLE && !plan_is_valid())) {
			printf("# round %u: %u sets, expected %u: %s\n", round, got, expected,
			       text);
			wrong++;
		}
	}
	tap_ok(!wrong && rotating > rounds / 5 && refused,
	       "%s: %u random lists get the fewest sets (%u rotate, %u are refused)", cpu, rounds,
	       rotating, refused);
}

int main(void)
{
	static const char *const cpus[] = {
		"jaketown/nosmt", "haswell",   "broadwellx/nosmt", "skylakex",
		"icelakex",	  "alderlake", "meteorlake",	   "lunarlake",
	};

	test_refusals();
	test_quirks();
	test_always();
	test_neighbours();
	test_hints();
	test_largest();
	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++)
		test_against_brute_force(cpus[i]);
	pmutap_plan_free(&plan);
	pmutap_list_free(&list);
	return tap_done();
}
