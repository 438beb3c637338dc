#!/usr/bin/env bash
# The one entry point. It gets the tools that it needs.
#
#   ./build.sh              the site in target/site, the package in pkg, and target/release/spyhop
#   ./build.sh serve        builds what the site lacks and serves it; takes --port and --host
#   ./build.sh test         every linter and every test
#   ./build.sh firefox      the CPU journeys in Firefox
#   ./build.sh bench        times Spyhop against ONNX Runtime Web, into target/bench.json
#   ./build.sh dist         the site as target/spyhop-site.zip, for any static host
#   ./build.sh lint         the linters alone
#   ./build.sh module NAME  one wasm module of pkg/modules.js, then the site
#
# SPYHOP_CLIPS=FOLDER takes the example recordings from there, and not from huggingface.co.
# SPYHOP_QUICK=1 leaves out link-time optimisation and wasm-opt, for a larger prove module sooner.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
# shellcheck source=scripts/bench.sh
source scripts/bench.sh

TARGET=${CARGO_TARGET_DIR:-target}

# Link-time optimisation for size would leave the kernels unvectorised, and for speed alone it would
# inline and unroll more than is wanted into the first download.
SMALL_AND_FAST=(-Clto=fat -Copt-level=3 "-Cllvm-args=-unroll-runtime=false -inline-threshold=70")

from_modules() { node --input-type=module -e "import { MODULES } from './pkg/modules.js'; console.log($1)"; }

build_module() {
  local name=$1 features flags=() out=$TARGET/modules/$1
  features=$(from_modules "MODULES['$name'].features.join()")
  # Shrinking a module takes minutes, and only the first download has a budget.
  local optimise=yes
  if [ -n "${SPYHOP_QUICK:-}" ] || [ "$name" != prove ]; then optimise=no; else flags=("${SMALL_AND_FAST[@]}"); fi
  say "Building the $name module"
  cargo rustc --locked --release --target $WASM_TARGET -p spyhop-web --lib --crate-type cdylib --features "$features" -- ${flags[@]+"${flags[@]}"}
  local built=$TARGET/$WASM_TARGET/release/spyhop_web.wasm
  if ! cmp -s "$built" "$out/built.wasm"; then
    wasm-bindgen --target web --no-typescript --remove-name-section --omit-default-module-path --out-dir "$out" --out-name "$name" "$built"
    [ $optimise = no ] || wasm-opt -O2 "$out/${name}_bg.wasm" -o "$out/${name}_bg.wasm"
    cp "$built" "$out/built.wasm"
  fi
  mkdir -p pkg/dist/wasm
  cp "$out/$name.js" pkg/dist/wasm/
  cp "$out/${name}_bg.wasm" "pkg/dist/wasm/$name.wasm"
}

# Builds the named modules, or all of them.
build_site() {
  need_npm_tools
  need_wasm_target
  need_wasm_bindgen
  local name
  for name in ${*:-$(from_modules "Object.keys(MODULES).join(' ')")}; do build_module "$name"; done
  node scripts/manifest.js
  node scripts/site.js
}

build_all() {
  node scripts/clips.js
  build_site
  say "Building the command line"
  cargo build --locked --release --workspace
  [ "$TARGET" -ef target ] || { mkdir -p target/release && cp "$TARGET/release/spyhop" target/release/; }
  rm -rf pkg/dist/types pkg/dist/declarations
  target/release/spyhop types pkg/dist/types
  tsc -p pkg/tsconfig.json
  mkdir -p pkg/dist/declarations/dist
  cp -R pkg/dist/types pkg/dist/declarations/dist/
  cp LICENSE pkg/dist/
}

# The Rust tests that run in Chromium. clippy's own driver compiles them, which lints the code for
# wasm, WebGPU and relaxed SIMD against the dependencies already built; `cargo clippy` would go
# through those again.
browser_tests() {
  local crate quick=()
  for crate in proofs audio models engine web; do quick+=(--config "profile.release.package.spyhop-$crate.opt-level=0"); done
  node scripts/webdriver.js >"$TARGET/webdriver.json"
  RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver) CLIPPY_ARGS=-Dwarnings \
    WASM_BINDGEN_TEST_WEBDRIVER_JSON=$(cd "$TARGET" && pwd)/webdriver.json \
    WASM_BINDGEN_TEST_TIMEOUT=1200 WASM_BINDGEN_TEST_NO_ORIGIN_ISOLATION=1 \
    cargo test --locked --release "${quick[@]}" --target $WASM_TARGET -p spyhop-web --test browser \
    --features "$(from_modules "MODULES.gpu.features.join()"),relaxed" "$@"
}

lint() {
  say "Linting"
  cargo fmt --all --check
  cargo clippy --locked --release --workspace --all-targets -- -D warnings
  browser_tests --no-run
  prettier --check --log-level warn .
  eslint --max-warnings 0 .
  tsc -p tsconfig.json
}

test_all() {
  say "Testing natively"
  # The tests on real recordings run only where there are some.
  cargo test --locked --release --workspace -- ${SPYHOP_WHALE_DATA:+--include-ignored}
  # Alone, since compiling would starve the tests in browsers.
  say "Testing cargo install"
  node --test --test-reporter=spec tests/cargo/*.test.js
  say "Testing the package and the pages"
  node --test --test-concurrency=2 --test-reporter=spec tests/package/*.test.js tests/browser/*.test.js
  say "Testing WebGPU against the CPU"
  browser_tests
}

command=${1:-build}
shift || true
case $command in
  build) build_all ;;
  serve) node scripts/clips.js; build_site; exec node scripts/serve.js "$@" ;;
  firefox) need_firefox; build_all; node --test --test-reporter=spec tests/firefox/*.test.js ;;
  bench) need_chromium; build_all; prepare_benchmark; node tests/bench/run.js "$@" ;;
  dist) node scripts/clips.js; build_site; node scripts/zip.js ;;
  module) build_site "$@" ;;
  lint) build_all; lint ;;
  test) need_chromium; build_all; lint; test_all ;;
  *) sed -n '2,/^set/s/^# \{0,1\}//p' "$(basename "$0")"; exit 2 ;;
esac
