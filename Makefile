# make          bin/colorgo, bin/colorgo-cc and bin/colorgo-c++
# make demo     reach a line of examples/parser
# make test     the tests
# make lint     go vet and golangci-lint
# make differential   compare clang's and colorgo's builds of random and real programs
# make bench    the figures of docs/benchmarks.md; BENCH_FLAGS are those of internal/bench/peers
# make bench-quick    the same on three programs, with one short run each
#
# Z3 is built in when its headers are installed. Z3=no or Z3=yes overrides that.

GO ?= go
GOLANGCI_LINT ?= golangci-lint
CSMITH_PROGRAMS ?= 300
REAL_PROGRAMS ?= internal/bench/peers/testdata

Z3 ?= $(shell printf '\043include <z3.h>\n' | $$($(GO) env CC) $(CGO_CFLAGS) -E -x c - >/dev/null 2>&1 && echo yes)
WITH_Z3 = $(filter yes,$(Z3))
GO_ENV = CGO_ENABLED=$(if $(WITH_Z3),1,0)
GO_TAGS = $(if $(WITH_Z3),-tags z3)

DEMO_SOURCE = examples/parser/parser.c
DEMO_LINE = $(shell grep -n 'the demo reaches this line' $(DEMO_SOURCE) | cut -d: -f1)

.PHONY: build demo test lint differential csmith bench bench-quick clean

build:
	$(GO_ENV) $(GO) build $(GO_TAGS) -ldflags '$(GO_LDFLAGS)' -o bin/colorgo ./cmd/colorgo
	ln -sf colorgo bin/colorgo-cc
	ln -sf colorgo bin/colorgo-c++

demo:
	@sh .ci/need clang
	@$(MAKE) --no-print-directory build
	rm -rf bin/demo && mkdir bin/demo
	bin/colorgo cc -O2 -g $(DEMO_SOURCE) -o bin/demo/parser
	bin/colorgo reach --target parser.c:$(DEMO_LINE) --seeds examples/parser/seed.bin --out bin/demo/out -- bin/demo/parser @@

test:
	@sh .ci/need clang sanitizers gcc g++ cmake libc++-dev libc++abi-dev libstb-dev
	$(GO_ENV) COLORGO_WERROR=1 $(GO) test $(GO_TAGS) ./...

lint:
	CGO_ENABLED=0 $(GO) vet ./...
	$(if $(WITH_Z3),$(GO_ENV) $(GO) vet $(GO_TAGS) ./...)
	$(GO_ENV) $(GOLANGCI_LINT) run --tests $(if $(WITH_Z3),--build-tags z3) ./...

differential:
	@sh .ci/need clang g++ csmith libcsmith-dev $$(sort -u $(REAL_PROGRAMS)/*/packages)
	@$(MAKE) --no-print-directory build
	$(GO_ENV) $(GO) test $(GO_TAGS) -count=1 -timeout=0 ./internal/differential $(DIFFERENTIAL_FLAGS) \
		-csmith=$(CSMITH_PROGRAMS) -programs=$(abspath $(REAL_PROGRAMS)) -colorgo=$(CURDIR)/bin/colorgo

csmith:
	@$(MAKE) --no-print-directory differential DIFFERENTIAL_FLAGS=-run=TestCsmith

bench:
	@sh .ci/need clang g++ sanitizers libz3-dev cvc5 boolector afl++ $$(sort -u internal/bench/peers/testdata/*/packages)
	@$(MAKE) --no-print-directory Z3=yes build
	$(GO) run ./internal/bench/overhead -colorgo bin/colorgo $(OVERHEAD_FLAGS)
	$(GO) run ./internal/bench/peers -plot bin/reach.svg $(BENCH_FLAGS)

bench-quick:
	@$(MAKE) --no-print-directory bench OVERHEAD_FLAGS='-only zlib,checksum' \
		BENCH_FLAGS='-programs cxxfilt,vorbis,rapidxml -runs 1 -campaign 10s -timeout 2s -ablation 1s'

clean:
	rm -rf bin

-include packaging/packaging.mk
-include examples/slurm/slurm.mk
