# Each target installs the Debian or Ubuntu packages that it needs, and says so.

TOOLS := target/tools
DEBUG := $(or $(CARGO_TARGET_DIR),target)/debug
# With -p, cargo would choose features for that package alone, and so compile wgpu again for each target.
BUILD_DRIVER := cargo build --release --locked --lib --bin wgcl
OPENCL := ocl-icd-opencl-dev opencl-clhpp-headers

.PHONY: demo test precision expressions conformance differential lint test-rust web web-js playground test-web test-chrome-compiler test-writers \
	test-validation test-amd test-dx12 check-macos fuzz bench bench-parts \
	bench-growth test-firefox test-spirv spirv-producer spirv-cases bench-spirv bench-bare fuzz-spirv check-public install dist \
	dist-web wheel test-install

demo:
	@scripts/setup vulkan build-essential
	cargo run --release --bin inversion

test: test-rust test-writers test-web lint

test-rust:
	@scripts/setup vulkan build-essential $(OPENCL) clinfo pocl-opencl-icd spirv-tools
	cargo test --workspace --locked
	@# Without AVX-512, lavapipe rounds doubles wrongly. This makes it imitate such a CPU.
	GALLIUM_OVERRIDE_CPU_CAPS=avx cargo test --workspace --locked --test builtins

lint: $(TOOLS)/bin/ruff
	@cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1 || rustup component add clippy rustfmt
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/mypy

$(TOOLS)/bin/ruff:
	@scripts/setup python3-venv
	python3 -m venv $(TOOLS)
	$(TOOLS)/bin/pip install -q ruff mypy mpmath hatchling mpi4py numpy pyopencl

bench:
	@scripts/setup vulkan build-essential ocl-icd-libopencl1
	$(BUILD_DRIVER)
	$(RELEASE)/wgcl bench $(ARGS)

bench-bare:
	$(MAKE) bench ARGS="--bare $(ARGS)"

