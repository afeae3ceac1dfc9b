#!/bin/bash
# The exercises, for tools/course/work/work.sh. DIR has a folder for each stage.
#
#   list             a line for each: its ID, the lesson that it follows, its file in DIR, its task
#   start DIR        writes the starters and their headers
#   check ID DIR     prints feedback; the status is 0 if it passes, 1 if not, 3 if there is no file
#   hint ID K        fails if there is no Kth hint
#   solution ID
#   prove            every starter fails, every solution passes, and mistakes.txt is caught
#
# An exercise is a row of its stage's exercises/README.md, and checks/ID.c, hints/ID.txt and
# solutions/ID.c beside this script.
set -u
export LC_ALL=C.UTF-8 LANGUAGE=
here=tools/course/exercises
seconds=10

list() {
    awk -F ' *[|] *' -v OFS='\t' '$2 ~ /^0[0-9]-[0-9]$/ {
        stage = FILENAME
        sub(/\/.*/, "", stage)
        gsub(/.*\((\.\.\/)?|\)/, "", $3)
        gsub(/.*\((\.\.\/)?|\)/, "", $5)
        print $2, stage "/" $5, stage "/" $3, $4
    }' 0*/exercises/README.md
}

file_of() {
    list | awk -F '\t' -v id="$1" '$1 == id { print $3 }'
}

# copy_headers STAGE FOLDER
copy_headers() {
    cp "$1"/exercises/*.h "$2"
    [ "$1" != 05_coroutines ] || cp "$1/support/generator.h" "$2"
    [ "$1" != 06_semaphore ] || cp 05_coroutines/exercises/tasks.h "$2"
}

start() {
    local file stage
    for file in $(list | cut -f3); do
        stage=${file%/*}
        [ -d "$1/$stage" ] || { mkdir "$1/$stage" && copy_headers "$stage" "$1/$stage"; }
        cp "$stage/exercises/${file#*/}" "$1/$file" || return
    done
}

# compile ID SOURCE FOLDER: compiles a copy, so that no header beside SOURCE can stand in for ours.
compile() {
    local name=${2//\\/\\\\} build=$EXERCISE_BUILD
    local objects=("$build/checks/$1.o" "$build/check.o" "$build/private_socket.o")
    [[ $1 = 0[1-4]-* ]] || objects+=("$build/tasks.o")
    copy_headers "${1%-*}"_* "$3"
    {
        echo "#line 1 \"${name//\"/\\\"}\""
        sed $'1s/^\xEF\xBB\xBF//' <"$2"
    } >"$3/answer.c"
    # Without -no-pie, older sanitizers crash at random on kernels that randomise more address bits.
    # shellcheck disable=SC2046 # the flags are several words
    $EXERCISE_CC -no-pie -Wl,--wrap=select,--wrap=send -o "$3/answer" "$3/answer.c" \
        "${objects[@]}" $($PKG_CONFIG --libs criterion) -lm -ldl
}

# judge ID SOURCE FOLDER: prints a one-word verdict. Leaves in FOLDER the compiler's output, the
# checks' log, their TAP report, and the progress that check.c writes.
judge() {
    local status total
    touch "$3"/{log,report,progress}
    if ! compile "$@" >"$3/compiler" 2>&1; then
        echo uncompiled
        return
    fi
    # Criterion ignores how a test's process exits, so a leak has to abort it. By then, a pointer
    # on a stack or in a register is a stale one, and must not hide the leak. The fast unwinder
    # cannot walk a task's stack, and memory allocated from nowhere is never called a leak.
    env -C "$3" TMPDIR=. UBSAN_OPTIONS=abort_on_error=1 \
        LSAN_OPTIONS=use_stacks=0:use_registers=0:fast_unwind_on_malloc=0:malloc_context_size=6 \
        ASAN_OPTIONS=abort_on_error=1:detect_leaks=1:detect_stack_use_after_return=1 \
        ./answer --jobs 1 --fail-fast --color=never --timeout "$seconds" --tap=report \
        </dev/null 2>&1 | tail -c 100000 >"$3/log"
    status=${PIPESTATUS[0]}
    total=$(grep -c '^Test(' "$here/checks/$1.c")
    if grep -aq '^not ok - [^ ]* timed out' "$3/report"; then
        echo hang
    elif grep -aq '^not ok - [^ ]* unexpected signal' "$3/report" || ((status > 128)); then
        echo crash
    elif [ ! -s "$3/progress" ]; then
        ((status == 0)) && echo exited || echo crash
    elif [ "$(grep -c ^begin "$3/progress")" != "$(grep -c ^end "$3/progress")" ]; then
        echo exited
    elif grep -aq '^not ok ' "$3/report"; then
        echo wrong
    elif ((status != 0)); then
        grep -aq 'ERROR: LeakSanitizer' "$3/log" && echo leak || echo crash
    elif [ "$(grep -a '^ok ' "$3/report" | grep -avc '# SKIP')" = "$total" ]; then
        echo passed
    else
        echo exited
    fi
}

# Names the first check that did not reach its end, or else the last that ran.
name_failed_check() {
    awk '$1 == "begin" { if (open) exit; open = 1; name = $2 }
        $1 == "end" { open = 0 }
        END { sub(/^[0-9]_/, "", name); gsub(/_/, " ", name)
              if (name) print "The check that failed: " name "." }' "$1/progress"
}

explain() {
    case $1 in
    uncompiled) echo "It does not compile yet. Start with the compiler's first error, above." ;;
    wrong) echo 'Not yet. Above is the first check that failed, and what it expected.' ;;
    hang)
        echo "It hung: that check was still running after $seconds seconds. Look for a loop that"
        echo 'never ends, or a call that waits for something that will never come.'
        ;;
    exited)
        echo 'It exited before the checks had finished. exit and _exit do that, and so does a'
        echo 'context whose function returns with no uc_link, or a main of your own.'
        ;;
    leak)
        echo 'It leaks: the answers are right, but memory from malloc was never freed. The report'
        echo 'above shows where it was allocated. Free it on every path, the failing ones too.'
        ;;
    crash)
        echo 'It crashed, or did something that C leaves undefined. In a report above, look for the'
        echo 'first line that names your file. "buffer-overflow" is a step outside an array;'
        echo '"SEGV", a bad pointer; "use-after-free" and "use-after-return", memory that has gone.'
        ;;
    esac
}

