# Each target installs the Debian or Ubuntu packages that it needs, and says so.

TOOLS := target/tools
OPENCL := ocl-icd-opencl-dev opencl-clhpp-headers

.PHONY: demo test lint test-rust bench bench-parts

demo:
	@scripts/setup vulkan build-essential
	cargo run --release -p wgcl-demos --bin inversion

test: test-rust lint

test-rust:
	@scripts/setup vulkan build-essential $(OPENCL) clinfo pocl-opencl-icd
	cargo build --workspace --locked
	cargo test --workspace --locked

lint: $(TOOLS)/bin/ruff
	@cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1 || rustup component add clippy rustfmt
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/mypy

$(TOOLS)/bin/ruff:
	@scripts/setup python3-venv
	python3 -m venv $(TOOLS)
	$(TOOLS)/bin/pip install -q ruff mypy mpmath

bench:
	@scripts/setup vulkan build-essential $(OPENCL)
	cargo build --release -p wgcl-icd -p wgcl-benches
	scripts/with-wgcl target/release/wgcl-bench $(ARGS)

bench-parts:
	@scripts/setup vulkan build-essential
	cargo bench -p wgcl-benches
