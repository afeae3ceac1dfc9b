# shellcheck shell=bash disable=SC2154 # Part of steps.sh, which sets the variables.
# Checks the reader's project. CASE=NAME runs only that check. A check is stopped after
# STEP_SECONDS. With CHECK_MEMO, a folder, nothing is built or checked twice.

built=${BUILD:-build}/project

# Builds in $work, from a copy of the reader's sources and nothing else of theirs.
compile() {
    local files
    mkdir -p "$work/source"
    find -H "$folder" -maxdepth 1 -name '[!.]*.[chS]' -xtype f -exec cp -t "$work/source" {} +
    files=$(cd "$work/source" && printf '%s\0' *.[cS] | tr '\0' '\n')
    (cd "$work/source" && xargs -d '\n' -n 1 -P "$(nproc)" "${compiler[@]}" -c <<<"$files") >"$work/log" 2>&1 &&
        ar rcs "$work/yours.a" "$work"/source/*.o &&
        link fetch "$work"/source/*.o "$built/hooks.o" -Wl,--wrap=socket
}

# link NAME FILE...
link() {
    "${compiler[@]}" -o "$work/$1" "${@:2}" "$work/yours.a" "$built/given.a" -lm -no-pie \
        -Wl,--gc-sections >>"$work/log" 2>&1
}

explain_build() {
    local missing
    missing=$(grep -ao "undefined reference to \`[^']*" "$work/log" | cut -d '`' -f 2 | sort -u | xargs)
    if [ -n "$missing" ]; then
        echo "It does not link, because these are not defined: $missing."
        echo 'Write each in a .c or .S file beside fetch.c, without "static". Only libc is linked.'
    elif grep -aq "multiple definition of \`main" "$work/log"; then
        echo 'Two files have a main. Only fetch.c may, and the runtime belongs in other files, so'
        echo 'that other programs can use it. Programs of your own go in examples/.'
    else
        head -n 40 "$work/log"
        echo "It does not compile yet. Start with the compiler's first error, above."
    fi
    return 1
}

# failed STEP NAME [CAUSE]
failed() {
    [ -z "${3:-}" ] || printf '\nLikely cause: %s\n' "$3" | fmt -w 100
    printf '\nThe check that failed, of step %d: %s.\nTo fail in the same way:\n' "$1" "${2//_/ }"
    echo "\$ make step N=$1 CASE=$2${WORK_ARGUMENT:-}"
    return 1
}

wanted() {
    [[ -z ${CASE:-} || $CASE = "$1" ]] && touch "$scratch/ran"
}

has_function() {
    nm "$work/$1" | grep -q " T $2\$"
}

check_runtime() {
    local source name
    printf -v source '%s/checks/%02d.c' "$here" "$1"
    [ -f "$source" ] || return 0
    : >"$work/log"
    link checks -Itools/course/harness "$source" "$built/check.o" || explain_build || return
    [[ -z ${CASE:-} ]] || { "$work/checks" --list | grep -qxF -- "$CASE" && wanted "$CASE"; } || return 0
    if has_function checks 'job_.*'; then
        echo 'The runtime calls the job_ functions. It must know nothing of HTTP: that belongs in'
        echo 'the callbacks or the tasks.'
        return 1
    fi
    "$work/checks" ${CASE:+"$CASE"} 2>&1 | tail -c 100000 >"$work/output"
    [ "$(tail -n 1 "$work/output")" != FINISHED ] || return 0
    name=$(sed -n 's/^FAILED //p' "$work/output" | tail -n 1)
    grep -av '^FAILED ' "$work/output"
    echo "The check is in $source."
    failed "$1" "$name"
}

check_examples() {
    local example name
    for example in $(rows "$1" example); do
        name=${example##*/}
        wanted "the_example_$name" || continue
        : >"$work/log"
        link example "$example.c" || explain_build || failed "$1" "the_example_$name" || return
        { timeout --foreground "$STEP_SECONDS" "$work/example" || echo "(exit status $?)"; } 2>&1 |
            grep -av "ASan doesn't fully support" | head -n 100 >"$work/output"
        # A real clock may run late.
        cmp -s <(sed 's/[0-9]*\.[0-9] s/TIME/' "$work/output") \
            <(sed 's/[0-9]*\.[0-9] s/TIME/' "$built/$example.txt") && continue
        printf '%s\n' "On libawait, $example.c prints:" "$(sed 's/^/    /' "$built/$example.txt")" \
            'On your runtime it prints:' "$(sed 's/^/    /' "$work/output")" \
            "To run it yourself: make -C ${folder@Q} build/$name"
        failed "$1" "the_example_$name" || return
    done
}

check_calls() {
    local function cause
    while IFS=$'\t' read -r function cause; do
        if wanted "fetch_uses_$function" && ! has_function fetch "$function"; then
            echo "Expected fetch to use $function, but nothing that main leads to calls it."
            failed "$1" "fetch_uses_$function" "$cause" || return
        fi
    done < <(rows "$1" calls)
}

