# Building for another processor. Included by the Makefile.

# That processor's libraries are unpacked from the host's Debian release, so that nothing foreign is installed.
SYSROOT := $(BUILD)/sysroot
TRIPLE := $(PROCESSOR)-linux-gnu
SYSROOT_PACKAGES := libbpf-dev libelf-dev zlib1g-dev libzstd-dev libjson-c-dev libevent-dev libncurses-dev \
	libcapstone-dev libcmocka-dev libcmocka0

CC := $(TRIPLE)-gcc
INCLUDES += -isystem $(SYSROOT)/usr/include -isystem $(SYSROOT)/usr/include/$(TRIPLE)
LDFLAGS += -L$(SYSROOT)/usr/lib/$(TRIPLE)
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLE)/pkgconfig pkg-config

tools: $(SYSROOT)

$(SYSROOT):
	@ARCH=$(ARCH) scripts/packages check cross
	@mkdir -p $(@D)
	ARCH=$(ARCH) scripts/fetch-debian $$(. /etc/os-release && echo $$VERSION_CODENAME) $@ $(SYSROOT_PACKAGES)

# The one unit test that depends on the processor, under qemu's emulation of a process.
.PHONY: test-code
test-code: $(filter $(BUILD)/user/arch/% %/usdt.o,$(OBJECTS))
	$(CC) $(USER_FLAGS) $(CFLAGS) -Wno-conversion $(LDFLAGS) tests/unit/test_code_$(ARCH).c $^ -lcmocka -o $(BUILD)/test_code
	qemu-$(PROCESSOR) -L /usr/$(TRIPLE) -E LD_LIBRARY_PATH=$(SYSROOT)/usr/lib/$(TRIPLE) $(BUILD)/test_code
