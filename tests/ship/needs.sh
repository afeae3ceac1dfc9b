#!/bin/sh
# shellcheck disable=SC2016 # The fakes expand their own variables.
# Test common/needs.sh on a pretend machine. Its PATH holds a fake apt-get, sudo and id, and
# nothing that could install a package.
set -eu

machine=$(mktemp -d)
trap 'rm -rf "$machine"' EXIT
bin=$machine/bin
ran=0

fake() {
    printf '#!/bin/sh\n%s\n' "$2" >"$bin/$1"
    chmod +x "$bin/$1"
}

# Begin the case $1, as the user with id $2. The group "peers" lacks wrk and wget2.
given() {
    name=$1 ran=$((ran + 1))
    rm -rf "$bin" && mkdir "$bin" && : >"$machine/log"
    for tool in cat cut tr sort grep env cp; do ln -s "$(command -v $tool)" "$bin"; done
    for tool in ls go curl wget aria2c openssl python; do fake $tool ''; done
    fake id "echo $2"
    fake sudo 'echo sudo >>"$HOME/log"
        case $1 in --preserve-env=*http_proxy*) ;; *) unset http_proxy ;; esac
        shift; exec "$@"'
    fake apt-get 'echo "apt-get $* proxy=$http_proxy" >>"$HOME/log"
        case " $* " in *" $ABSENT "*) exit 100 ;; esac
        for word; do case $word in wrk | wget2) cp "$PATH/go" "$PATH/$word" ;; esac; done'
    printf '%s\n' "exec env -i HOME='$machine' PATH='$bin' PYTHON=python http_proxy=kept \
        ABSENT=\"\${ABSENT:-none}\" ASSUME_YES=\"\${YES:-}\" common/needs.sh \"\$@\"" >"$machine/run"
}

fail() {
    echo "needs.sh: $name: $1" >&2
    cat "$machine/said" "$machine/log" >&2
    exit 1
}

# Expect the exit status $1 from the command that follows.
exits() {
    wanted=$1 status=0
    shift
    "$@" >"$machine/said" 2>&1 || status=$?
    [ $status = "$wanted" ] || fail "exit status $status, not $wanted"
}

needs() { sh "$machine/run" "$@" </dev/null; }
answering() { echo "$1" | SHELL=/bin/sh script -qec "sh '$machine/run' peers" /dev/null; }
has() { grep -q -e "$2" "$machine/$1" || fail "no '$2' in the $1"; }
lacks() { ! grep -q -e "$2" "$machine/$1" || fail "'$2' in the $1"; }
empty() { [ ! -s "$machine/$1" ] || fail "the $1 is not empty"; }

given 'root installs just what is missing, then is silent' 0
exits 0 needs peers
has said 'Missing: wget2, wrk\.'
has log 'install -y --no-install-recommends --no-remove wget2 wrk proxy=kept'
: >"$machine/log"
exits 0 needs peers
empty said && empty log

given 'a check installs nothing' 0
exits 1 needs --check peers
has said 'apt-get install .* wget2 wrk' && empty log

given 'a yes on a terminal uses sudo and keeps the proxy' 1000
exits 0 answering y
has log '^sudo' && has log 'wrk proxy=kept'

given 'a no on a terminal installs nothing' 1000
exits 1 answering n
has said 'Install wget2 wrk with sudo' && empty log

given 'without a terminal, sudo needs ASSUME_YES' 1000
exits 1 needs peers
empty log
YES=1 exits 0 needs peers
has log '^sudo'

given 'without sudo the packages are named' 1000
rm "$bin/sudo"
exits 1 needs peers
has said 'no sudo' && has said 'apt-get install .* wget2 wrk'
exits 0 needs --optional peers

given 'without apt, libraries go by their upstream names' 1000
rm "$bin/apt-get"
fake cc '' && fake pkg-config '[ "$2" = zlib ]'
exits 1 needs server
has said 'Missing: Jansson, libevent\.' && has said 'no apt-get' && lacks said 'libjansson-dev'

given 'a compiler without its sanitizers is named as that' 0
fake cc 'case $1 in -fsanitize=*) exit 1 ;; esac'
exits 0 needs --check compiler
exits 1 needs --check sanitizers
has said 'Missing: the sanitizers of cc (libasan and libubsan)'

given 'a package that apt lacks fails, unless optional: then the rest is installed' 0
ABSENT=wget2 exits 1 needs peers
ABSENT=wget2 exits 0 needs --optional peers
has said 'Still missing: wget2\.'

given 'an install that supplies nothing is noticed' 0
exits 1 needs test
has said 'Still missing: .*Criterion'

given 'a missing file is named in words, not by its pattern' 0
fake ls 'exit 2'
exits 1 needs --check bench peers
has said "Missing: gnuplot, a font, wget2, wrk, Python's documentation\."

given 'an unknown group is a usage error' 0
exits 2 needs pears
has said usage && empty log

echo "needs.sh: $ran cases pass"
