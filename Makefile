# Building and installing, as for any extension (PG_CONFIG chooses the server):
#   make [WERROR=1], make install, make installcheck
#
# These set up what they need, and run a server of their own in a scratch folder:
#   make demo          a short tour
#   make psql          a prompt on the demo's data
#   make test          all tests; TESTS='differential or crash' keeps those whose names match
#   make accept        take the output of sql/*.sql as expected; TESTS chooses as above
#   make test-flights  three million real flights, compared with heap
#   make test-server-suites  PostgreSQL 15's own suites, compared with heap
#   make test-large    over 100 million rows, and a million single-row commits
#   make bench         SUITE=prune|scan|join|lookup|changes|all ROWS= QUERIES=a,b CORES= SKIP=heap
#   make format, make lint

EXTENSION = snowprune
MODULE_big = snowprune
DATA = $(wildcard snowprune--*.sql)
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=snowprune --encoding=UTF8 --no-locale
EXTRA_CLEAN = build

EXTENSION_VERSION := $(shell sed -n "s/^default_version *= *'\(.*\)'/\1/p" snowprune.control)
SOURCES := $(sort $(wildcard src/*.c src/*/*.c))

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs 2>/dev/null)

ifeq ($(wildcard $(PGXS)),)

.PHONY: all install installcheck clean
all install installcheck:
	$(error "$(PG_CONFIG)" leads to no PostgreSQL development files: set PG_CONFIG, or let "make demo" install them)
clean:
	rm -rf $(EXTRA_CLEAN) $(MODULE_big).so

else

# Each server and set of options has its own objects, so switching never mixes them.
BUILD_KEY := $(shell { $(PG_CONFIG); echo '$(CC) $(COPT) $(WERROR)'; } | cksum | cut -d' ' -f1)
BUILD_FOLDER := build/$(BUILD_KEY)
OBJS = $(SOURCES:src/%.c=$(BUILD_FOLDER)/%.o)

PG_CPPFLAGS = -Isrc -DSNOWPRUNE_VERSION='"$(EXTENSION_VERSION)"'
PG_CFLAGS = -std=gnu11 -Wno-declaration-after-statement -fno-semantic-interposition
PG_CFLAGS += $(if $(filter-out 0,$(WERROR)),-Werror)
SHLIB_LINK = -llz4 -lzstd -lm
override with_llvm = no

include $(PGXS)

# A packaged server may name a compiler that only its packager had, as conda-forge's does.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = gcc
endif
# PostgreSQL 18 passes on a warning that gcc knows only from version 14.
NEWER_WARNING = -Wmissing-variable-declarations
ifneq ($(shell $(CC) $(NEWER_WARNING) -E -x c /dev/null >/dev/null 2>&1 || echo unknown),)
override CFLAGS := $(filter-out $(NEWER_WARNING),$(CFLAGS))
endif
override CPPFLAGS += -idirafter scripts/compat

$(BUILD_FOLDER)/vector/kernels_%.o: OPTIMIZATION = -O3

$(BUILD_FOLDER)/%.o: src/%.c Makefile snowprune.control
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(OPTIMIZATION) -MMD -MP -c -o $@ $<

-include $(OBJS:.o=.d)

# Rewritten only when the list changes, which must relink even if every object is old.
build/linked-objects: FORCE
	@mkdir -p $(@D)
	@echo '$(OBJS)' | cmp -s - $@ || echo '$(OBJS)' > $@
$(shlib): build/linked-objects

.PHONY: FORCE tidy
tidy: $(SOURCES:%=tidy/%)
tidy/%: FORCE
	clang-tidy --quiet $* -- -std=gnu11 -D_GNU_SOURCE -DUSE_ASSERT_CHECKING $(PG_CPPFLAGS) \
		-isystem $(includedir_server) -idirafter $(includedir) -idirafter scripts/compat

endif

SUITE = prune
ROWS = 10000000
CORES = 2
PYTEST = -m pytest $(if $(TESTS),-k '$(TESTS)') $(PYTEST_OPTIONS)

.PHONY: demo psql test accept test-flights test-server-suites test-large bench format lint
demo:
	@scripts/with-tools server -- python demo/run.py
psql:
	@scripts/with-tools server -- python demo/run.py --prompt
test:
	@scripts/with-tools server tests -- python $(PYTEST)
accept:
	@scripts/with-tools server tests -- python $(PYTEST) test/test_regress.py --accept
test-flights:
	@scripts/with-tools server duckdb npm -- python $(PYTEST) test/flights.py
test-server-suites:
	@scripts/with-tools server tests bzip2 -- python $(PYTEST) test/server_suites.py
test-large:
	@scripts/with-tools server tests -- python $(PYTEST) test/large_table.py
bench:
	@scripts/with-tools server duckdb -- python bench/run.py --suite '$(SUITE)' --rows '$(ROWS)' \
		--cores '$(CORES)' --queries '$(QUERIES)' --skip '$(SKIP)'
format:
	@scripts/with-tools formatters -- scripts/format
lint:
	@scripts/with-tools server tests formatters linters -- scripts/lint
