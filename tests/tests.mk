# Tests and checks. Included by the Makefile.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter-out tests/unit/test_code_%,$(wildcard tests/unit/test_*.c)) \
	tests/unit/test_code_$(ARCH).c)
# All that needs neither root nor a JVM, built again under ASan and UBSan.
PURE_SOURCES := $(wildcard $(addsuffix /*.c,user/base user/event user/analysis user/diagnosis user/recording)) \
	$(wildcard user/arch/*.c user/arch/*/*.c) user/process/usdt.c user/kernel/types.c user/jvm/openj9/ddr.c user/cmd/values.c
PURE_SOURCES += $(filter-out $(addprefix user/capture/,capture.c heir.c kernel.c links.c pause_watch.c probes.c programs.c ring_reader.c thread_dump.c),$(wildcard user/capture/*.c))
PURE_OBJECTS := $(PURE_SOURCES:%.c=$(BUILD)/sanitized/%.o)
PYTEST = PATH="$$PATH:$(abspath $(PROMETHEUS))/usr/bin" PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest
BLACK := $(PYTHON) -m black --quiet --line-length 120 --skip-magic-trailing-comma
C_FILES = $(shell find bpf packaging user tests -name '*.[ch]')
ARM64_FILES := $(wildcard user/arch/arm64/*.c) tests/unit/test_code_arm64.c
JNI_FLAGS = $(addprefix -isystem $(dir $(realpath $(shell command -v javac)))../,include include/linux)

.PHONY: bench fuzz test-sanitized test-kernels test-distributions test-stress test test-built test-unit test-matrix lint format
.SECONDARY: $(PURE_OBJECTS)

$(WORKLOADS): $(wildcard tests/workloads/*.java)
	javac --release 8 -Xlint:all,-options -Werror -d $(@D) $^

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(SANITIZERS) -MMD -MP -c $< -o $@

$(BUILD)/tests/unit/%: tests/unit/%.c $(PURE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Wno-conversion $(SANITIZERS) -MMD -MP $< $(filter %.o,$^) -lcmocka -lbpf -lz -lm -o $@

$(BUILD)/tests/unit/test_fault_search: $(BUILD)/sanitized/user/kernel/faults.o

# Unpacked, since installing it would start a server that listens on every address. Its tests skip without it.
PROMETHEUS := $(BUILD)/prometheus
$(PROMETHEUS):
	@mkdir -p $(BUILD)
	-cd $(BUILD) && apt-get -qq -o APT::Sandbox::User=root download prometheus && dpkg-deb -x prometheus_*.deb prometheus

PRINT_ADVICE := $(BUILD)/tests/unit/print_advice

test-built: all $(WORKLOADS) $(UNIT_TESTS) $(PRINT_ADVICE)

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

test:
	scripts/packages install test
	@$(MAKE) -s -j$(JOBS) test-built $(PROMETHEUS)
	@$(MAKE) -s test-unit
	$(PYTEST) $(PYTEST_OPTIONS)

test-matrix:
	scripts/packages install test
	@$(MAKE) -s -j$(JOBS) test-built
	jdks=$$(scripts/fetch-jdks) && JVMLAG_TEST_JVMS="$$jdks $$JVMLAG_TEST_JVMS" \
		$(PYTEST) -m matrix $(PYTEST_OPTIONS)

# Each report goes to a file, since a test may expect jvmlag to fail, or not look at how it ended.
SANITIZER_OPTIONS = log_path=$$reports/report:handle_segv=0:detect_leaks=0:quarantine_size_mb=4

$(BUILD)/sanitized/user/capture/probes.o $(BUILD)/sanitized/user/capture/programs.o: $(SKELETON)
$(BUILD)/sanitized/jvmlag: $(SOURCES:%.c=$(BUILD)/sanitized/%.o)
	$(CC) $(SANITIZERS) -static-libasan -static-libubsan $^ $(LIBRARIES) -o $@

# The tests of packaging build programs of their own, and the recordings of incidents stand in for staging them.
test-sanitized:
	scripts/packages install test
	@$(MAKE) -s -j$(JOBS) $(BUILD)/sanitized/jvmlag $(WORKLOADS) $(PROMETHEUS) $(PRINT_ADVICE)
	reports=$$(mktemp -d) && chmod 777 $$reports && \
		ASAN_OPTIONS=$(SANITIZER_OPTIONS) UBSAN_OPTIONS=$(SANITIZER_OPTIONS) JVMLAG=$(abspath $(BUILD))/sanitized/jvmlag \
		$(PYTEST) --ignore tests/e2e/test_packaging.py --ignore tests/e2e/test_incidents.py $(PYTEST_OPTIONS); \
		code=$$?; find $$reports -type f -exec cat {} +; rmdir $$reports && exit $$code

lint: $(SKELETON) $(WORKLOADS)
	.ci/check-layers
	clang-format --dry-run -Werror $(C_FILES)
	$(BLACK) --check tests
	$(PYTHON) -m flake8
	shellcheck scripts/* .ci/* tests/vm/init tests/vm/run-scenario tests/vm/*.sh packaging/completions/*.bash
	clang-tidy --quiet bpf/jvmlag.bpf.c -- $(BPF_FLAGS) 2>&1 | \
		{ ! grep -v 'warnings generated'; }
	clang-tidy --quiet $(ARM64_FILES) -- $(USER_FLAGS) -Wno-conversion --target=aarch64-linux-gnu \
		-idirafter /usr/include 2>&1 | { ! grep -v 'warnings\? generated'; }
	printf '%s\n' $(filter-out bpf/% %.h $(ARM64_FILES),$(C_FILES)) | \
		xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(USER_FLAGS) $(JNI_FLAGS) -Wno-conversion 2>&1 | \
		{ ! grep -v 'warnings\? generated'; }

format:
	clang-format -i $(C_FILES)
	$(BLACK) tests

$(BUILD)/only_wakes: tests/bench/only_wakes.c
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $< -o $@

$(BUILD)/only_loads: tests/bench/only_loads.c $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(USER_FLAGS) $(CFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/times_trap: tests/bench/times_trap.c user/capture/kernel.c $(wildcard user/base/*.c)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -O0 -fcf-protection=none $^ $(LIBRARIES) -o $@

# SECTIONS picks some of the tables: make bench SECTIONS="storms replay"
bench:
	scripts/packages install bench
	@$(MAKE) -s -j$(JOBS) all $(WORKLOADS) $(BUILD)/only_loads $(BUILD)/only_wakes $(BUILD)/times_trap
	@BPFTOOL=$(BPFTOOL) PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=tests/e2e $(PYTHON) tests/bench/bench.py $(SECTIONS)

VM_PROGRAMS := $(BUILD)/list_stacks $(BUILD)/reads_wild_addresses

$(BUILD)/reads_wild_addresses: tests/vm/reads_wild_addresses.c $(filter-out %/main.o,$(OBJECTS))
	$(CC) $(USER_FLAGS) $(CFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/list_stacks: tests/vm/list_stacks.c
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $< -lbpf -o $@

test-kernels:
	scripts/packages install kernels
	@$(MAKE) -s -j$(JOBS) all $(WORKLOADS) $(VM_PROGRAMS)
	@$(MAKE) -s -j$(JOBS) ARCH=arm64 static test-code
	jdks=$$(scripts/fetch-jdks) && JVMLAG_TEST_JVMS="$$jdks" PYTHONPATH=tests/e2e $(PYTEST) tests/vm $(PYTEST_OPTIONS)

# It takes about an hour, since each root runs `make test`.
test-distributions:
	scripts/packages install kernels
	@$(MAKE) -s -j$(JOBS) all $(WORKLOADS) $(VM_PROGRAMS)
	PYTHONPATH=tests/e2e:tests/vm $(PYTEST) tests/distributions $(PYTEST_OPTIONS)

# A thousand attaches, a minute for which jvmlag is stopped, and five minutes of each storm in qemu.
test-stress:
	scripts/packages install test
	@$(MAKE) -s -j$(JOBS) all $(WORKLOADS)
	JVMLAG_TEST_STRESS=1 $(PYTEST) tests/e2e/test_faults.py
	JVMLAG_TEST_STRESS=1 $(MAKE) -s test-matrix PYTEST_OPTIONS=tests/e2e/test_incidents.py
	JVMLAG_TEST_STRESS=1 $(MAKE) -s test-kernels PYTEST_OPTIONS='-k preempt'

FUZZ_RUNS ?= 200000
FUZZ_FLAGS = $(USER_FLAGS) $(SANITIZERS) -fsanitize=fuzzer-no-link
FUZZERS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
fuzzed = $(patsubst %.c,$(BUILD)/fuzzed/%.o,$(wildcard $(addprefix user/,$(1))))

$(BUILD)/fuzzed/%.o: %.c
	@mkdir -p $(@D)
	$(CLANG) $(FUZZ_FLAGS) -Wno-conversion -MMD -MP -c $< -o $@

$(BUILD)/fuzz/fuzz_recording: $(call fuzzed,base/*.c event/*.c recording/*.c analysis/*.c diagnosis/*.c view/*.c view/html/*.c)
$(BUILD)/fuzz/fuzz_code: $(call fuzzed,arch/*.c arch/*/*.c)
$(BUILD)/fuzz/fuzz_ddr: $(call fuzzed,jvm/openj9/ddr.c)
$(BUILD)/fuzz/fuzz_elf: $(call fuzzed,base/text.c process/elf_file.c process/symbols.c process/debug_file.c process/usdt.c arch/*/usdt_location.c)
$(BUILD)/fuzz/fuzz_usdt: $(call fuzzed,process/usdt.c arch/*/usdt_location.c)
$(BUILD)/fuzz/fuzz_vmstructs: $(call fuzzed,jvm/hotspot/vmstructs.c process/page_cache.c)
$(BUILD)/fuzz/fuzz_stack: $(call fuzzed,base/*.c event/pool.c process/page_cache.c jvm/hotspot/unwinder.c jvm/hotspot/methods.c)
$(FUZZERS): $(BUILD)/fuzz/%: $(BUILD)/fuzzed/tests/fuzz/%.o
	@mkdir -p $@.corpus
	$(CLANG) $(SANITIZERS) -fsanitize=fuzzer $^ -ljson-c -lelf -lz -lm -o $@

# Seeded, and begun from the fixtures. FUZZ_RUNS=-1 runs on until a fault is found.
fuzz:
	scripts/packages install fuzz
	@$(MAKE) -s -j$(JOBS) $(FUZZERS)
	@for file in tests/fixtures/*.jlag; do tail -c +9 $$file | gzip -dc 2>/dev/null | head -c 12000 \
		> $(BUILD)/fuzz/fuzz_recording.corpus/$${file##*/}; done
	@$(CC) -shared -fPIC -nostdlib -Wl,--build-id,-z,max-page-size=16,-z,noseparate-code,-z,norelro -O2 tests/fuzz/seed/library.c \
		-o $(BUILD)/fuzz/fuzz_elf.corpus/whole
	@cd $(BUILD)/fuzz/fuzz_elf.corpus && objcopy --strip-all --remove-section=.note.gnu.build-id \
		--add-gnu-debuglink=whole whole stripped
	@head -c 4096 tests/fuzz/fuzz_stack.c > $(BUILD)/fuzz/fuzz_stack.corpus/text
	@for fuzzer in $(FUZZERS); do \
		$$fuzzer -seed=1 -runs=$(FUZZ_RUNS) -max_total_time=$(if $(filter -1,$(FUZZ_RUNS)),0,10) -timeout=10 \
			-artifact_prefix=$$fuzzer. $$fuzzer.corpus 2> $$fuzzer.log || { tail -n 40 $$fuzzer.log; exit 1; }; \
		echo "$${fuzzer##*/}: $$(tail -n 1 $$fuzzer.log)"; \
	done
