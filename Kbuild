# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include/uapi -I$(src)/kmod -I$(obj)/kmod -I$(src)/tools
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

obj-m := pmutap.o
pmutap-y := kmod/main.o
pmutap-y += $(addprefix kmod/api/, \
	chardev.o info.o netlink.o request.o)
pmutap-y += $(addprefix kmod/measure/, \
	cpu.o feed.o measurement.o pages.o power.o snapshot.o socket.o view.o)
pmutap-y += $(addprefix kmod/task/, \
	attach.o member.o probes.o spare.o task.o thread.o)
pmutap-y += $(addprefix kmod/core/, \
	alloc.o counters.o encoding.o hw.o model.o owner.o pmu.o prefetch.o rdpmc.o watchdog.o)
pmutap-y += $(addprefix kmod/uncore/, \
	channel.o client.o discovery.o freeze.o imc.o map.o mmio.o pci.o topology.o)

ifdef CONFIG_KUNIT
obj-m += kmod/tests/pmutap-test.o
kmod/tests/pmutap-test-y := $(addprefix kmod/tests/, \
	main.o alloc.o encoding.o model.o feed.o channel.o)
endif

# Each PROBE_X in probes.c that compiles becomes HAVE_X in features.h. An export
# that came late is looked up instead.
probes = $(shell sed -n 's/^.ifdef PROBE_//p' $<)
quiet_cmd_features = PROBE   $@
      cmd_features = for probe in $(probes); do \
	if $(CC) $(c_flags) -DPROBE_$$probe -Wno-error -Werror=implicit-function-declaration \
		-Werror=incompatible-pointer-types -fsyntax-only $< 2>/dev/null; then \
		echo "$(pound)define HAVE_$$probe"; \
	fi; done > $@; \
	! grep -qsw mmput_async $(objtree)/Module.symvers || \
		echo "$(pound)define HAVE_MMPUT_ASYNC" >> $@

$(obj)/kmod/compat/features.h: $(src)/kmod/compat/probes.c FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(pmutap-y) $(kmod/tests/pmutap-test-y)): $(obj)/kmod/compat/features.h
targets += kmod/compat/features.h
