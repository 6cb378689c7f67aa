# `make run` starts the sample and `make test` runs the tests. Each first installs what is missing.

GO ?= go
GOLANGCI_LINT_VERSION := v2.16.0
GOLANGCI_LINT := $(CURDIR)/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
MODULES := $(patsubst %/go.mod,%,$(shell find . -name go.mod -not -path '*/testdata/*'))

# What cgo, GLFW and Vulkan need. Mesa's drivers include one that runs without a GPU.
RUN_PACKAGES := ca-certificates gcc libc6-dev libgl-dev libx11-dev libxcursor-dev libxi-dev libxinerama-dev \
	libxrandr-dev libxxf86vm-dev libvulkan1 mesa-vulkan-drivers
TEST_PACKAGES := $(RUN_PACKAGES) xvfb xauth xdotool openbox x11-apps x11-xserver-utils

SINEW_SHARED ?= $(abspath $(wildcard ../shared))
XDG_RUNTIME_DIR ?= /tmp
export GO SINEW_SHARED XDG_RUNTIME_DIR

# Tests draw on lavapipe wherever it is installed, so that their pixels are the same on every machine.
LAVAPIPE = $(firstword $(wildcard /usr/share/vulkan/icd.d/lvp_icd.$(shell uname -m).json /usr/share/vulkan/icd.d/lvp_icd.json))
TEST_ENV = $(if $(LAVAPIPE),VK_ICD_FILENAMES=$(LAVAPIPE)) $(if $(shell command -v xvfb-run),xvfb-run -a -s '-screen 0 1920x1080x24')

ARM64_ENV := CGO_ENABLED=0 GOOS=linux GOARCH=arm64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
WINDOWS_ENV := CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc
WASM_ENV := GOOS=js GOARCH=wasm
BROWSER_TEST = $(WASM_ENV) $(GO) test -exec $(CURDIR)/.ci/chromium $(TESTFLAGS)
# The tests that expect wgpu-native's synchronous errors or its wording, or reach into it.
NATIVE_GPU_TESTS := Deferred|Headers|ShaderErrors|InvalidDescriptors|InvalidCommands|ClosedOrLost|OutOfMemory|DoesNotAllocate|MatchesASlice|^TestExamples
# The tests that only repeat the renderer's pipelines, which are slow to compile there, or expect naga's limit on arrays,
# or no allocation, which a wait for the browser makes.
NATIVE_PROCGEN_TESTS := Draw|Interpolat|EachPoint|IgnoredInputs|Lifecycle|StayBehind|LargeArrays|LongChain|Workload|SteadyFrame|AllocatesNothing
TARGET ?= $(shell $(GO) env GOHOSTOS)/$(shell $(GO) env GOHOSTARCH)

.PHONY: run web test test-browser test-race test-arm64 test-wasm test-size test-wayland test-abi test-windows build-windows dist bench lint lint-js generate setup packages test-packages

run: setup
	$(GO) run ./cmd/sample $(ARGS)

# A gallery of the sample and the examples, in dist/web and on localhost. It needs only Go.
web:
	CGO_ENABLED=0 $(GO) run -tags nogpu ./cmd/sinew web ./cmd/sample ./examples/... -o dist/web --serve $(ARGS)

test: test-packages setup
	$(TEST_ENV) $(GO) test $(TESTFLAGS) ./...

# The tests of what runs on several goroutines. TESTFLAGS=-race with `make test` takes in all the others too.
test-race: test-packages setup
	$(TEST_ENV) $(GO) test -race -skip 'Endurance|Leaks' $(TESTFLAGS) . ./internal/core/parallel ./systems/skinning ./examples/streaming

# The NEON kernels and their callers, emulated. Only assembly differs, so this needs no cgo and no GPU.
test-arm64:
	@sh .ci/apt-install qemu-user libc6-arm64-cross
	$(ARM64_ENV) $(GO) test -exec qemu-aarch64 $(TESTFLAGS) \
		./internal/kernel ./asset ./systems/animation ./systems/skinning ./systems/raycast
	$(ARM64_ENV) $(GO) test -exec qemu-aarch64 $(TESTFLAGS) -run TestExportMatchesThreeJS ./cmd/sinew

