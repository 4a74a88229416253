// SPDX-License-Identifier: GPL-2.0
/*
 * Generic netlink: read-only state and notifications. Anybody may listen, so a
 * notification holds only a number, and one that cannot be sent is dropped.
 */
#include <linux/module.h>
#include <linux/workqueue.h>
#include <net/genetlink.h>

#include "api/chardev.h"
#include "api/info.h"
#include "api/netlink.h"

static struct genl_family family;

static int netlink_get_info(struct sk_buff *request, struct genl_info *context)
{
	struct pmutap_info *info = pmutap_info_create(pmutap_chardev_admits());
	struct sk_buff *reply;
	void *header = NULL;

	if (IS_ERR(info))
		return PTR_ERR(info);
	reply = genlmsg_new(nla_total_size_64bit(sizeof(*info)), GFP_KERNEL);
	if (reply)
		header = genlmsg_put_reply(reply, context, &family, 0, PMUTAP_CMD_GET_INFO);
	if (!header || nla_put_64bit(reply, PMUTAP_ATTR_INFO, sizeof(*info), info, PMUTAP_ATTR_PAD)) {
		nlmsg_free(reply);
		kfree(info);
		return -ENOMEM;
	}
	kfree(info);
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, context);
}

static u32 netlink_state(const struct pmutap_measurement *m)
{
	return atomic_read(&m->cpu_flags) | atomic_read(&m->socket_flags);
}

static bool netlink_put_measurement(struct sk_buff *message, struct pmutap_measurement *m,
				    bool admitted)
{
	u32 counters = 0, extras = 0;
	unsigned int type;

	for (type = 0; type < m->nr_types; type++) {
		counters |= m->claim[type].shared.counters | m->claim[type].rotating.counters;
		extras |= m->claim[type].shared.extras | m->claim[type].rotating.extras;
	}
	return !(nla_put_u32(message, PMUTAP_ATTR_ID, m->shape.id) ||
		 (m->name[0] && nla_put_string(message, PMUTAP_ATTR_NAME, m->name)) ||
		 nla_put_u32(message, PMUTAP_ATTR_FLAGS, m->flags) ||
		 nla_put_u32(message, PMUTAP_ATTR_STATE, netlink_state(m)) ||
		 nla_put_u64_64bit(message, PMUTAP_ATTR_PERIOD, m->schedule.period_ns,
				   PMUTAP_ATTR_PAD) ||
		 nla_put_u32(message, PMUTAP_ATTR_NR_EVENTS, m->shape.nr_events) ||
		 nla_put_u32(message, PMUTAP_ATTR_NR_SETS, m->nr_sets) ||
		 nla_put_u32(message, PMUTAP_ATTR_COUNTERS, counters) ||
		 nla_put_u32(message, PMUTAP_ATTR_EXTRAS, extras) ||
		 nla_put_u32(message, PMUTAP_ATTR_PREFETCH_OFF, m->prefetch_off) ||
		 (admitted && (nla_put_u32(message, PMUTAP_ATTR_PID, pid_vnr(m->pid)) ||
			       nla_put_string(message, PMUTAP_ATTR_COMM, m->comm))));
}

/* The list is in order of id, so the last id sent says where to go on. */
static int netlink_dump_measurements(struct sk_buff *message, struct netlink_callback *dump)
{
	bool admitted = pmutap_chardev_admits();
	struct pmutap_measurement *m;

	if (mutex_lock_killable(&pmutap_lock))
		return -EINTR;
	list_for_each_entry(m, &pmutap_measurements, node) {
		void *header;

		if (m->shape.id <= dump->args[0])
			continue;
		header = genlmsg_put(message, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				     &family, NLM_F_MULTI, PMUTAP_CMD_GET_MEASUREMENT);
		if (!header || !netlink_put_measurement(message, m, admitted)) {
			genlmsg_cancel(message, header);
			break;
		}
		genlmsg_end(message, header);
		dump->args[0] = m->shape.id;
	}
	mutex_unlock(&pmutap_lock);
	return message->len;
}

static void netlink_notify(enum pmutap_command command, enum pmutap_attr attribute, u32 value)
{
	struct sk_buff *message;
	void *header;

	if (!genl_has_listeners(&family, &init_net, 0))
		return;
	message = genlmsg_new(nla_total_size(sizeof(value)), GFP_KERNEL);
	if (!message)
		return;
	header = genlmsg_put(message, 0, 0, &family, 0, command);
	if (!header || nla_put_u32(message, attribute, value)) {
		nlmsg_free(message);
		return;
	}
	genlmsg_end(message, header);
	genlmsg_multicast(&family, message, 0, 0, GFP_KERNEL);
}

static void netlink_announce_disturbed(struct pmutap_measurement *m)
{
	if (m->announced || !(netlink_state(m) & PMUTAP_SAMPLE_DISTURBED))
		return;
	m->announced = true;
	netlink_notify(PMUTAP_CMD_DISTURBED, PMUTAP_ATTR_ID, m->shape.id);
}

void pmutap_netlink_taken(struct pmutap_measurement *m)
{
	netlink_notify(PMUTAP_CMD_TAKEN, PMUTAP_ATTR_ID, m->shape.id);
}

void pmutap_netlink_released(struct pmutap_measurement *m)
{
	netlink_announce_disturbed(m);
	netlink_notify(PMUTAP_CMD_RELEASED, PMUTAP_ATTR_ID, m->shape.id);
}

void pmutap_netlink_cpu_gone(unsigned int cpu)
{
	netlink_notify(PMUTAP_CMD_CPU_GONE, PMUTAP_ATTR_CPU, cpu);
}

static void netlink_find_disturbed(struct work_struct *work)
{
	struct pmutap_measurement *m;

	mutex_lock(&pmutap_lock);
	list_for_each_entry(m, &pmutap_measurements, node)
		netlink_announce_disturbed(m);
	mutex_unlock(&pmutap_lock);
}

static DECLARE_WORK(disturbed_work, netlink_find_disturbed);

static void netlink_kick(struct irq_work *work)
{
	schedule_work(&disturbed_work);
}

static struct irq_work disturbed_kick = IRQ_WORK_INIT(netlink_kick);

/* Under the run-queue lock not even a worker can be woken. */
void pmutap_netlink_disturbed(void)
{
	irq_work_queue(&disturbed_kick);
}

static const struct genl_small_ops operations[] = {
	{ .cmd = PMUTAP_CMD_GET_INFO, .doit = netlink_get_info },
	{ .cmd = PMUTAP_CMD_GET_MEASUREMENT, .dumpit = netlink_dump_measurements },
};

static const struct genl_multicast_group groups[] = {
	{ .name = PMUTAP_GENL_GROUP },
};

/*
 * No request has attributes, so there is no policy, which refuses them all. With
 * parallel_ops, a request that waits for pmutap_lock holds up no other family.
 */
static struct genl_family family __ro_after_init = {
	.name = PMUTAP_GENL_NAME,
	.version = PMUTAP_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.small_ops = operations,
	.n_small_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int pmutap_netlink_init(void)
{
	return genl_register_family(&family);
}

void pmutap_netlink_exit(void)
{
	irq_work_sync(&disturbed_kick);
	cancel_work_sync(&disturbed_work);
	genl_unregister_family(&family);
}
