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
cp "$tree"/tests/ship/{app.c,app.cpp,curl.c,threads.c} .
rm -rf "$tree"

# pkg-config escapes the spaces in its answer, and xargs reads such escapes.
export PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig" # so it finds no other package
build_with() { pkg-config --cflags --libs await | xargs "$@" -Wall -Wextra -Werror; }
expect_hello() { [ "$("$1")" = $'hello\nhello' ]; }
loaded_by() { ldd "$1" | grep -o 'lib\(await\|curl\)[-a-z]*\.so\.[0-9]* =>' | xargs; }

# Strict C is enough for the headers. A program without HTTP loads no libcurl, even where the
# linker's default is to keep every library.
build_with cc -std=c11 app.c -o app -Wl,--no-as-needed
expect_hello ./app
[ "$(loaded_by app)" = 'libawait.so.1 =>' ]

# Nor does it need libcurl's headers: here the compiler sees every system header but those.
flags=(-nostdinc)
while read -r directory; do
    view=$(mktemp -d -p "$work")
    find "$directory" -mindepth 1 -maxdepth 1 ! -name curl -exec ln -s -t "$view" {} +
    flags+=(-isystem "$view")
done < <(cc -xc -E -v /dev/null 2>&1 | sed -n '/^#include </,/^End/s/^ //p')
build_with cc "${flags[@]}" app.c -o app
expect_hello ./app
if build_with cc "${flags[@]}" -fsyntax-only curl.c 2>/dev/null; then false; fi

# The same line builds a program that calls libcurl itself, on either library.
for archive in '' "$prefix/lib/libawait.a"; do
    build_with cc curl.c -o curl ${archive:+"$archive"}
    # shellcheck disable=SC2016 # The server sets PRACTICE_URL.
    [ "$("$server" -- sh -c './curl "$PRACTICE_URL/bytes/10"')" = 10 ]
done

# await.pc names all that any part of the static library needs, and it fits in a shared object.
build_with cc app.c -o static -Wl,--whole-archive "$prefix/lib/libawait.a" -Wl,--no-whole-archive
expect_hello ./static
build_with cc -shared -fPIC app.c -o static.so "$prefix/lib/libawait.a"
build_with cc -shared -fPIC app.c -o shared.so
for object in static.so shared.so; do
    cc "$work/$object" -o host
    expect_hello ./host
done

# Exactly the functions of the headers are exported.
declared=$(cat "$prefix"/include/await/*.h |
    sed -nE '/^(static|typedef)/d; s/^[a-z].*[ *](aw_\w+)\(.*/\1/p' | sort)
exported=$(nm -DAP --defined-only "$prefix"/lib/libawait{,-http}.so.1 | sed -E 's/.*: (\w+) .*/\1/')
diff <(echo "$declared") <(echo "$exported" | sort)
version=$(echo AW_VERSION_MAJOR AW_VERSION_MINOR AW_VERSION_PATCH |
    cc -E -P -imacros "$prefix/include/await/aw_api.h" - | xargs | tr ' ' .)
[ "$version" = "$(pkg-config --modversion await)" ]

# No name in the static library can clash with one of a program's.
symbols() { nm -AP --quiet "$@" "$prefix/lib/libawait.a" | sed -E 's/.*\[(.*)\]: (\w+).*/\2 \1/' | sort; }
[ "$(symbols -g --defined-only | grep -vc '^aw_')" = 0 ]

# No files call one another in a circle, which tsort would refuse, or against the order of the HTTP
# client's layers.
layers=(retry.o http_request.o http_exchange.o curl_driver.o curl_pool.o curl_multi.o)
join <(symbols -u) <(symbols -g --defined-only) | cut -d ' ' -f 2,3 | tsort >order
[ "$(grep -Fx "${layers[@]/#/-e}" order | xargs)" = "${layers[*]}" ]
grep -qx scheduler.o order

build_with c++ -std=c++11 -pedantic app.cpp -o app++
[ "$(./app++)" = $'red caught red\nblue caught blue' ]

cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(app C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(AWAIT REQUIRED IMPORTED_TARGET await)
add_executable(app app.c)
target_link_libraries(app PkgConfig::AWAIT)
CMAKE
cmake -S . -B cmake >/dev/null
cmake --build cmake >/dev/null
expect_hello cmake/app
[ "$(loaded_by cmake/app)" = 'libawait.so.1 =>' ]

# Older ThreadSanitizers cannot start with the address randomization of newer kernels.
build_with cc -g -fsanitize=thread threads.c -o threads
# shellcheck disable=SC2016 # The server sets PRACTICE_URL.
"$server" -- sh -c 'setarch -R ./threads "$PRACTICE_URL/bytes/10"'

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
