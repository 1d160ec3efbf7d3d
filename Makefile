LINTER_VERSION := 2.12.2
NFPM_VERSION := 2.48.0
MISE_VERSION := 2026.4.3
GIT_VERSION := 2.56
# Relative, because make cannot name a target in a folder with a space.
CACHE := .cache
export NFPM := $(CACHE)/nfpm-$(NFPM_VERSION)/bin/nfpm
LINTER := $(CACHE)/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint
NEW_GIT := $(CACHE)/git-$(GIT_VERSION)/bin/git
# Only a Linux test runs it. It stays off PATH, where every other test's engine would run it for each turn.
MISE := $(if $(filter Linux,$(shell uname -s)),$(CACHE)/mise-$(MISE_VERSION)/bin/mise)

# The ci tag gives Fyne its software driver, so these builds need no C compiler.
SUITES := ci,real,desktop,wine
# Property tests run seeded and quick; override either for a longer search.
export RAPID_SEED ?= 1
export RAPID_CHECKS ?= 30

# The checks compile large libraries many times over, so they skip what they do
# not need: debug information, and the optimiser for C and for generated Go.
# The race detector stays on in every package: generic code is shared among them,
# and one copy without it reports races that are none.
GENERATED := modernc.org/... github.com/chromedp/cdproto/...
CHECKS := test test-git test-real test-desktop test-night test-installed compile-desktop vet vet-others lint bench soak
$(CHECKS): export CGO_CFLAGS := -O0
$(CHECKS): export GOFLAGS += -gcflags=all=-dwarf=false $(foreach p,$(GENERATED),'-gcflags=$(p)=-dwarf=false -N -l')
# Go's tools spend less time collecting garbage. The suites that measure memory keep the default.
test test-git test-real compile-desktop vet vet-others lint: export GOGC := 300

.PHONY: test-real-ci run build cli install uninstall package test-wine screenshots accept fuzz $(CHECKS)

run:
	@if [ "$$(uname -s)" = Linux ] && [ -z "$$DISPLAY" ]; then \
		echo "There is no display to open the window on, so here is 'drover demo' instead."; \
		{ command -v git >/dev/null || .ci/packages build; } && $(MAKE) --no-print-directory cli && bin/drover demo; \
	else \
		$(MAKE) --no-print-directory build && bin/drover-desktop; \
	fi

cli:
	CGO_ENABLED=0 go build -o bin/ ./cmd/drover

build: cli
	@.ci/packages build
	go build -tags migrated_fynedo -o bin/ ./cmd/drover-desktop

# For the current user; PREFIX is ~/.local unless it is given.
install:
	@.ci/packages build
	@packaging/build install

uninstall:
	@packaging/uninstall

# docs/releasing.md describes the parts. With none named, it builds all that this host can.
PARTS ?=
package: export GOFLAGS += -trimpath
package:
	@.ci/packages build
	@if [ "$$(uname -s)" = Linux ]; then $(MAKE) -s $(NFPM); fi
	@packaging/build $(PARTS)

# Many tests wait for a process or a timer, so more packages run at once than there may be cores.
# Left to itself, the race detector also waits a second at the end of each package.
# Fyne has the tag of the real window, under which its caches take no locks: the race
# detector makes each lock dear, and without them it sees any use from another goroutine.
test: export GORACE := atexit_sleep_ms=0
test: $(MISE)
	@.ci/packages build browser direnv keyring lfs python signing tmux
	export DROVER_TEST_PROGRAMS="$$(mktemp -d)"; trap 'rm -rf "$$DROVER_TEST_PROGRAMS"' EXIT; \
		DROVER_TEST_MISE='$(CURDIR)/$(MISE)' go test -vet=off -count=1 -timeout 25m -p 4 -parallel 4 -race -tags ci,migrated_fynedo ./...

# The Git suites again, with a current Git. REF_FORMAT=files tries the older way of storing refs.
REF_FORMAT ?= reftable
# These journeys are about the engine's own rules, and ask nothing of Git that the others do not.
ANY_GIT := ^Test(AMergeRunsTheChecksOnly|AMergeShowsItsChecks|PassingChecksProve|AWeakenedCheckHolds|OfARaceOneTask|ATaskThatIsWithdrawn|ASecretInThePrompt|ASecretOfTheTasksEnv|WorkThatChangesWhatTheSetUp|ATurnAfterTheLastReview)
test-git: export DROVER_REF_FORMAT = $(REF_FORMAT)
test-git: export RAPID_CHECKS = 5
test-git: $(NEW_GIT)
	@.ci/packages lfs signing
	PATH='$(CURDIR)/$(dir $(NEW_GIT))':"$$PATH" CGO_ENABLED=0 go test -vet=off -count=1 -timeout 10m -parallel 4 -tags ci -skip '$(ANY_GIT)' ./worktree/... ./convoy/internal/land ./tests/landing

# Some of these wait for a slow reply, so more run at once than there may be cores.
test-real:
	@.ci/packages browser team toolchains
	CGO_ENABLED=0 go test -vet=off -count=1 -timeout 40m -parallel 3 -tags real -skip '$(REAL_SKIP)' -v ./tests/real ./tests/team ./tests/builds

