# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian 12's packages. Configuring looks for the libraries of the tests and benchmarks too.
build_packages=(
  clang-19 cmake lld-19 ninja-build
  grpc-proto libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc
  libabsl-dev libboost-dev libcli11-dev libfmt-dev libspdlog-dev libssl-dev
  libeigen3-dev libsleef-dev libzstd-dev llvm-19-dev zlib1g-dev
  libcsv-dev libfast-float-dev libicu-dev libmatio-dev libonnx-dev libtinyxml2-dev libyaml-dev tao-pegtl-dev
  libpq-dev libsqlite3-dev prometheus-cpp-dev
  libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev
)
# For the console. Debian's packages conflict with a Node.js from another source.
command -v node >/dev/null || build_packages+=(nodejs)
command -v npm >/dev/null || build_packages+=(npm)
# What CPack needs to work out a Debian package's dependencies.
# shellcheck disable=SC2034
deb_packages=(dpkg-dev file)

# install_packages PACKAGE...: installs those that are missing, through sudo unless this is root.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# An upgraded package's headers keep its old dates, so Ninja would not precompile them again, and Clang would refuse.
forget_upgraded_headers() {
  local versions=.cache/header-versions now
  now=$(dpkg-query -W '*-dev')
  if [[ -f $versions ]] && grep -qvxFf <(echo "$now") "$versions"; then
    find . -path './build*' -name '*.pch' -delete
  fi
  mkdir -p .cache
  grep -P '\t.' <<<"$now" >"$versions"
}

# build PRESET TARGET...
build() {
  install_packages "${build_packages[@]}"
  [[ $1 == release ]] || install_packages libclang-rt-19-dev
  forget_upgraded_headers
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
}

# Makes the Python environment of the tests and benchmarks, unless it is up to date.
venv=.cache/venv
make_venv() {
  cmp -s scripts/requirements.txt "$venv/requirements.txt" && return
  /usr/bin/python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --requirement scripts/requirements.txt
  cp scripts/requirements.txt "$venv"
}

# Generates the Python client's messages from proto/, so that clients/python/src can be imported as it is.
make_client() {
  make_venv
  "$venv/bin/python" clients/python/generate.py
}

# Starts a server on a scratch folder, for the clients that this script runs, and stops it when the script ends.
start_scratch_server() {
  scratch=$(mktemp -d)
  UNDERSTUDY_TOKEN=$(head -c 24 /dev/urandom | base64)
  export UNDERSTUDY_TOKEN
  touch "$scratch/log"
  build/bin/understudy-server --data "$scratch/data" --listen 127.0.0.1:0 --http 127.0.0.1:0 2>"$scratch/log" &
  server=$!
  trap 'kill "$server" 2>/dev/null && wait "$server"; rm -rf "$scratch"' EXIT

  until [[ $(<"$scratch/log") =~ gRPC\ on\ ([^,]+), ]]; do
    if ! kill -0 "$server" 2>/dev/null; then
      cat "$scratch/log" >&2
      exit 1
    fi
    sleep 0.05
  done
  export UNDERSTUDY_SERVER=${BASH_REMATCH[1]}
}
