#!/bin/bash
# What make learn, exercise, hint, solution and check-exercises do. tests/exercises.mk calls it.
#
#   checks/ID.c  hints/ID.txt  solutions/ID.c    beside this script, for each exercise
#   mistakes.txt                                 wrong answers that the checks must reject
set -u
here=tests/exercises
build=$EXERCISE_BUILD
seconds=10

all_ids() {
    basename -s .c "$here"/checks/*.c
}

# The reader's file. Its name comes from the stage's README, so a copy beside it confuses nothing.
file_of() {
    local folder=("${1%-*}"_*/exercises)
    echo "${folder[0]}/$(sed -n "s/^| $1 | \[\([^]]*\)\].*/\1/p" "${folder[0]}/README.md")"
}

# Sets `id` from what was typed after N=.
choose() {
    if [[ $1 =~ ^0?([1-6])-([1-3])$ ]]; then
        id=0${BASH_REMATCH[1]}-${BASH_REMATCH[2]}
        return
    fi
    [ -z "$1" ] || printf 'There is no exercise %q. ' "$1"
    echo 'Say which one as N=STAGE-NUMBER, from N=01-1 to N=06-3; "make learn" lists them.'
    exit 2
} >&2

# judge ID SOURCE WORK: builds SOURCE with the check, runs it, and prints a one-word verdict.
# Leaves WORK.compiler and WORK.log.
judge() {
    local id=$1 source=$2 work=$3 status given=("$build/check.o")
    [[ $id = 0[1-4]-* ]] || given+=("$build/tasks.o")
    : >"$work.log"
    # Without -no-pie, older sanitizers crash at random on kernels that randomise more address bits.
    # shellcheck disable=SC2046 # the flags are several words
    if ! $EXERCISE_CC -I"$(dirname "$(file_of "$id")")" -no-pie -Wl,--wrap=select,--wrap=send \
        -o "$work" "$source" "$build/checks/$id.o" "${given[@]}" \
        $($PKG_CONFIG --libs criterion) -lm >"$work.compiler" 2>&1; then
        echo uncompiled
        return
    fi
    # Criterion ignores how a test's process exits, so a leak has to abort it. By then, a pointer
    # on a stack or in a register is a stale one, and must not hide the leak. The fast unwinder
    # cannot walk a task's stack, and memory allocated from nowhere is never called a leak.
    LSAN_OPTIONS=use_stacks=0:use_registers=0:fast_unwind_on_malloc=0:malloc_context_size=6 \
        ASAN_OPTIONS=abort_on_error=1:detect_leaks=1:detect_stack_use_after_return=1 \
        UBSAN_OPTIONS=abort_on_error=1 timeout --foreground -k 1 $((6 * seconds)) \
        "$work" --jobs 1 --fail-fast --color=never --timeout "$seconds" </dev/null 2>&1 |
        tail -c 100000 >"$work.log"
    status=${PIPESTATUS[0]}
    rm -f "$work"
    if [ "$status" = 124 ] || grep -aq 'Timed out' "$work.log"; then
        echo hang
    elif grep -aqE 'ERROR: AddressSanitizer|runtime error:|CRASH!' "$work.log"; then
        echo crash
    elif grep -aq '^\[FAIL\]' "$work.log"; then
        echo wrong
    elif grep -aq 'ERROR: LeakSanitizer' "$work.log"; then
        echo leak
    elif [ "$status" = 0 ] && grep -aq 'Tested: [1-9].*Failing: 0' "$work.log"; then
        echo passed
    else
        echo crash
    fi
}

