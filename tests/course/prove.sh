#!/bin/bash
# Proves the steps' checks: each reference passes and the one before it does not, other right
# designs pass, and wrong answers are caught. PROOFS='mistakes arm64' narrows.
set -u
here=tools/course/steps
scratch=$(mktemp -d) || exit
trap 'wait; rm -rf "$scratch"' EXIT
unset CASE PART
runner() { "$PYTHON" -B tools/course/runner/main.py "$@"; }
check() { WORK=${2%/*} N=$1 runner step; }

# Runs a proof on a new folder, $dir.
attempt() {
    dir=$(mktemp -d "$scratch/XXXXXX")/project
    "$@" >"$dir.log" 2>&1 && return
    printf 'FAILED: %s\n%s\n' "$*" "$(<"$dir.log")"
    touch "$scratch/failed"
}

# Checks mostly wait, so several share a core.
queue() {
    while [ "$(jobs -pr | wc -l)" -gt $((2 * $(nproc))) ]; do
        wait -n
    done
    attempt "$@" &
}

passes() {
    runner reference "$1" "$dir" && N=$1 HINT=3 runner hint && check "$1" "$dir" &&
        ! grep warning: "$dir.log"
}

# fails N TEXT: $dir fails step N, and the feedback has TEXT.
fails() {
    check "$1" "$dir" >"$dir.feedback"
    [ $? = 1 ] && grep -aq -- "$2" "$dir.feedback" && return
    cat "$dir.feedback"
    return 1
}

# With every word that shows a step to be started, so that it is the checks that say no.
is_not_enough() {
    runner reference $(($1 - 1)) "$dir"
    check "$1" "$dir" | grep 'is not started' || return
    sed -n 's,^[0-9]* step,//,p' "$here/steps.txt" >>"$dir/fetch.c"
    fails "$1" "of step $1: \|are not defined"
}

is_caught() {
    runner reference "${1%:*}" "$dir"
    cp "$dir/$3" "$dir.before"
    if [[ $4 = '< '* ]]; then cp "tests/course/mistakes/${4#< }" "$dir/$3"; else sed -i "$4" "$dir/$3"; fi
    ! cmp -s "$dir/$3" "$dir.before" && CASE=$2 fails "${1#*:}" "CASE=$2"
}

# A later step's checks would fail too, and give the wrong cause.
the_earliest_fault_is_blamed() {
    runner reference 7 "$dir"
    sed -i '/memset(watches/d' "$dir/loop.c"
    fails 7 'of step 4: '
}

# poll, a sorted list, ucontext and malloc; and a recv that tries before it waits.
other_design_passes() {
    runner reference 12 "$dir"
    rm "$dir"/{switch.S,heap.c,heap.h}
    cp tests/course/second_design/* "$dir"
    sed -i 's/while (!(error = wait_until_ready(fd, AW_READ)))/for (error = aw_yield(); !error; error = wait_until_ready(fd, AW_READ))/' \
        "$dir/socket.c"
    check 12 "$dir"
}

edge_triggered_passes() {
    runner reference 3 "$dir"
    sed -i 's/? EPOLLIN : EPOLLOUT/? EPOLLIN | EPOLLET : EPOLLOUT | EPOLLET/' "$dir/fetch.c"
    check 3 "$dir"
}

# qemu-user's has threads of its own, so the check that counts them is left out.
passes_on_arm64() {
    local source check name
    runner reference 12 "$dir" && rm "$dir"/{fetch.c,pool.c} || return
    (cd "$dir" && aarch64-linux-gnu-gcc -O2 -D_GNU_SOURCE -iquote given -c ./*.[cS] given/internal/clock.c \
        "$OLDPWD"/tools/course/harness/*.c) || return
    for source in "$here"/checks/{06,07,08,09,10,11}.c; do
        check=$dir/$(basename "$source" .c)
        aarch64-linux-gnu-gcc -O2 -D_GNU_SOURCE -static -Itools/course/harness -iquote "$dir" -o "$check" "$source" "$dir"/*.o || return
        while read -r name; do
            timeout 60 qemu-aarch64 "$check" "$name" || return
        done < <(qemu-aarch64 "$check" --list | grep -v 'one_thread\|FINISHED')
    done
}

# As the reader builds it. The example has the name of one of their own files.
conforms() {
    make -s -C "$BUILD/reference" build/semaphore && "$BUILD/reference/build/semaphore" || return
    make -s conform PROGRAM="$BUILD/reference/fetch" TRAITS='limit keep-alive sleeps one-thread'
}

for proof in ${PROOFS:-references designs arm64 conformance before mistakes}; do
    case $proof in
    references) for step in {12..1}; do queue passes "$step"; done ;;
    designs) queue other_design_passes && queue edge_triggered_passes ;;
    arm64) queue passes_on_arm64 ;;
    conformance) queue conforms ;;
    before) for step in {1..12}; do queue is_not_enough "$step"; done ;;
    mistakes)
        queue the_earliest_fault_is_blamed
        while read -r step name file edit; do
            queue is_caught "$step" "$name" "$file" "$edit"
        done < <(grep '^[0-9]' "tests/course/mistakes/mistakes.txt")
        ;;
    *) echo "There is no proof called $proof." >&2 && exit 2 ;;
    esac
done
wait
[ ! -e "$scratch/failed" ] && echo "The steps' checks are proved."
