# shellcheck shell=bash disable=SC2034
# What the set-up commands share: the Debian packages, and how to install and build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

build_packages=(g++ cmake make ninja-build catch2 libarchive-dev libcli11-dev libeigen3-dev libfmt-dev
  libhwy-dev libopenblas-dev libspectra-dev libsuitesparse-dev nlohmann-json3-dev zlib1g-dev)
bench_packages=(libbenchmark-dev libboost-dev libhypre-dev mpi-default-bin mpi-default-dev)

# Installs those of the named packages that are missing.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so nothing is installed. gabp needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if (($(id -u) != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists that are there." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# build PRESET TARGET [CMAKE OPTION...]: configures and builds, leaving standard output for results.
build() {
  (cd "$root" && cmake --preset "$1" --log-level=WARNING "${@:3}" >/dev/null &&
    cmake --build --preset "$1" --target "$2" >&2)
}

# Puts AMGCL's headers in build/amgcl. They come from its author's source distribution of pyamgcl.
fetch_amgcl() {
  local version=1.0.0.post4 folder=$root/build/amgcl
  [[ -f $folder/amgcl/make_solver.hpp ]] && return
  install_missing python3-venv &&
    python3 -m venv "$folder/venv" &&
    "$folder/venv/bin/pip" download --quiet --disable-pip-version-check --no-deps --use-pep517 --dest "$folder" \
      --requirement <(echo "pyamgcl==$version --hash=sha256:8e2a1ba8e922ec9a6030fd953e50511adc89a54f6fe1164b6371f105e649e21d") >&2 &&
    tar -xzf "$folder/pyamgcl-$version.tar.gz" -C "$folder" --strip-components=1 "pyamgcl-$version/amgcl"
}

# Makes the virtual environment build-python, with all that builds, checks and tests the Python code.
python_environment() {
  install_missing python3-dev python3-venv
  [[ -x $root/build-python/bin/pip ]] || python3 -m venv "$root/build-python"
  "$root/build-python/bin/pip" install --quiet --requirement "$root/python/requirements-test.txt"
}