# Changes whenever anything that a verdict rests on does.
fingerprint() {
    local file
    file=$(file_of "$1")
    cat "$file" "$build/checks/$1.o" "$build"/*.o 2>&1 | cksum
}

# Judges the reader's file, and remembers the verdict with what it was reached on.
judge_reader() {
    local before
    before=$(fingerprint "$1")
    echo "$(judge "$1" "$(file_of "$1")" "$build/$1") $before" >"$build/$1.verdict"
}

verdict_of() {
    cut -d' ' -f1 "$build/$1.verdict"
}

explain() {
    case $1 in
    uncompiled) echo "It does not compile yet. Start with the compiler's first error, above." ;;
    wrong) echo 'Not yet. Above is the first check that failed, and what it expected.' ;;
    hang)
        echo "It hung: that check was still running after $seconds seconds. Look for a loop that"
        echo 'never ends, or a call that waits for something that will never come.'
        ;;
    leak)
        echo 'It leaks: the answers are right, but memory from malloc was never freed. The report'
        echo 'above shows where it was allocated. Free it on every path, the failing ones too.'
        ;;
    crash)
        echo 'It crashed, or did something that C leaves undefined. In a report above, look for the'
        echo 'first line that names your file. "buffer-overflow" is a step outside an array; "SEGV",'
        echo 'a bad pointer; "use-after-free" and "use-after-return", memory that was already gone.'
        ;;
    esac
}

exercise() {
    local verdict
    judge_reader "$id"
    verdict=$(verdict_of "$id")
    cat "$build/$id.compiler"
    awk -v verdict="$verdict" -f "$here/tidy_log.awk" "$build/$id.log"
    if [ "$verdict" = passed ]; then
        echo "Exercise $id passes. Compare: make solution N=$id    Go on: make learn"
        return
    fi
    echo
    explain "$verdict"
    echo "Edit $(file_of "$id")    Stuck? make hint N=$id"
    return 1
}

learn() {
    local id mark next='' passed=0 total=0
    for id in $(all_ids); do
        if [ "$(cut -d' ' -f2- "$build/$id.verdict" 2>/dev/null)" != "$(fingerprint "$id")" ]; then
            judge_reader "$id"
        fi
        total=$((total + 1))
        if [ "$(verdict_of "$id")" = passed ]; then
            mark=x passed=$((passed + 1))
        else
            mark=' ' next=${next:-$id}
        fi
        echo "  [$mark] $id  $(file_of "$id")"
    done
    printf '\n%d of %d pass.\n' "$passed" "$total"
    if [ -n "$next" ]; then
        echo "Next: the task at the top of $(file_of "$next"), then: make exercise N=$next"
    else
        echo 'What is left is the final project: a fetcher of your own.'
        echo 'The end of 06_semaphore/4-awfetch.md says how to begin.'
        echo '  make conform PROGRAM=./mine    runs the conformance suite on it'
        echo '  make bench EXTRA=./mine        puts it in the plots'
    fi
}

# demand VERDICT ID SOURCE WHAT
demand() {
    local work=$scratch/$BASHPID verdict
    verdict=$(judge "$2" "$3" "$work")
    [[ $verdict =~ ^($1)$ ]] && return
    echo "$2, $4: expected '$1', but got '$verdict'"
    cat "$work.compiler" "$work.log"
    touch "$scratch/failed"
}

# Runs a command in the background, as soon as a processor is free.
queue() {
    while [ "$(jobs -pr | wc -l)" -gt "$(nproc)" ]; do
        wait -n
    done
    "$@" &
}

check_exercises() {
    local id verdict edit mistakes=0
    scratch=$(mktemp -d "$build/check.XXXXXX") || exit
    trap 'rm -rf "$scratch"' EXIT
    for id in $(all_ids); do
        [ -s "$here/hints/$id.txt" ] || { echo "$id has no hint" && touch "$scratch/failed"; }
        queue demand wrong "$id" "$(file_of "$id")" 'the starter (or your work on it)'
        queue demand passed "$id" "$here/solutions/$id.c" 'the solution'
    done
    while read -r id verdict edit; do
        mistakes=$((mistakes + 1))
        sed "$edit" "$here/solutions/$id.c" >"$scratch/mistake$mistakes.c"
        [ "$verdict" = hang ] && seconds=1 || seconds=10
        queue demand "$verdict" "$id" "$scratch/mistake$mistakes.c" "the mistake $edit"
    done < <(grep '^0' "$here/mistakes.txt")
    wait
    [ ! -e "$scratch/failed" ] || exit 1
    echo "$(all_ids | wc -l) starters fail, their solutions pass, and $mistakes mistakes are caught."
}

case $1 in
learn) learn ;;
check-exercises) check_exercises ;;
validate) choose "$2" ;;
exercise) choose "$2" && exercise ;;
hint) choose "$2" && cat "$here/hints/$id.txt" ;;
solution) choose "$2" && cat "$here/solutions/$id.c" ;;
esac