# CI has no time for every test with every CLI. It runs these with Claude Code and Codex, which start quickest.
TWO_CLIS := BadEndings|NamedAccount|RejectedKey|SpentQuota|StopThenContinue|Steering|TwoAttemptsAsk|PromptsAreAllowed
TWO_CLIS := $(TWO_CLIS)|LinkedTask|NoCLIAsks|Attachments|AnAgentStartsInAFolder|SignInIsRenewedOnce|SignInSurvivesStop
# It runs these with the newer release of Pi alone.
NEWER_PI := Pi|FullModeIsConfined|RestrictedModes|ARepositorysHooks|Denial|AnAgentFindsAConnections
test-real-ci: REAL_SKIP = ^Test($(TWO_CLIS))/^(copilot|gemini|opencode|pi|pi-1)$$|^Test($(NEWER_PI))/^pi$$
test-real-ci: test-real

# Only the window needs C. Without it, these suites share the engine's compiled code with test-real.
test-desktop:
	@.ci/packages build desktop
	CGO_ENABLED=0 go test -vet=off -count=1 -timeout 20m -p 1 -tags desktop -v ./tests/desktop ./tests/soak

# Needs what test-real and test-desktop do: npm for two real CLIs, and the window.
test-night:
	@.ci/packages build desktop
	CGO_ENABLED=0 go test -vet=off -count=1 -timeout 20m -tags desktop -v ./tests/night

# Accepts the .deb and the tarball in PACKAGES, or else builds them first.
test-installed: $(NFPM)
	@.ci/packages build desktop inspect
	CGO_ENABLED=0 go test -vet=off -count=1 -timeout 20m -tags desktop -v ./tests/installed -packages '$(abspath $(PACKAGES))'

# Accepts the Windows installer in PACKAGES, or else builds it first.
test-wine: export GOFLAGS += -trimpath
test-wine:
	@.ci/packages desktop windows wine
	CGO_ENABLED=0 go test -vet=off -count=1 -timeout 60m -tags wine -v ./tests/wine -packages '$(abspath $(PACKAGES))'

# Takes the pictures in docs/ again, from the real window.
screenshots:
	@.ci/packages build desktop
	go test -count=1 -timeout 20m -tags desktop -p 1 ./tests/screenshots ./tests/night -write

# docs/performance.md describes the next three.
BENCH ?= .
ROUNDS ?= 5
bench:
	@.ci/packages build desktop
	go test -timeout 0 -tags desktop ./tests/bench -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x

KILLS ?= 500
SEED ?= 1
soak:
	@.ci/packages build desktop
	go test -count=1 -timeout 0 -tags desktop -v ./tests/soak -kills $(KILLS) -seed $(SEED) -tasks 1000

FUZZTIME ?= 1m
fuzz:
	@set -e; git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		echo "== $$name in $${file%/*}"; \
		CGO_ENABLED=0 go test "./$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s; \
	done

# Fills the caches for test-desktop and test-installed.
compile-desktop: $(NFPM)
	go build -tags migrated_fynedo ./app/... fyne.io/fyne/v2/app

# Needs the real CLI, and spends model turns; see docs/reference/clis.md.
accept: cli
	CGO_ENABLED=0 go run ./tests/accept -agent "$(AGENT)" -model "$(MODEL)"

# This and the linter read the compiled form of every package and test. With -race, that is what `make test` has left.
vet:
	@.ci/packages build
	CGO_ENABLED=0 go run ./packaging/crosstypes $(SUITES)
	go vet -race -tags $(SUITES),migrated_fynedo ./...

# This compiles every library twice more, if only for its types, which is too slow for each change.
UNOPTIMISED := "'-gcflags=all=-dwarf=false -N -l'"
vet-others:
	CGO_ENABLED=0 GOOS=windows GOFLAGS=$(UNOPTIMISED) go vet -tags $(SUITES) ./...
	CGO_ENABLED=0 GOOS=darwin GOFLAGS=$(UNOPTIMISED) go vet -tags $(SUITES) $$(go list -tags $(SUITES) ./... | grep -Ev '^drover/(app|cmd/drover-desktop|tests/desktop|tests/bench|tests/builds|tests/installed|tests/night|tests/soak|tests/screenshots|tests/wine)')

# The linter caches findings by content but with the path they were first seen at,
# and looks for nolint comments there, so checkouts must not share a cache.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/$(CACHE)/lint-$(firstword $(shell pwd | cksum))
lint: export GOFLAGS += -race
lint: export GOMEMLIMIT := 6GiB
lint: $(LINTER)
	@.ci/packages build
	$(LINTER) run

$(LINTER):
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p '$(CURDIR)/$(CACHE)/golangci-lint-$(LINTER_VERSION)' -c conda-forge golangci-lint=$(LINTER_VERSION); \
	else \
		GOBIN='$(abspath $(@D))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION); \
	fi

$(CACHE)/mise-$(MISE_VERSION)/bin/mise:
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p '$(CURDIR)/$(CACHE)/mise-$(MISE_VERSION)' -c conda-forge mise=$(MISE_VERSION); \
	else \
		npm install --global --prefix '$(CURDIR)/$(CACHE)/mise-$(MISE_VERSION)' mise; \
	fi

$(NEW_GIT):
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p '$(CURDIR)/$(CACHE)/git-$(GIT_VERSION)' -c conda-forge git=$(GIT_VERSION); \
	elif git version | awk -F'[ .]' '{ exit $$3 * 100 + $$4 < $(subst .,,$(GIT_VERSION)) }'; then \
		mkdir -p '$(@D)' && ln -sf "$$(command -v git)" '$@'; \
	else \
		echo "This needs Git $(GIT_VERSION) or newer on PATH, or micromamba to fetch it from conda-forge." >&2; exit 1; \
	fi

$(NFPM):
	CGO_ENABLED=0 GOBIN='$(abspath $(@D))' go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v$(NFPM_VERSION)