bench-spirv: spirv-producer
	@scripts/setup vulkan build-essential
	scripts/to-spirv target/bench-spirv benches/kernels/*.cl
	$(BUILD_DRIVER)
	$(RELEASE)/wgcl bench $(ARGS) --spirv target/bench-spirv/*.O2.spv

bench-growth:
	@scripts/setup vulkan build-essential $(OPENCL)
	$(BUILD_DRIVER)
	cc -O2 benches/growth.c -lOpenCL -o $(RELEASE)/growth
	$(RELEASE)/wgcl exec -- $(RELEASE)/growth

bench-parts:
	@scripts/setup vulkan build-essential
	cargo bench -p wgcl-benches

WASM := target/wasm32-unknown-unknown/web
BINDGEN ?= cargo run -q -p wgcl-bindgen --
PLAYGROUND := demos/playground

node_modules: package-lock.json
	@command -v npm >/dev/null || scripts/setup npm
	npm ci --no-audit --no-fund
	@touch $@

# The npm package in facade/web, and the playground's static files in demos/playground/dist.
web: node_modules
	@scripts/setup build-essential
	scripts/cargo-for wasm32-unknown-unknown build --locked --profile web -p wgcl-web --lib --examples
	$(BINDGEN) $(WASM)/wgcl_web.wasm facade/web/wasm
	$(BINDGEN) $(WASM)/examples/bench.wasm $(PLAYGROUND)/built
	$(MAKE) web-js

# The part of `make web` that is enough when no Rust has changed.
web-js: node_modules
	npx tsc -p facade/web
	npx esbuild $(addprefix $(PLAYGROUND)/src/,main.ts style.css run/worker.ts wgsl/worker.ts bench/main.ts bench/worker.ts) \
		--bundle --minify --format=esm --log-level=warning --outdir=$(PLAYGROUND)/dist
	cp -r $(PLAYGROUND)/*.html $(PLAYGROUND)/examples facade/web/wasm/wgcl_web_bg.wasm $(PLAYGROUND)/dist
	cp $(PLAYGROUND)/built/bench_bg.wasm $(PLAYGROUND)/dist/bench

playground: web
	npx esbuild --servedir=$(PLAYGROUND)/dist --serve=localhost:8000

test-web: web
	@scripts/setup spirv-tools
	@test -n "$$CHROMIUM" || command -v chromium google-chrome >/dev/null || scripts/setup chromium
	$(BINDGEN) $(WASM)/examples/corpus.wasm facade/web/tests/built
	npx tsc -p $(PLAYGROUND)
	npx tsc -p facade/web/tests/released
	npx eslint .
	node --test --test-reporter=spec --test-concurrency=1 facade/web/tests/*.test.js

# Firefox comes from conda-forge, unless FIREFOX names one.
test-firefox: web
	@scripts/setup vulkan
	@test -n "$$FIREFOX" || test -d target/firefox || micromamba create -y -q -p $(CURDIR)/target/firefox -c conda-forge firefox
	$(BINDGEN) $(WASM)/examples/corpus.wasm facade/web/tests/built
	FIREFOX=$${FIREFOX:-target/firefox/bin/firefox} scripts/with-lavapipe node facade/web/tests/firefox.js

# The Rust crate as users get it, without the feature that the workspace turns on.
check-public:
	cargo clippy --locked -p wgcl -- -D warnings

test-chrome-compiler: web
	@scripts/setup chromium piglit
	node facade/web/tests/chrome-compiler.js /usr/lib/*/piglit/tests/cl/program /usr/lib/*/piglit/generated_tests/cl

test-writers:
	CARGO_PROFILE_DEV_OPT_LEVEL=0 cargo run --locked --target-dir target/writers -p wgcl-writers --features writers \
		--bin wgcl-writers -- corpus/cases/*.cl

# A workspace build, so that it shares what `make test` has compiled.
test-validation:
	@scripts/setup vulkan build-essential $(OPENCL)
	cargo build --workspace --locked --bin wgcl-corpus
	scripts/test-validation $(DEBUG)/wgcl-corpus
	WGCL_LIMITS=web scripts/test-validation $(DEBUG)/wgcl-corpus
	scripts/test-validation cargo test --workspace --locked --test api -- overlap events images

# The translator comes from conda-forge, unless LLVM_SPIRV names one.
spirv-producer:
	@test -n "$$CLANG" || scripts/setup clang-15
	@test -n "$$LLVM_SPIRV" || test -d target/llvm-spirv || \
		micromamba create -y -q -p $(CURDIR)/target/llvm-spirv -c conda-forge llvm-spirv-19

spirv-cases: spirv-producer
	scripts/to-spirv target/spirv corpus/cases/*.cl

test-spirv: spirv-cases
	@scripts/setup vulkan build-essential $(OPENCL)
	cargo build --workspace --locked --bin wgcl-corpus
	$(DEBUG)/wgcl-corpus target/spirv/*.spv
	WGCL_LIMITS=web $(DEBUG)/wgcl-corpus target/spirv/*.spv

# RADV compiles for a GPU that is not there.
test-amd:
	@scripts/setup vulkan build-essential $(OPENCL)
	cargo build --workspace --locked --bin wgcl-amd
	RADV_FORCE_FAMILY=navi21 RADV_DEBUG=nocache $(DEBUG)/wgcl-amd corpus/cases/*.cl

test-dx12:
	scripts/test-dx12

check-macos:
	scripts/cargo-for aarch64-apple-darwin check -p wgcl -p wgcl-icd -p wgcl-cli -p wgcl-demos -p wgcl-corpus

precision:
	@scripts/setup vulkan build-essential
	cargo run --release --bin precision -- $(ARGS)

expressions:
	@scripts/setup vulkan build-essential
	cargo run --release --bin expressions -- $(ARGS)

conformance:
	@scripts/setup vulkan build-essential ocl-icd-libopencl1 piglit clblast-tests python3-venv
	$(BUILD_DRIVER)
	conformance/suites.py $(RELEASE)/libwgcl_icd.so $(ARGS)
	conformance/pyopencl $(RELEASE)/libwgcl_icd.so

differential:
	@scripts/setup build-essential
	cargo run --release --bin wgcl-differential -- search $(or $(ARGS),--kernels 100000)

fuzz:
	@scripts/setup build-essential
	@command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
	mkdir -p shaders/fuzz/corpus/source
	cd shaders && RUSTC_BOOTSTRAP=1 cargo fuzz run -s none -a source fuzz/corpus/source ../corpus/cases tests/passes -- \
		-dict=fuzz/opencl.dict -max_len=4096 -timeout=20 -rss_limit_mb=4096 -max_total_time=600

fuzz-spirv: spirv-cases
	@scripts/setup build-essential
	@command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
	mkdir -p shaders/fuzz/corpus/spirv
	cp target/spirv/*.spv shaders/fuzz/corpus/spirv
	cd shaders && RUSTC_BOOTSTRAP=1 cargo fuzz run -s none -a spirv -- \
		-max_len=16384 -entropic_scale_per_exec_time=1 -timeout=20 -rss_limit_mb=4096 -max_total_time=600

RELEASE := $(or $(CARGO_TARGET_DIR),target)/release
DIST ?= target/dist

# PREFIX, VENDORS and DESTDIR choose the place: see packaging/install.
install:
	@scripts/setup vulkan build-essential ocl-icd-libopencl1
	$(BUILD_DRIVER)
	@vendors=$${DESTDIR:-}$${VENDORS:-/etc/OpenCL/vendors}; prefix=$${DESTDIR:-}$${PREFIX:-/usr/local}; \
	if mkdir -p "$$vendors" "$$prefix" 2>/dev/null && [ -w "$$vendors" ] && [ -w "$$prefix" ]; then as_root=; \
	else as_root="sudo --preserve-env=PREFIX,VENDORS,DESTDIR"; fi; \
	$$as_root packaging/install $(RELEASE)

dist:
	@scripts/setup build-essential
	$(BUILD_DRIVER)
	packaging/dist $(RELEASE) $(DIST)

wheel:
	@scripts/setup build-essential python3-venv
	packaging/wheel $(DIST)

# The npm package, and the playground as a static site.
dist-web: web web-c
	packaging/dist-web $(DIST)

test-install: web web-c
	@scripts/setup vulkan build-essential clinfo git openmpi-bin pocl-opencl-icd python3-venv
	@test -n "$$CHROMIUM" || command -v chromium google-chrome >/dev/null || scripts/setup chromium
	packaging/test

include facade/emscripten/rules.mk
