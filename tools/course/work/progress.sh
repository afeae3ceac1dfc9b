# shellcheck shell=bash disable=SC2154 # Part of work.sh, which sets the variables.
# Checking many items at once: learn, which remembers verdicts, and grade, which never does.

# The items by the lesson that they follow, with a line "-" for each lesson before its own.
reading_order() {
    {
        printf -- '-\t%s\n' 0[1-9]_*/*.md
        list_items
    } | awk -F '\t' '{ key = $2; sub(/README/, "0", key); print key "\t" $0 }' |
        sort -s -t $'\t' -k 1,1 | cut -f 2-
}

# A name under build/ that changes with the item's sources, its checks or the compiler.
verdict_file() {
    local sources=("$work/project" -name '*.[chS]') checks=(tools/course/steps {0*,"$BUILD"}/project)
    if [[ $1 = *-* ]]; then
        sources=("$work/exercises/${1%-*}"_*/"${1#*-}"_*.c)
        checks=(tools/course/exercises "${1%-*}"_*/{exercises,support}/*.h "$BUILD/exercises")
    fi
    echo "$BUILD/work/verdicts/$1-$({
        echo "$EXERCISE_CC"
        find "${checks[@]}" -type f -printf '%p %T@\n'
        find -H "${sources[@]}" -xtype f -exec cksum {} +
    } 2>/dev/null | sort | cksum | tr ' ' -)"
}

# remember FILE STATUS: unless the check was interrupted, or could not be run.
remember() {
    [[ $2 = @(0|1|3|124) ]] || return 0
    mkdir -p "${1%/*}" && echo "$2" >"$1"
}

# Leaves each item's feedback in $scratch/ITEM.log, and its status in $scratch/ITEM.status.
check_in_turn() {
    local item
    trap 'exit 130' INT
    for item; do
        check "$item" >"$scratch/$item.log"
        echo $? >"$scratch/$item.status"
    done
}

# The steps go in turn, and share one build and their results. The exercises run beside them.
check_all() {
    local item step_items=() processors
    processors=$(nproc)
    for item; do
        [[ $item = *-* ]] || step_items+=("$item")
    done
    mkdir "$scratch/memo"
    CHECK_MEMO=$scratch/memo check_in_turn "${step_items[@]}" &
    for item; do
        [[ $item = *-* ]] || continue
        while (($(jobs -pr | wc -l) > processors)); do wait -n; done
        check_in_turn "$item" &
    done
    wait
}

learn() {
    local item lesson place title status mark name next='' passed=0 stale=()
    local -A verdicts
    for item in $(list_items | cut -f1); do
        verdicts[$item]=$(verdict_file "$item")
        cp "${verdicts[$item]}" "$scratch/$item.status" 2>/dev/null || stale+=("$item")
    done
    ((${#stale[@]} == 0)) ||
        echo "Checking what is new or has changed (${#stale[@]} of ${#verdicts[@]}) ..."
    check_all "${stale[@]}"
    while IFS=$'\t' read -r item lesson place title; do
        if [ "$item" = - ]; then
            read -r _ title <"$lesson"
            echo "$title  ($lesson)"
            continue
        fi
        read -r status <"$scratch/$item.status"
        remember "${verdicts[$item]}" "$status"
        [[ $item = *-* ]] && name=$item || name="step $item"
        if [ "$status" = 0 ]; then
            mark=x passed=$((passed + 1))
        else
            mark=' '
            [[ $item = *-* ]] && place="the task at the top of $work/exercises/$place"
            : "${next:="after $lesson, $place
Then: make $(kind_of "$item") N=$item$WORK_ARGUMENT"}"
        fi
        printf '  [%s] %-7s  %s\n' "$mark" "$name" "$title"
    done < <(reading_order)
    printf '\n%d of %d pass.\n' "$passed" "${#verdicts[@]}"
    echo "Next: ${next:-see your own runtime beside asyncio, with make bench$WORK_ARGUMENT}"
}

# Prints its input as a JSON string. Control characters and bytes that are not UTF-8 are dropped.
json_string() {
    printf '"%s"' "$(iconv -c -f UTF-8 -t UTF-16 2>/dev/null | iconv -f UTF-16 -t UTF-8 |
        sed -z 's/[\\"]/\\&/g; s/\n$//; s/\n/\\n/g; s/\t/ /g; s/[[:cntrl:]]//g' | tr -d '\0')"
}

grade() {
    local item lesson place title ok passed=0 entries=() all
    [ -d "$work" ] || echo "There is no folder $work, so every item fails." >&2
    mapfile -t all < <(list_items | cut -f1)
    check_all "${all[@]}"
    while IFS=$'\t' read -r item lesson place title; do
        [ "$item" != - ] || continue
        ok=false
        [ "$(<"$scratch/$item.status")" = 0 ] && ok=true passed=$((passed + 1))
        entries+=("$(printf '{"name": "%s", "ok": %s, "title": %s, "feedback": %s}' \
            "$(kind_of "$item") $item" $ok "$(json_string <<<"$title")" \
            "$(tail -c 4000 "$scratch/$item.log" | json_string)")")
    done < <(reading_order)
    printf '{"passed": %d, "total": %d, "items": [\n' $passed ${#entries[@]}
    printf '  %s,\n' "${entries[@]}" | sed '$s/,$//'
    echo ']}'
}
