#!/bin/bash
# Each minimal.c keeps to POSIX. Under strict feature macros, musl and glibc each hide most of what
# else they have, so a program has to compile for both.
set -euo pipefail
posix() {
    local flags=(-std=c11 -pedantic -D_POSIX_C_SOURCE=200809L -Wall -Wextra -Werror -fsyntax-only -x c)
    musl-gcc "${flags[@]}" "$1" && cc "${flags[@]}" "$1"
}

for source in 0*/minimal.c; do
    posix "$source"
done
canary=$(mktemp)
trap 'rm "$canary"' EXIT
printf '%s\n' '#include <sys/socket.h>' 'int take(int fd) { return accept4(fd, 0, 0, 0); }' >"$canary"
if posix "$canary" 2>/dev/null; then
    echo 'portable.sh: a call that only Linux has was accepted' >&2
    exit 1
fi
echo 'portable.sh: each minimal.c compiles for musl and glibc, as strict POSIX'
