# Tests and checks. Included by the Makefile.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
# All that needs neither root nor a JVM, built again under ASan and UBSan.
PURE_SOURCES := $(wildcard $(addsuffix /*.c,user/base user/event user/analysis user/recording)) \
	user/target/usdt.c user/cmd/values.c
PURE_OBJECTS := $(PURE_SOURCES:%.c=$(BUILD)/sanitized/%.o)
PYTEST := PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest
C_FILES = $(shell find bpf user vmlinux tests -name '*.[ch]')

.PHONY: bench test test-built test-unit test-matrix lint format
.SECONDARY: $(PURE_OBJECTS)

$(WORKLOADS): $(wildcard tests/workloads/*.java)
	javac --release 8 -Xlint:all,-options -Werror -d $(@D) $^

$(BUILD)/sanitized/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(SANITIZERS) -MMD -c $< -o $@

$(BUILD)/tests/unit/%: tests/unit/%.c $(PURE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Wno-conversion $(SANITIZERS) -MMD $< $(PURE_OBJECTS) -lcmocka -lz -lm -o $@

test-built: all $(WORKLOADS) $(UNIT_TESTS)

test-unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit; done

test:
	scripts/packages install test
	@$(MAKE) -s -j$(JOBS) test-built
	@$(MAKE) -s test-unit
	$(PYTEST)

test-matrix:
	scripts/packages install test
	@$(MAKE) -s -j$(JOBS) test-built
	jdks=$$(scripts/fetch-jdks) && JVMLAG_TEST_JVMS="$$jdks $$JVMLAG_TEST_JVMS" $(PYTEST) -m matrix

lint: $(SKELETON) $(WORKLOADS)
	.ci/check-includes
	clang-format --dry-run -Werror $(C_FILES)
	$(PYTHON) -m flake8
	shellcheck scripts/* .ci/*
	clang-tidy --quiet bpf/jvmlag.bpf.c --checks=-performance-no-int-to-ptr -- $(BPF_FLAGS) 2>&1 | \
		{ ! grep -v 'warnings generated'; }
	printf '%s\n' $(filter-out bpf/% %.h,$(C_FILES)) | \
		xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(USER_FLAGS) -Wno-conversion 2>&1 | \
		{ ! grep -v 'warnings\? generated'; }

format:
	clang-format -i $(C_FILES)

# SECTIONS picks some of the tables: make bench SECTIONS="cards replay"
bench:
	scripts/packages install bench
	@$(MAKE) -s -j$(JOBS) all $(WORKLOADS)
	@PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=tests/e2e $(PYTHON) tests/bench/bench.py $(SECTIONS)