# In headless Chromium: the page, input and images; every shader under Tint; and most tests of gpu and procgen.
test-browser: setup
	@sh .ci/apt-install chromium
	$(TEST_ENV) $(GO) test -C internal/browsertest -timeout 30m $(TESTFLAGS) .
	$(BROWSER_TEST) -run 'Tint|InBrowser' ./shaders ./systems/render
	$(BROWSER_TEST) -run 'Browser|Draco|Truncated' ./loaders
	$(BROWSER_TEST) -skip '$(NATIVE_GPU_TESTS)' ./gpu
	$(BROWSER_TEST) -skip '$(NATIVE_PROCGEN_TESTS)' ./systems/procgen
	$(BROWSER_TEST) -run 'TimeLimit' ./systems/procgen/lua

# The WebAssembly kernels and their callers, on Node.js. They need no GPU.
test-wasm:
	GOOS=js GOARCH=wasm $(GO) test -tags nogpu -exec "$(shell $(GO) env GOROOT)/lib/wasm/go_js_wasm_exec" $(TESTFLAGS) \
		./internal/kernel ./systems/animation ./systems/skinning ./internal/lod

# The download size of the first program in a browser.
test-size: packages
	@sh .ci/apt-install brotli
	sh .ci/test-size

test-wayland: test-packages setup
	@sh .ci/apt-install weston libegl-dev libwayland-dev libxkbcommon-dev
	$(TEST_ENV) $(GO) test -tags wayland $(TESTFLAGS) ./window

# The calling conventions of this machine and of arm64, against a mock of wgpu-native.
test-abi: setup
	@sh .ci/apt-install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	CGO_ENABLED=0 sh .ci/test-abi cc $(TESTFLAGS)
	$(ARM64_ENV) sh .ci/test-abi aarch64-linux-gnu-gcc -exec qemu-aarch64 $(TESTFLAGS)

# Windows's calling convention and a window, under Wine.
test-windows: test-packages setup
	@sh .ci/apt-install gcc-mingw-w64-x86-64-win32 wine wine64
	$(WINDOWS_ENV) $(TEST_ENV) $(GO) test -exec $(CURDIR)/.ci/wine $(TESTFLAGS) ./window
	$(WINDOWS_ENV) $(GO) test -exec $(CURDIR)/.ci/wine -run Windows $(TESTFLAGS) ./gpu/internal/native
	$(WINDOWS_ENV) sh .ci/test-abi x86_64-w64-mingw32-gcc -exec $(CURDIR)/.ci/wine $(TESTFLAGS)

build-windows:
	@sh .ci/apt-install gcc-mingw-w64-x86-64-win32
	$(WINDOWS_ENV) $(GO) vet ./window
	$(WINDOWS_ENV) $(GO) build -o /dev/null ./cmd/sample

# An archive in dist/ for this machine, or with TARGET=windows/amd64 for Windows.
dist: packages
	$(if $(filter windows/amd64,$(TARGET)),@sh .ci/apt-install gcc-mingw-w64-x86-64-win32 zip)
	sh .ci/dist $(TARGET)

bench: setup
	$(GO) test -run '^$$' -bench '$(or $(BENCH),.)' -timeout 0 $(TESTFLAGS) -p 1 ./bench ./cmd/sample | $(GO) run ./internal/tools/benchtable

lint: packages lint-js $(GOLANGCI_LINT)
	set -e; for module in $(MODULES); do (cd $$module && $(GOLANGCI_LINT) run --allow-parallel-runners ./...); done
	$(WASM_ENV) $(GOLANGCI_LINT) run --allow-parallel-runners ./gpu/internal/webgpu ./internal/browser ./window

# tsc and oxlint, on Node.js 26.
lint-js:
	cd internal/browser && npm ci --no-audit --no-fund && npm run check

generate:
	$(GO) generate ./...

setup: packages
	$(GO) run ./cmd/sinew setup

packages:
	@sh .ci/apt-install $(RUN_PACKAGES)

test-packages: packages
	@sh .ci/apt-install $(TEST_PACKAGES)

$(GOLANGCI_LINT):
	GOBIN=$(@D) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv $(@D)/golangci-lint $@
