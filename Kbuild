# SPDX-License-Identifier: GPL-2.0

ccflags-y := -I$(src)/include/uapi -I$(src)/kmod -I$(obj)/kmod -I$(src)/tools
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

obj-m := pmutap.o
pmutap-y := $(addprefix kmod/, \
	main.o chardev.o netlink.o info.o measurement.o request.o snapshot.o power.o \
	model.o pmu.o encoding.o alloc.o counters.o hw.o owner.o watchdog.o rdpmc.o prefetch.o \
	cpu.o view.o feed.o pages.o probes.o member.o task.o attach.o thread.o spare.o \
	imc/imc.o imc/channel.o imc/view.o imc/topology.o \
	imc/client.o imc/pci.o imc/mmio.o imc/discovery.o)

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
