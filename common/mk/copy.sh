#!/bin/bash
# Writes a folder with these files and a Makefile, for copy.mk: copy.sh TO FILE...
set -euo pipefail
to=${1/#\~\//$HOME/}
shift

if [ -e "$to" ] && [ -n "$(ls -A -- "$to")" ]; then
    echo "$to is there already, and nothing was written. Name a new or empty folder." >&2
    exit 2
fi

# A file keeps its path, less its stage. So the stages' lib/ folders become one.
for file in LICENSE "$@"; do
    install -D -m 644 -- "$file" "$to/${file#0?_*/}"
done

read -ra sources <<<"$CURL_SOURCES"
{
    echo '# One stage of Await in C. A program that needs a library is built if that is installed.'
    echo "VERSION := $VERSION"
    echo "CURL_PACKAGES := $CURL_PACKAGES"
    echo "CURL_SOURCES := ${sources[*]#0?_*/}"
    cat common/mk/copied.mk
} >"$to/Makefile"
echo "Wrote $to. Run make there."
