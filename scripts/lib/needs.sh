# shellcheck shell=bash
# Gets the programs that the tests need. Source it, and call get_needs.

unpacked=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/repeatguard/debian

has_program() { command -v "$1" >/dev/null; }

has_file() {
  local file
  for file; do
    [[ -e $file ]] && return 0
  done
  return 1
}

# Prints the Debian package of each need that the machine lacks.
missing_packages() {
  local PATH=${REPEATGUARD_TEST_PATH:+$REPEATGUARD_TEST_PATH:}$PATH:/usr/sbin
  has_program redis-server || has_program valkey-server || echo redis-server
  has_program postgres || has_file /usr/lib/postgresql/*/bin/postgres || echo postgresql
  has_program pgbouncer || echo pgbouncer
  has_program mariadbd || echo mariadb-server
  has_file "${LIBFAKETIME:-}" /usr/{lib,lib/*,lib64,local/lib}/faketime/libfaketime.so.1 ||
    echo libfaketime
  has_program curl || echo curl
  has_program chromium || echo chromium
  has_program chromedriver || echo chromium-driver
}

# Installs packages so that no service starts, now or at the next boot.
install_packages() (
  policy=/usr/sbin/policy-rc.d
  services=()
  for service in redis-server postgresql pgbouncer mariadb; do
    [[ -e /etc/init.d/$service ]] || services+=("$service")
  done
  if [[ -e $policy || -L $policy ]]; then
    mv "$policy" "$policy.repeatguard"
    trap 'mv -f "$policy.repeatguard" "$policy"' EXIT
  else
    trap 'rm -f "$policy"' EXIT
  fi
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod +x "$policy"

  export DEBIAN_FRONTEND=noninteractive PATH=$PATH:/usr/sbin:/sbin
  apt-get -qq update || echo "Going on with the package lists that did arrive." >&2
  apt-get -qq -y -o DPkg::Lock::Timeout=120 install --no-install-recommends "$@"
  for service in "${services[@]}"; do
    [[ ! -e /etc/init.d/$service ]] || update-rc.d "$service" disable
  done
)

# Unpacks packages, and those that they need, with no privileges and none of their scripts.
unpack_packages() (
  mkdir -p "$unpacked"
  work=$(mktemp -d "$unpacked.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work"/{lists,archives}/partial "$work/root"
  apt=(apt-get -qq -y -o Debug::NoLocking=1 -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work")
  "${apt[@]}" update || echo "Going on with the package lists that did arrive." >&2
  "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@"
  # The C library must stay the one that matches the system's loader.
  rm -f "$work"/archives/libc6_*.deb
  for package in "$work"/archives/*.deb; do
    dpkg-deb -x "$package" "$work/root"
  done
  # Only whole packages reach the cache, so an interrupted run is simply done again.
  cp -alf "$work/root/." "$unpacked"
)

use_unpacked() {
  local folder
  # Debian's /usr/bin/chromium is a script with fixed paths, so the browser itself comes first.
  for folder in "$unpacked"/{bin,usr/bin,usr/sbin,usr/lib/postgresql/*/bin,usr/lib/chromium}; do
    [[ ! -d $folder ]] || export PATH=$folder:$PATH
  done
  for folder in "$unpacked"/{lib/*-linux-*,usr/lib/*-linux-*{,/pulseaudio}}; do
    [[ ! -d $folder ]] || export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    [[ ! -d $folder/faketime ]] ||
      export LIBFAKETIME=${LIBFAKETIME:-$folder/faketime/libfaketime.so.1}
  done
  if [[ -d $unpacked/etc/fonts && ! -e /etc/fonts/fonts.conf ]]; then
    export FONTCONFIG_SYSROOT=$unpacked
  fi
}

get_needs() {
  local missing
  use_unpacked
  read -ra missing <<<"$(missing_packages | xargs)"
  ((${#missing[@]} > 0)) || return 0
  if ! has_program apt-get; then
    echo "The tests need what Debian calls ${missing[*]}. Install them and run this again." >&2
    return 1
  elif ((EUID == 0)); then
    echo "Installing ${missing[*]}"
    install_packages "${missing[@]}"
  else
    echo "Unpacking ${missing[*]} into $unpacked"
    unpack_packages "${missing[@]}"
    use_unpacked
  fi
}
