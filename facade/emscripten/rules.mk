# C and C++ in the browser. The top Makefile includes this.

EMSCRIPTEN := facade/emscripten
C_PACKAGE := facade/web/emscripten/dist
WITH_EMSCRIPTEN := $(EMSCRIPTEN)/with-emscripten
OPENCL_HEADERS ?= /usr/include/CL
HEADERS := cl.h cl2.hpp cl_egl.h cl_ext.h cl_ext_intel.h cl_gl.h cl_gl_ext.h cl_half.h cl_icd.h cl_platform.h cl_version.h \
	opencl.h opencl.hpp

.PHONY: web-c web-c-demo serve-web-c web-c-browsers test-web-c test-clfft

# The npm package's part for Emscripten. Building it needs no Emscripten.
web-c: node_modules
	@scripts/setup build-essential opencl-c-headers opencl-clhpp-headers
	scripts/cargo-for wasm32-unknown-unknown build --locked --profile web -p wgcl-icd
	mkdir -p $(EMSCRIPTEN)/built $(C_PACKAGE)/lib $(C_PACKAGE)/include/CL
	cargo run -q -p wgcl-pack -- $(WASM)/wgcl_icd.wasm $(EMSCRIPTEN)/built/bindings.js $(C_PACKAGE)/lib
	npx esbuild $(EMSCRIPTEN)/js/index.ts --bundle --minify --format=iife --global-name=runtime --log-level=warning \
		--alias:wgcl-bindings=./$(EMSCRIPTEN)/built/bindings.js \
		'--banner:js=function wgclRuntime() {' '--footer:js=return runtime; }' --outfile=$(C_PACKAGE)/lib/runtime.js
	cp $(EMSCRIPTEN)/package/* $(C_PACKAGE)
	cp -p $(addprefix $(OPENCL_HEADERS)/,$(HEADERS)) $(C_PACKAGE)/include/CL
	cp LICENSE-APACHE $(C_PACKAGE)/include/LICENSE

C_FLAGS = $$(node $(C_PACKAGE)/config.js)
C_DEMO := demos/dist/relaxation

# Static files: demos/relaxation.cpp as a page.
web-c-demo: web-c
	mkdir -p $(C_DEMO)
	$(WITH_EMSCRIPTEN) em++ -O2 demos/relaxation.cpp $(C_FLAGS) -sEXIT_RUNTIME --shell-file demos/relaxation.html \
		--embed-file demos/kernels/relaxation.cl@relaxation.cl -o $(C_DEMO)/index.html
	cp demos/relaxation.cpp demos/kernels/relaxation.cl $(C_DEMO)

serve-web-c: web-c-demo
	npx esbuild --servedir=$(C_DEMO) --serve=localhost:8000

# Firefox comes from conda-forge, unless FIREFOX names one.
C_BROWSERS = FIREFOX=$${FIREFOX:-target/firefox/bin/firefox} scripts/with-lavapipe

web-c-browsers:
	@scripts/setup vulkan
	@test -n "$$CHROMIUM" || command -v chromium google-chrome >/dev/null || scripts/setup chromium
	@test -n "$$FIREFOX" || test -d target/firefox || micromamba create -y -q -p $(CURDIR)/target/firefox -c conda-forge firefox

test-web-c: web-c-demo web-c-browsers
	@scripts/setup spirv-tools
	npx tsc -p $(EMSCRIPTEN)
	$(C_BROWSERS) $(WITH_EMSCRIPTEN) node --test --test-reporter=spec $(EMSCRIPTEN)/tests/programs.test.js

test-clfft: web-c web-c-browsers
	$(WITH_EMSCRIPTEN) $(EMSCRIPTEN)/tests/clfft/build
	$(C_BROWSERS) node $(EMSCRIPTEN)/tests/clfft/run.js $(ARGS)
