# Shared by the scripts in this directory.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

tools=${HTH_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/hth-tools}

# Installs those of the named Debian packages that are missing.
need_packages() {
  local missing=() package
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  local root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || root=(sudo "${root[@]}")
  "${root[@]}" apt-get update -qq
  "${root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian 12's `cargo` package is too old; its `cargo-web` is current.
need_rust() {
  command -v cargo >/dev/null || need_packages cargo-web ca-certificates
}
