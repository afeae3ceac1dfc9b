#!/bin/bash
# Uses the course as an instructor and a student would: makes the handout, unpacks it, and works in
# it. Only what needs the solutions runs in this tree.
set -uo pipefail
unset MAKEFLAGS MAKELEVEL BUILD N HINT WORK
root=$PWD
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
work="$scratch/Ada's work"
log=$scratch/log
checked=0
export LANG=C.UTF-8 LC_ALL='' LANGUAGE=de # No verdict may depend on the language.
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Sample,EMAIL=sample@example.org}

# expect WHAT COMMAND...
expect() {
    checked=$((checked + 1))
    "${@:2}" && return
    tail -n 70 "$log" | cut -c 1-600
    echo "Expected $1."
    exit 1
}

not() { ! "$@"; }
run() { make -s "$@" WORK="$work" >"$log" 2>&1; }
said() { grep -qF -e "$1" "$log"; }
checksums() { (cd "$1" && find . -type f -exec cksum {} + | sort); }

# answer ID [CODE]: the solution, with CODE at the start of the first function that is not static.
answer() {
    local file=("$work/exercises/${1%-*}"_*/"${1#*-}"_*.c)
    {
        printf '#include <%s.h>\n' stdio stdlib string unistd
        CODE=${2:-} awk '{ print }
            !done && /^[a-z].*\) \{$/ && !/^static/ { print ENVIRON["CODE"]; done = 1 }' \
            "$root/tools/course/exercises/solutions/$1.c"
    } >"${file[0]}"
}

# graded NAME true|false [FEEDBACK]
graded() {
    "${PYTHON:-/usr/bin/python3}" -c 'import json, sys
item, = (item for item in json.load(open(sys.argv[1]))["items"] if item["name"] == sys.argv[2])
sys.exit(item["ok"] != (sys.argv[3] == "true") or sys.argv[4] not in item["feedback"])' \
        "$log" "$1" "$2" "${3:-}"
}

# conform PROGRAM TRAITS CASE
conform() {
    run conform PROGRAM="build/$1" TRAITS="$2" TEST_FLAGS="--filter conformance/$3*"
}

test_conformance() {
    expect 'the stages to build' run -j"$(nproc)" all
    expect 'an event loop to pass' conform 03_select_loop/fetch 'all-at-once sleeps one-thread' it_
    expect 'a busy loop to fail' not conform 02_nonblocking/fetch 'all-at-once sleeps' it_
    expect 'the reason' said 'to sleep'
    expect 'a thread pool to fail' not conform 01_blocking/fetch_threads 'limit one-thread' it_
    expect 'the reason' said 'one thread'
    expect 'too few descriptors to fail' not conform 01_blocking/minimal all-at-once running_out
    expect 'the limit to be shown' said 'ulimit -n 40'
    expect 'a command to be shown' said '$ make conform'
    local printed
    printed=$(sed -n 's/^\$ make conform/make conform/p' "$log")
    sh -c "$printed" >"$log" 2>&1
    expect 'that command to fail in the same way' said 'ulimit -n 40'
    (ulimit -n 512 && conform 04_callbacks/fetch all-at-once every_url)
    expect 'a case that cannot run to be skipped' said 'needs 1124 descriptors'
}

test_catching_up() {
    expect 'make start to work' run start
    echo '/* my own */' | tee "$work/project/extra.c" >"$work/project/notes.txt"
    local before
    before=$(checksums "$work")
    expect 'a solution' run solution N=2
    expect 'a first hint' run hint N=2
    expect 'only one hint at first' not said 'Hint 2'
    expect 'another hint' run hint N=2
    expect 'one more at the second asking' said 'Hint 2'
    expect 'a hint by number' run hint N=3 HINT=2
    expect 'HINT=2 to show the second' said 'Hint 2'
    expect 'hints and solutions to change nothing' test "$before" = "$(checksums "$work")"
    expect 'no step 99' not run catch-up N=99
    expect 'an unstarted step to fail' not run step N=1
    expect 'catch-up to work' run catch-up N=2
    expect 'a copy of what it replaced' grep -q 'my own' "$work"/backups/*/extra.c
    expect 'other files to stay' test -e "$work/project/notes.txt"
    expect 'plain make to build the project' make -s -C "$work/project"
}

enter_handout() {
    expect 'make handout to work' run handout
    tar -xzf "$(tail -n 1 "$log")" -C "$scratch"
    cd "$scratch"/await-in-c-*/ || exit
    export CFLAGS=-O0
    expect 'no answers or history in the handout' test -z "$(find . -name .git -o \
        \( -name 'solutions' -o -name 'reference' -o -name 'mistakes*' \))"
    expect 'no runtime in the handout but libawait' not grep -rqE '^int aw_spawn\(.*\{' --exclude-dir=lib \
        --exclude-dir=exercises --include='*.c' .
    expect 'no solution in the handout' not run solution N=01-1
    expect 'the reason' said handout
}

