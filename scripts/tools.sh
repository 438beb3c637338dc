# shellcheck shell=bash
# Gets the tools that a build needs, into a cache folder. build.sh sources this.

CACHE=${SPYHOP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spyhop}
WASM_TARGET=wasm32-unknown-unknown
# conda-forge has no wasm library for 1.95.
CONDA_RUST=1.96.0

say() { printf '\033[1m== %s\033[0m\n' "$*" >&2; }
fail() { echo "build.sh: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

has_wasm_target() { [ -d "$(rustc --print target-libdir --target $WASM_TARGET 2>/dev/null)" ]; }

need_rust() {
  has cargo || fail "install Rust 1.95 or later from https://rustup.rs"
}

need_wasm_target() {
  need_rust
  has_wasm_target && return
  local toolchain=$CACHE/rust-$CONDA_RUST
  if [ ! -x "$toolchain/bin/rustc" ]; then
    say "Getting Rust's wasm target"
    # macOS has no timeout command, and a blocked rustup can hang.
    has rustup && perl -e 'alarm 180; exec @ARGV' rustup target add $WASM_TARGET && has_wasm_target && return
    has micromamba || fail "run 'rustup target add $WASM_TARGET', or install micromamba to get Rust from conda-forge"
    micromamba create --yes --quiet --prefix "$toolchain" --override-channels --channel conda-forge \
      rust=$CONDA_RUST rust-std-$WASM_TARGET=$CONDA_RUST
  fi
  # Only Rust's own programs: the toolchain's other ones would shadow the system's.
  mkdir -p "$toolchain/rust-bin"
  ln -sf "$toolchain"/bin/{cargo,rust,clippy}* "$toolchain/rust-bin"
  PATH=$toolchain/rust-bin:$PATH:$toolchain/bin
}

need_wasm_bindgen() {
  local version root
  version=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
  root=$CACHE/wasm-bindgen-$version
  PATH=$root/bin:$PATH
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ] && return
  say "Building wasm-bindgen $version"
  CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --locked --root "$root" "wasm-bindgen-cli@$version"
}

need_npm_tools() {
  has npm || fail "install Node.js 20.19 or later from https://nodejs.org"
  PATH=$PWD/node_modules/.bin:$PATH
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  say "Installing the npm tools"
  npm ci --no-audit --no-fund
  cp package-lock.json node_modules/.installed-lock.json
}

# Installs Debian packages, if that needs no password.
apt_install() {
  has apt-get || return 1
  local sudo=
  [ "$(id -u)" = 0 ] || { sudo -n true 2>/dev/null && sudo="sudo -n"; } || return 1
  say "Installing $*"
  $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

find_chromium() {
  local name
  for name in "${CHROMIUM:-chromium}" chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium; do
    command -v "$name" && return
  done
}

need_chromium() {
  if ! { find_chromium >/dev/null && has "${CHROMEDRIVER:-chromedriver}"; }; then
    apt_install chromium chromium-driver fonts-dejavu-core || fail "the tests need Chromium and its driver.
  Debian: sudo apt-get install chromium chromium-driver
  macOS:  brew install --cask google-chrome chromedriver
  Or set CHROMIUM and CHROMEDRIVER to their paths."
  fi
  CHROMIUM=$(find_chromium)
  CHROMEDRIVER=$(command -v "${CHROMEDRIVER:-chromedriver}")
  export CHROMIUM CHROMEDRIVER
  local browser driver
  browser=$("$CHROMIUM" --version 2>/dev/null | grep -Eo '[0-9]+' | sed -n 1p)
  driver=$("$CHROMEDRIVER" --version | grep -Eo '[0-9]+' | sed -n 1p)
  [ "$browser" = "$driver" ] || fail "Chromium is version $browser and its driver $driver: install matching ones"
}

need_firefox() {
  has "${FIREFOX:=firefox-esr}" || apt_install firefox-esr || fail "install firefox-esr, or set FIREFOX to a Firefox"
  FIREFOX=$(command -v "$FIREFOX")
  export FIREFOX
}
