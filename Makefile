# A thin front for CMake. `make`, `make demo` and `make test` first install the packages that they lack.
BUILD ?= build
JOBS ?= $(shell nproc)
RANKS ?= $(JOBS)
PREFIX ?= /usr/local
RESULTS ?= results/quickstart
CMAKE_OPTIONS ?=
MAKEFLAGS += --no-print-directory

# Open MPI refuses to run as root without these, and counts cores where nproc counts threads.
MPIRUN = OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe --bind-to none

# $(call build,PACKAGE GROUPS,CMAKE OPTIONS)
define build
	@scripts/install-packages $(1)
	cmake -S . -B $(BUILD) $(2) $(CMAKE_OPTIONS)
	cmake --build $(BUILD) --parallel $(JOBS)
endef

.PHONY: all demo test bench install deb clean

all:
	$(call build,build)

demo:
	$(call build,build demo)
	$(MPIRUN) -n $(RANKS) $(BUILD)/microflow run $(BUILD)/campaigns/quickstart.json -o "$(RESULTS)"

# ctest calls a module passed even if some of its tests were skipped, so those are listed after it.
test:
	$(call build,build demo test,-DMICROFLOW_TESTS=ON)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	@grep "skipped ['\"]" $(BUILD)/Testing/Temporary/LastTest.log || true

# BENCH=NAME runs one of tests/bench. GEM5=, CHAMPSIM= and TRACES= name peers to run beside it: see docs/performance.md.
bench:
	$(call build,build demo test)
	MICROFLOW_BUILD=$(BUILD) tests/bench/run $(BENCH)

install:
	$(call build,build demo,-DCMAKE_INSTALL_PREFIX="$(PREFIX)")
	cmake --install $(BUILD)

deb:
	$(call build,build demo package)
	cd $(BUILD) && cpack -G DEB

clean:
	rm -rf $(BUILD)
