#!/bin/bash
# Runs Criterion suites, and the course's conformance suite, side by side and adds up their results.
#   tests/run.sh PROGRAM...
# TEST_FLAGS go to Criterion. Tests mostly wait, so more run at once than there are cores.
set -u

at_once=${SUITES_AT_ONCE:-4}
jobs=${TEST_JOBS:-8}
limit=${SUITE_SECONDS:-400}

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
export TMPDIR=$scratch
# Tests compare messages, and write numbers with a decimal point.
export LC_ALL=C.UTF-8 LANGUAGE=
# Criterion ignores the exit status of a test that has passed, so a leak report must abort.
export ASAN_OPTIONS=abort_on_error=1${ASAN_OPTIONS:+:$ASAN_OPTIONS}
export UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}

# Prints a suite's line, after its output if it failed or else the reasons for any skips, and
# appends its counts to $scratch/counts. The counts come from Criterion's TAP report.
run_suite() {
    local name=${1##*/} start=$SECONDS passed failed status output flags
    local report=$scratch/$name.tap
    read -ra flags <<<"${TEST_FLAGS:-}"
    : >"$report"
    local command=("$1" --jobs "$jobs" --color=never --tap="$report" "${flags[@]}")
    [ "$name" != conformance ] || command=("${PYTHON:-python3}" -B tools/course/runner/main.py conform-course)
    timeout --foreground --kill-after 5 "$limit" "${command[@]}" >"$scratch/$name.log" 2>&1
    status=$?
    passed=$(grep -a '^ok ' "$report" | grep -avc ' # SKIP')
    failed=$(grep -ac '^not ok ' "$report")
    if [ "$name" = conformance ] && grep -ax '[0-9]* passed, [0-9]* failed' "$scratch/$name.log" >"$report"; then
        read -r passed _ failed _ <"$report"
        grep -a '^skipped ' "$scratch/$name.log"
    fi
    # A test that leaks is "ok" in the report, and shows only in the exit status.
    if ((failed == 0)) && { ((status != 0)) || [ ! -s "$report" ]; }; then
        failed=1
    fi
    output=
    ((failed == 0 && ${#flags[@]} == 0)) || output=$(tr -d '\0' <"$scratch/$name.log")$'\n'
    ((status == 124)) && output+="$name did not finish in $limit s"$'\n'
    output+=$(sed -n '/# SKIP test \(was skipped\|is disabled\)$/d
        s/^ok - [^:]*::\([^ ]*\) *# SKIP /skipped \1: /p' "$report" | sort -u)
    output=${output%$'\n'}
    [ -z "$output" ] || output+=$'\n'
    printf '%s%-4s  %-16s %4d passed, %d failed  (%d s)\n' "$output" \
        "$( ((failed)) && echo FAIL || echo ok)" "$name" "$passed" "$failed" $((SECONDS - start))
    echo "$passed $failed" >>"$scratch/counts"
}

: >"$scratch/counts"
export -f run_suite
export scratch jobs limit
# shellcheck disable=SC2016  # the inner shell expands it
printf '%s\0' "$@" | xargs -0 -n 1 -P "$at_once" bash -c 'run_suite "$1"' run_suite

awk -v suites=$# '{ passed += $1; failed += $2 }
    END { failed += suites - NR; printf "%d passed, %d failed\n", passed, failed
          exit failed > 0 || passed == 0 }' "$scratch/counts"
