#!/bin/bash
# with_https.sh COMMAND...
#
# The practice server speaks no TLS, so this runs COMMAND beside nghttpd, which speaks HTTPS and
# HTTP/2 on loopback under a certificate made on the spot. HTTPS_URL names a page there, and
# HTTPS_CERTIFICATE the file to trust. At the end it prints what the server saw.
set -euo pipefail
if (($# == 0)); then
    echo "usage: $0 COMMAND..." >&2
    exit 2
fi
"$(dirname "$0")/../common/needs.sh" https
PATH=$PATH:/usr/sbin

folder=$(mktemp -d)
server=
trap 'kill $server 2>/dev/null || true; rm -rf "$folder"' EXIT
mkdir "$folder/site"
echo hello >"$folder/site/index.html"
export HTTPS_CERTIFICATE=$folder/certificate.pem
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 \
    -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 \
    -keyout "$folder/key.pem" -out "$HTTPS_CERTIFICATE" 2>"$folder/log" ||
    { cat "$folder/log" >&2 && exit 1; }

# nghttpd cannot pick a free port, and exits if ours is taken.
start_server() {
    local port=$((20000 + RANDOM % 10000))
    export HTTPS_URL=https://127.0.0.1:$port/
    : >"$folder/log"
    nghttpd --verbose --address 127.0.0.1 --htdocs "$folder/site" "$port" \
        "$folder/key.pem" "$HTTPS_CERTIFICATE" >"$folder/log" 2>&1 &
    server=$!
    until grep -q '^IPv4: listen' "$folder/log"; do
        kill -0 "$server" 2>/dev/null || return 1
        sleep 0.02
    done
}
start_server || start_server || start_server || { cat "$folder/log" >&2 && exit 1; }

"$@"
# Each line of the log starts with the number of its connection.
awk '/recv HEADERS/ { requests++; connections += !seen[$1]++ }
     END { printf "the server saw requests: %d, connections: %d\n", requests, connections }' \
    "$folder/log"