check_fetch() {
    local name names='' traits='sleeps one-thread' report=$work/report
    while IFS=$'\t' read -r name _; do
        wanted "$name" && names+=${names:+|}$name
    done < <(rows "$1" case)
    [ -n "$names" ] || return 0
    # An earlier step is checked on the program as it is now, which may have a limit.
    if (($1 >= 11)) || timeout --foreground "$STEP_SECONDS" "$work/fetch" --help 2>&1 | grep -q '^ *-c '; then
        traits+=' limit keep-alive'
    else
        traits+=' all-at-once'
    fi
    rm -f "$report"
    TMPDIR=$scratch CONFORM_PROGRAM=$work/fetch CONFORM_TRAITS=$traits "$built/cases" --jobs 9 \
        --filter "conformance/@($names)" --color=never --tap="$report" >"$work/output" 2>&1 &&
        grep -aq '^ok ' "$report" && ! grep -aq '^not ok ' "$report" && {
        sed -n 's/^ok - [^:]*::\([^ ]*\) *# SKIP needs/Skipped \1: it needs/p' "$report"
        return 0
    }
    for name in ${names//|/ }; do
        grep -aq "^not ok - conformance::$name " "$report" || continue
        sed -n "/^not ok - conformance::$name /,/To fail in the same way:\|^\(not \)\?ok /p" "$report" |
            sed '1,/ |+$/d; $d; s/^ *\(Assertion failed: \)\?//' | tee "$work/output"
        if grep -aq 'Sanitizer\|runtime error:\|It leaks' "$work/output"; then
            failed "$1" "$name"
        else
            failed "$1" "$name" "$(rows "$1" case | sed -n "s/^$name\t//p")"
        fi
        return
    done
    cat "$work/output"
    return 1
}

# Shortens any sanitizer's report, and names the reader's files in place of our copies.
tidy() {
    local line program=${folder@Q}/fetch
    [[ $folder = *[!a-zA-Z0-9_./-]* ]] || program=$folder/fetch
    awk -f "$here/tidy.awk" | tail -n 80 | while IFS= read -r line; do
        printf '%s\n' "${line//"$work/fetch"/"$program"}"
    done
}

# Runs a command, or repeats what it printed and returned the first time.
once() {
    local result="$work/$*"
    mkdir -p "$work"
    if [ ! -e "$result.status" ]; then
        "$@" >"$result.output" 2>&1
        echo $? >"$result.status"
    fi
    tidy <"$result.output"
    return "$(<"$result.status")"
}

build_project() {
    compile || explain_build || return
    head -n 40 "$work/log"
}

check_programs() {
    check_examples "$1" && check_calls "$1" && check_fetch "$1"
}

check() {
    local step=$1 folder=$2 work word earlier compiler
    word=$(rows "$step" step | cut -f 3)
    if ! find -H "$folder" -maxdepth 1 -name '*.[cS]' -xtype f -exec cat {} + 2>/dev/null | grep -aq "$word"; then
        echo "Step $step is not started: no .c file in $folder has ${word//\\|/ or }."
        return 3
    fi
    work=$(realpath "${CHECK_MEMO:-$scratch}")/project
    read -ra compiler <"$built/compiler" || return 2
    compiler+=(-iquote "$work/source" -iquote "$(realpath "$built/start/given")" -idirafter "$work/source")
    # AddressSanitizer cannot follow a switch of stacks, and would report faults that are not there.
    if grep -qs aw_context_make -- "$folder"/*.[cS] /dev/null; then
        "${compiler[0]}" --version | grep -q clang && compiler+=(-Qunused-arguments -mllvm -asan-stack=0) ||
            compiler+=(--param=asan-stack=0)
    fi
    # Two frames need no unwinding, which cannot be trusted on the reader's stacks either.
    export ASAN_OPTIONS=abort_on_error=1:detect_leaks=1:malloc_context_size=2:quarantine_size_mb=32
    export UBSAN_OPTIONS=abort_on_error=1 STEP_SECONDS=${STEP_SECONDS:-15}
    unset IN_ORDER
    [ -z "${CHECK_MEMO:-}" ] || unset CASE

    once build_project || return 1
    # From the ground up, since a fault in the loop or the switch can look like any later one.
    for ((earlier = 1; earlier < step; earlier++)); do
        [ -n "${CASE:-}" ] || once check_runtime $earlier && continue
        echo "Step $step builds on step $earlier, so mend that first."
        return 1
    done
    once check_runtime "$step" && once check_programs "$step" || return 1
    if [ -n "${CASE:-}" ]; then
        [ -e "$scratch/ran" ] && echo "That check passes. Leave out CASE to check the whole step." ||
            echo "Step $step has no check called ${CASE@Q}."
        return 1
    fi
    for ((earlier = 1; earlier < step; earlier++)); do
        once check_programs $earlier && continue
        echo "Step $step's own checks pass, but it builds on step $earlier, which does not."
        return 1
    done
}
