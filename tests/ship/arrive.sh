#!/bin/bash
# The first commands work however the course was got, and with only the libraries that they use.
set -euo pipefail
unset MAKEFLAGS MAKELEVEL
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "arrive.sh: $1" >&2 && cat "$scratch/log" >&2 && exit 1; }
run() { "$@" >"$scratch/log" 2>&1; }
said() { grep -q -e "$1" "$scratch/log"; }

tarball=$(realpath "$1")
cd "$scratch"
tar -xzf "$tarball" --one-top-level=origin --strip-components=1
git -C origin init -q
git -C origin add .
git -C origin -c user.name=Test -c user.email=test@example.invalid commit -qm All

git -c core.autocrlf=true clone -q origin windows
run make -C windows start || fail 'a clone with core.autocrlf does not start'

grep -rlI --exclude-dir=.git '' windows | xargs -d '\n' sed -i 's/$/\r/'
if run make -C windows start || ! said 'Windows line endings'; then
    fail 'Windows line endings are not named'
fi
mend=$(grep ' sed -i ' log)
(cd windows && bash -c "$mend")
run make -C windows start || fail 'the command that it gives does not mend them'

# As from a ZIP file, on a machine that has only the practice server's libraries.
find origin -type f -exec chmod a-x {} +
mkdir packages
for name in libevent jansson zlib; do
    cp "$(pkg-config --variable=pcfiledir $name)/$name.pc" packages
done
architecture=$(cc -print-multiarch)
mkdir bin && cp -rs /usr/include include
rm -rf include/{.,"$architecture"}/{curl,brotli,zstd.h,gumbo.h,expat.h,liburing.h}
CPPFLAGS="-nostdinc -isystem $(cc -print-file-name=include)"
CPPFLAGS+=" -isystem $scratch/include/$architecture -isystem $scratch/include"
printf '#!/bin/sh\nexit 1\n' >bin/apt-get && chmod +x bin/apt-get
export PKG_CONFIG_LIBDIR=$scratch/packages CPPFLAGS PATH=$scratch/bin:$PATH CFLAGS=-O0
cd origin

{ run make -C 04_callbacks run && said '^10 ok' && ! said Missing; } || fail 'a socket program does not run'
{ run make -j2 && said 'Missing: libcurl'; } || fail 'plain make does not name what it lacks'
[ -x build/06_semaphore/fetch ] || fail 'plain make left out a program that it could build'

run make CC=clang build/01_blocking/minimal
grep -aq 'clang version' build/01_blocking/minimal || fail 'another compiler did not rebuild'
echo 'arrive.sh: the first commands work'