check() {
    local source verdict
    source=$2/$(file_of "$1")
    if [ ! -f "$source" ]; then
        echo "There is no file $source."
        return 3
    fi
    verdict=$(judge "$1" "$source" "$scratch")
    head -n 60 "$scratch/compiler" | sed "/^In file included from.*answer\.c/d; s|$scratch/||g"
    awk -v verdict="$verdict" -f "$here/tidy_log.awk" "$scratch/log"
    [ "$verdict" = passed ] && return
    [ "$verdict" = leak ] || name_failed_check "$scratch"
    echo
    explain "$verdict"
    return 1
}

# demand VERDICT ID SOURCE WHAT
demand() {
    local folder verdict
    folder=$(mktemp -d "$scratch/XXXX")
    verdict=$(judge "$2" "$3" "$folder")
    rm -f "$folder/answer"
    [[ $verdict =~ ^($1)$ ]] && return
    echo "$2, $4: expected '$1', but got '$verdict'"
    cat "$folder/compiler" "$folder/log"
    touch "$scratch/failed"
}

# Runs a command in the background, as soon as a processor is free.
queue() {
    while [ "$(jobs -pr | wc -l)" -gt "$(nproc)" ]; do
        wait -n
    done
    "$@" &
}

prove() {
    local id file verdict edit mistakes=0
    while IFS=$'\t' read -r id _ file _; do
        [ -s "$here/hints/$id.txt" ] || { echo "$id has no hint" && touch "$scratch/failed"; }
        queue demand wrong "$id" "${file/\///exercises/}" 'the starter'
        queue demand passed "$id" "$here/solutions/$id.c" 'the solution'
    done < <(list)
    while read -r id verdict edit; do
        mistakes=$((mistakes + 1))
        sed "$edit" "$here/solutions/$id.c" >"$scratch/mistake$mistakes.c"
        [ "$verdict" = hang ] && seconds=1 || seconds=10
        queue demand "$verdict" "$id" "$scratch/mistake$mistakes.c" "the mistake $edit"
    done < <(grep '^0' "$here/mistakes.txt")
    wait
    [ ! -e "$scratch/failed" ] || exit 1
    echo "$(list | wc -l) starters fail, their solutions pass, and $mistakes mistakes are caught."
}

case $1 in
list) list ;;
start) start "$2" ;;
hint) [ "$3" = 1 ] && cat "$here/hints/$2.txt" ;;
solution) cat "$here/solutions/$2.c" ;;
check | prove)
    scratch=$(mktemp -d) || exit 2
    trap 'rm -rf "$scratch"' EXIT
    if [ "$1" = check ]; then check "$2" "$3"; else prove; fi
    ;;
esac
