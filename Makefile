export GOTOOLCHAIN := go1.27.3

GO_FLAGS := -trimpath -tags no_default_driver
LINTER   := .tools/bin/golangci-lint-v2.15.0
SERVICES := .tools/services
NATS     := .tools/nats-v2.15.3/nats-server
RELEASE1 := .tools/release1/chatkeep
NPM      := ui/node_modules examples/node_modules tests/browser/node_modules
CLIENTS  := tests/services/clients
PEERS    := bench/replies/peers
INSTALL  := micromamba create --yes --quiet --override-channels --channel conda-forge

# The race detector would make SQLite and bcrypt crawl, and neither is what it is here to check.
# With wazero left out too, it reports races inside encoding/json.
UNCHECKED := github.com/ncruces/go-sqlite3-wasm/... golang.org/x/crypto/blowfish
RACE := $(GO_FLAGS) -race $(foreach package,$(UNCHECKED),-gcflags=$(package)=-race=false)

# What make release and make fixture call this release.
VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: run build ui test test-quick test-go test-ui test-browser test-race test-services test-open-webui lint format check-ui browser engines clients bench bench-open-webui release fixture

run: build ## Build and serve on http://127.0.0.1:8090; needs only Go
	./chatkeep serve $(ARGS)

build: ## Build ./chatkeep, with the committed web app
	CGO_ENABLED=0 go build $(GO_FLAGS) -o chatkeep .

ui: ui/node_modules ## Rebuild pb_public from ui/
	npm --prefix ui run build

test: test-go test-ui test-browser ## Run every test that needs no outside server

test-go test-browser test-services test-open-webui bench bench-open-webui fixture: export CHATKEEP_TEST_BINARY := $(CURDIR)/chatkeep

# The packages whose tests start no server.
UNIT := ./app/... ./hooks/... ./migrations/... ./tests/inprocess

test-quick: ## Run the unit tests, in about half a minute
	CGO_ENABLED=0 go test $(GO_FLAGS) -short $(UNIT)

test-go: build
	CGO_ENABLED=0 go test $(GO_FLAGS) -timeout 30m -parallel 8 ./...

test-ui: ui/node_modules
	npm --prefix ui test

test-browser: build $(NPM) browser
	npm --prefix tests/browser test

# PocketBase itself races when its settings are saved or a backup is restored, so a server with the detector
# is given only the busiest tests, which do neither.
test-race: ## Run the unit tests and the busiest servers under the race detector; needs a C compiler
	go test $(RACE) -short $(UNIT)
	go build $(RACE) -o .tools/chatkeep-race .
	CHATKEEP_TEST_BINARY=$(CURDIR)/.tools/chatkeep-race go test $(RACE) -timeout 30m ./tests/chaos ./tests/bots ./tests/aisdk

test-services bench: export PATH := $(CURDIR)/$(SERVICES)/bin:$(CURDIR)/$(dir $(NATS)):$(PATH)
test-services: build $(NPM) tests/services/mcp/node_modules browser engines $(SERVICES) $(NATS) clients ## Test against real servers, and in Firefox and WebKit
	CGO_ENABLED=0 go test -trimpath -tags no_default_driver,services -timeout 20m ./tests/services/...
	CGO_ENABLED=0 go test -trimpath -tags no_default_driver,services ./tests/chaos -run Pool
	npm --prefix tests/browser run test:services
	npm --prefix tests/browser run test:engines

test-open-webui: build .tools/open-webui/installed ## Move a real Open WebUI in; installs 1.5 GB, and is not part of CI
	CGO_ENABLED=0 go test -trimpath -tags no_default_driver,openwebui -timeout 20m -count 1 -v ./tests/openwebui

bench: build $(NPM) browser $(PEERS)/node_modules $(SERVICES) $(NATS) $(RELEASE1) ## Measure everything in docs/performance.md; Linux only
	go test -p 1 -timeout 0 -run - -bench . -benchtime 1x ./bench/... ./tests/chaos
	npm --prefix tests/browser run bench

bench-open-webui: build .tools/open-webui/installed ## Measure Chatkeep beside a real Open WebUI; installs 1.5 GB; Linux only
	go test -timeout 0 -run - -bench OpenWebUI -benchtime 1x ./bench/replies

release: ## Build dist/: archives for Linux, macOS and Windows, and their checksums
	deploy/release.sh $(VERSION) $(PLATFORMS)

fixture: build ## Keep a data folder made by this release, which later ones must open
	go test -count 1 ./tests/upgrade -run TestMakeFixture -release $(VERSION)

lint: $(LINTER) $(NPM) ## Run the linters, the formatters' checks and the type checker
	CGO_ENABLED=0 GOFLAGS=-trimpath $(LINTER) run # with the build's flags, to share its cache
	go mod tidy -diff
	npm --prefix ui run lint
	npm --prefix ui run check
	npm --prefix examples run lint
	npm --prefix examples run check
	npm --prefix tests/browser run lint
	npm --prefix $(PEERS) run lint
	npm --prefix $(CLIENTS) run lint

format: $(LINTER) $(NPM)
	$(LINTER) fmt
	npm --prefix ui run format
	npm --prefix examples run format
	npm --prefix tests/browser run format
	npm --prefix $(PEERS) run format
	npm --prefix $(CLIENTS) run format

check-ui: ui ## Fail if pb_public differs from a fresh build
	@test -z "$$(git status --porcelain pb_public)" || { git status --short pb_public; echo 'pb_public is stale: run make ui, and commit it'; exit 1; }

browser: tests/browser/node_modules
	@tests/browser/install-chromium.sh

engines:
	@tests/browser/install-engines.sh

clients: $(CLIENTS)/node_modules .tools/clients/installed

.tools/clients/installed: $(CLIENTS)/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@

# It needs Python 3.11 or 3.12. Unlike pip, uv can leave out some of a package's dependencies.
.tools/open-webui/installed: tests/openwebui/requirements.txt tests/openwebui/excluded.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet uv
	$(@D)/bin/uv pip install --quiet --no-cache --python $(@D)/bin/python --requirement $< --excludes $(word 2,$^)
	@touch $@

%/node_modules: %/package-lock.json
	npm --prefix $* ci
	@touch $@

$(LINTER):
	GOBIN=$(CURDIR)/$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv $(@D)/golangci-lint $@

# The benchmarks measure this release beside the first.
$(RELEASE1):
	mkdir -p $(@D)/source
	git archive 5d5da2e | tar -x -C $(@D)/source
	CGO_ENABLED=0 go build -C $(@D)/source $(GO_FLAGS) -o ../chatkeep .
	rm -r $(@D)/source

$(NATS):
	CGO_ENABLED=0 GOBIN=$(CURDIR)/$(@D) go install -trimpath github.com/nats-io/nats-server/v2@v2.15.3

$(SERVICES): tests/services/packages.txt
	@command -v micromamba >/dev/null || { echo 'make test-services needs micromamba: https://mamba.readthedocs.io'; exit 1; }
	$(INSTALL) --prefix $(CURDIR)/$@ --file $<
	@# Beside llama.cpp, Ollama would load that package's libggml instead of its own, and crash.
	$(INSTALL) --prefix $(CURDIR)/.tools/ollama 'ollama=*=cpu*'
	ln -sf ../../ollama/bin/ollama $@/bin/ollama
	@touch $@
