#!/bin/sh
# publish.sh BENCHMARK...: for each that has results, redraw its figures into docs/figures/ and
# replace its tables in docs/benchmarks.md, between "<!-- NAME -->" and "<!-- end of NAME -->".
set -eu
page=docs/benchmarks.md
mkdir -p docs/figures
for name in "$@"; do
    out=$BUILD/$name
    if [ ! -f "$out/results.csv" ]; then
        echo "Left as it was: there are no results of make $name"
        continue
    fi
    "$BUILD/harness" "$name" --report >/dev/null
    cp "$out"/*.svg docs/figures/
    awk -v name="$name" -v tables="$out/tables.md" '
        $0 == "<!-- end of " name " -->" { inside = 0 }
        !inside { print }
        $0 == "<!-- " name " -->" {
            inside = 1
            while ((getline line < tables) > 0) print line
            print ""
        }
        END { exit inside }' "$page" >"$out/benchmarks.md"
    cp "$out/benchmarks.md" "$page"
    echo "Published the results of make $name"
done
