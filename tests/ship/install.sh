#!/bin/bash
# Install from the tarball, delete the tree, use what was installed, and uninstall it.
#
#   tests/ship/install.sh TARBALL PRACTICE_SERVER
set -euo pipefail
trap 'echo "install check failed at line $LINENO: $BASH_COMMAND" >&2' ERR
unset MAKEFLAGS MAKELEVEL BUILD DESTDIR

tarball=$(realpath "$1") server=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
tree="$work/the source" prefix="$work/it's a prefix" stage="$work/a stage"

unpack() {
    mkdir "$tree"
    tar -xzf "$tarball" -C "$tree" --strip-components=1
}

unpack
make -C "$tree" install PREFIX="$prefix" >/dev/null
make -C "$tree" install PREFIX="$prefix" DESTDIR="$stage" >/dev/null
diff -r "$prefix" "$stage$prefix"
make -C "$tree" dist >/dev/null
diff <(tar -tzf "$tarball" | sort) <(tar -tzf "$tree"/build/*.tar.gz | sort)
cp "$tree/tests/ship/app.c" .
rm -rf "$tree"

# pkg-config escapes the spaces in its answer, and xargs reads such escapes.
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
compile() { pkg-config --cflags --libs await | xargs cc -Wall -Wextra -Werror "$@"; }
compile app.c -o app
[ "$(./app)" = $'hello\nhello' ]
# Strict C is enough for the headers, and await.pc names all that any part of the library needs.
compile -std=c11 app.c -o whole -Wl,--whole-archive -lawait -Wl,--no-whole-archive

# shellcheck disable=SC2016 # The server sets PRACTICE_URL.
"$server" -- sh -c '"$0" --json "$PRACTICE_URL/bytes/1000"' "$prefix/bin/awfetch" >record
grep -q '"bytes": *1000\b' record
grep -qi '^\.TH "\?awfetch' "$prefix/share/man/man1/awfetch.1"

unpack
touch "$prefix/bin/not-ours"
make -C "$tree" uninstall PREFIX="$prefix" >/dev/null
make -C "$tree" uninstall PREFIX="$prefix" DESTDIR="$stage" >/dev/null
[ "$(find "$prefix" "$stage" ! -type d -o -name await)" = "$prefix/bin/not-ours" ]
echo 'Installed, used and uninstalled.'
