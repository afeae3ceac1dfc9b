#!/bin/bash
# with-postgres.sh CACHE COMMAND...: runs COMMAND beside a new PostgreSQL server, which listens on
# a Unix socket only. TEST_POSTGRES is its connection string. The server's package is kept in CACHE
# and unpacked, because installing it would start a service.
set -eu
cache=$1
shift

if ! compgen -G "$cache/*.deb" >/dev/null; then
    package=$(apt-cache depends postgresql | grep -om 1 'postgresql-[0-9][0-9]*' || true)
    mkdir -p "$cache"
    if ! (cd "$cache" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package"); then
        echo "Cannot download PostgreSQL. Try: sudo apt-get update" >&2
        exit 1
    fi
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
dpkg-deb --extract "$cache"/*.deb "$scratch/root"

# The server refuses to run as root.
as_user=(env --chdir "$scratch" LC_ALL=C)
if ((EUID == 0)); then
    chown nobody "$scratch"
    as_user+=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi
bin=$(echo "$scratch"/root/usr/lib/postgresql/*/bin)

"${as_user[@]}" "$bin/initdb" --auth trust --username test --no-sync data >/dev/null
trap '"${as_user[@]}" "$bin/pg_ctl" stop -s -D data -m immediate; rm -rf "$scratch"' EXIT
"${as_user[@]}" "$bin/pg_ctl" start -s -D data -l log -o "-F -h '' -k '$scratch'"
TEST_POSTGRES="host='$scratch' user=test dbname=postgres" "$@"