test_updating() {
    local work="$scratch/older work" starter=01_blocking/exercises/1_short_write.c
    local mine=$work/exercises/01_blocking/1_short_write.c
    local solution=$root/tools/course/exercises/solutions/01-1.c
    git init -q && git add . && git commit -qm 'The course'
    cp "$solution" $starter
    expect "an answer in the stage's folder to carry over" run exercise N=01-1
    expect 'advice on git' said "git checkout $starter"
    git checkout -q $starter
    echo '// mine' >>"$work/project/Makefile"
    echo '#error mine' >"$work/project/given/job.h"
    rm "$work"/exercises/02_*/1_*.c
    expect 'make start to work again' run start
    expect 'no news of an unchanged starter' not said changed
    expect 'a missing file to be added' test -e "$work"/exercises/02_*/1_*.c
    expect 'given/ to be refreshed' not grep -rq '#error mine' "$work/project/given"
    expect 'a copy of an edited given file' grep -q '#error mine' "$work"/backups/*/job.h
    expect 'an edited file to stay' grep -q '// mine' "$work/project/Makefile"
    echo '// A newer course.' >>$starter
    expect 'make start to work on a newer course' run start
    expect 'the changed starter to be named' said "$mine has changed"
    expect 'the answer to stay' cmp "$solution" "$mine"
    git checkout -q $starter
    expect 'nothing tracked to have changed' test -z "$(git status --porcelain)"
}

test_grading() {
    local before
    answer 01-1
    answer 01-2 'for (;;) pause();'
    answer 01-3 'abort();'
    answer 02-1 'for (int i = 0; i < 300; i++) if (fork() == 0) { setsid(); break; } sleep(60);'
    answer 02-2 'for (int i = 0; i < 20000; i++) printf("%1000s\033\377\"\\", ""); abort();'
    answer 02-3 'for (int i = 0; i < 30; i++) memset(malloc(50 << 20), 1, 50 << 20); sleep(60);'
    rm "$work"/exercises/03_*/1_*.c
    answer 05-4
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' "$work"/exercises/05_*/4_*.c
    answer 06-1 '_exit(0);'
    echo '#error planted' >"$work/exercises/01_blocking/exercises.h"
    echo "\$(error planted)" | tee "$work/Makefile" >"$work/project/Makefile"
    before=$(checksums "$work")
    expect 'grading to succeed' run grade
    expect 'four to pass' said '{"passed": 4, "total": '
    expect 'a planted header to be ignored' graded 'exercise 01-1' true
    expect 'a file saved on Windows to pass' graded 'exercise 05-4' true
    expect 'a planted Makefile to be ignored' graded 'step 2' true
    expect 'the next step to fail' graded 'step 3' false
    expect 'a hang to fail' graded 'exercise 01-2' false 'It hung'
    expect 'a crash to fail' graded 'exercise 01-3' false 'It crashed'
    expect 'a fork loop to be stopped' graded 'exercise 02-1' false 'It was stopped'
    expect 'huge output to fail' graded 'exercise 02-2' false
    expect 'memory to be limited' graded 'exercise 02-3' false 'MB of memory'
    expect 'an early exit to fail' graded 'exercise 06-1' false 'It exited'
    expect 'a missing file to fail' graded 'exercise 03-1' false 'no file'
    expect 'grading to change nothing' test "$before" = "$(checksums "$work")"
    expect 'nothing left running' test -z "$(find /proc/[0-9]*/cwd -lname "$TMPDIR/*" 2>/dev/null)"
}

test_progress() {
    local work="$scratch/older work"
    expect 'make learn to work' run learn
    expect 'one drill to pass' said 'and 1 of 19 drills'
    expect 'a step to come first' said 'Next: step 1.'
    expect 'the order of the lessons' test '05-4 step 6 05-2 step 7 05-1' = \
        "$(grep -oE '(05-[124]|step [67])  ' "$log" | xargs)"
    expect 'make learn to work again' run learn
    expect 'nothing to be checked twice' not said Checking
    answer 01-2
    expect 'make learn to see an edit' run learn
    expect 'only that to be checked' test "$(grep Checking "$log")" = 'Checking exercise 01-2 ...'
    expect 'two drills to pass' said 'and 2 of 19 drills'
}

test_shell() {
    local example=05_coroutines/examples/interleave
    echo 'oops' >>02_nonblocking/minimal.c
    expect 'the shell to open despite an error' run shell <<END
build/$example
sed -i s/lift-off/blast-off/ $example.c
build/$example
echo oops >>$example.c
build/$example || echo 'no stale program'
END
    expect 'the error to be shown' said 02_nonblocking/minimal.c:
    expect 'the example to run' said lift-off
    expect 'an edit to take effect' said blast-off
    expect 'no old program after a failed build' said 'no stale program'
}

mkdir "$scratch/tmp" && export TMPDIR=$scratch/tmp
test_conformance
test_catching_up
enter_handout
test_updating
test_grading
test_progress
test_shell
echo "The reader's folder, grading and the handout: $checked expectations hold."
