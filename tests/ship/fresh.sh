#!/bin/bash
# Follow the README in a minimal Debian root that has only git and make: clone the last commit into
# a path with a space, set the proxy variables, and pass step 1. Say how much that installed, then
# run make test and make bench QUICK=1.
#
#   tests/ship/fresh.sh FOLDER [root] [reader]     "reader" is a user with sudo; default: both
#
# COMMANDS='make' runs something else after step 1, COMMIT= takes another commit, and RELEASE=trixie
# another Debian than this machine's.
# The packages come from this machine's own apt sources.
set -euo pipefail
unset MAKEFLAGS MAKELEVEL
commands=${COMMANDS:-make test && make bench QUICK=1}
first_step='make -C 01_blocking run && make start && make catch-up N=1 && make step N=1'

# How many packages a root has, and their size in KiB.
installed() {
    # shellcheck disable=SC2016 # dpkg fills in this field.
    dpkg-query --admindir="$1/var/lib/dpkg" -Wf '${Installed-Size}\n' |
        awk '{ size += $1 } END { print NR, size }'
}

# Runs in a mount and process namespace of its own, so no mount or process outlives it.
enter() {
    local root=$1 who=$2 proxy=$3 script=$4 home=/root path=/usr/sbin:/usr/bin
    [ "$who" = root ] || home=/home/$who path=/usr/bin
    mount --bind "$root" "$root" # sudo wants / to be a mount point.
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    chroot --userspec="$who:$who" "$root" env -i -C "$home" HOME="$home" PATH="$path" \
        ASSUME_YES=1 http_proxy="$proxy" https_proxy="${https_proxy:-$proxy}" \
        sh -c "$script" </dev/null
}

if [ "${1:-}" = --enter ]; then
    enter "${@:2}"
    exit
fi
if [ $# = 0 ] || [ "$(id -u)" != 0 ]; then
    echo "usage, as root: $0 FOLDER [root] [reader]" >&2
    exit 2
fi
mkdir -p "$1"
folder=$(realpath "$1")
shift
[ $# != 0 ] || set -- root reader

# shellcheck source=/dev/null
ours=$(. /etc/os-release && echo "$VERSION_CODENAME")
release=${RELEASE:-$ours}
if [ ! -f "$folder/$release.tar" ]; then
    apt-config dump | { grep -E '^Acquire::https?::' || true; } >"$folder/apt.conf"
    [ -n "${http_proxy:-}" ] || grep -qi '::Proxy ' "$folder/apt.conf" ||
        printf 'Acquire::%s::Proxy "DIRECT";\n' http https >>"$folder/apt.conf"
    # shellcheck disable=SC2016 # apt fills in these fields.
    apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
        sed -En "s/ $ours(-updates|-security)? main\$/ $release\\1 main/p" | sort -u |
        mmdebstrap --quiet --variant=apt --include=git,make,sudo,ca-certificates \
            --aptopt="$folder/apt.conf" "$release" "$folder/partial.tar" -
    mv "$folder/partial.tar" "$folder/$release.tar"
fi

# Where the machine has no proxy, name a port that we hold and that refuses every connection, so
# that loopback traffic sent to the proxy fails.
coproc /usr/bin/python3 -c 'import socket, sys
held = socket.socket()
held.bind(("127.0.0.1", 0))
print(held.getsockname()[1], flush=True)
sys.stdin.read()'
read -r port <&"${COPROC[0]}"
proxy=${http_proxy:-http://127.0.0.1:$port}

as_user() {
    unshare --mount --pid --fork --kill-child "$0" --enter "$root" "$who" "$proxy" "$1" 2>&1 |
        tee -a "$folder/$who.log"
}

commit=$(git rev-parse "${COMMIT:-HEAD}")
for who; do
    case $who in root | reader) ;; *) echo "$0: root or reader, not $who" >&2 && exit 2 ;; esac
    root=$folder/$who
    rm -rf --one-file-system "$root"
    mkdir "$root"
    tar -xf "$folder/$release.tar" -C "$root" --exclude='./dev/*'
    cp /etc/hosts /etc/resolv.conf "$root/etc"
    git bundle create -q "$root/await.bundle" HEAD
    useradd --root "$root" --create-home --user-group reader
    echo 'reader ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/reader"
    start=$SECONDS
    : >"$folder/$who.log"
    read -r packages_before size_before < <(installed "$root")
    as_user "git -c advice.detachedHead=false -c init.defaultBranch=main clone -q /await.bundle \
        'my course' && cd 'my course' && git checkout -q $commit && $first_step"
    read -r packages size < <(installed "$root")
    as_user "cd 'my course' && $commands"
    echo "As $who: passed in $((SECONDS - start)) s. Step 1 took $((packages - packages_before))" \
        "packages, of $(((size - size_before) * 1024 / 1000000)) MB."
    rm -rf --one-file-system "$root"
done
