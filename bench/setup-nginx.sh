#!/bin/sh
# setup-nginx.sh FOLDER: put nginx, a certificate and the files that it serves in FOLDER.
# The packages are unpacked, because installing them would start a service on port 80.
set -eu
mkdir -p "$1/www/bytes" "$1/www/sites"
site=${SITE:-/usr/share/doc/python3/html}
[ -d "$site" ] || site=${SITE:-/usr/share/doc/python3.11/html}
site=$(realpath -m "$site")
cd "$1"

# unpack FOLDER PACKAGE...
unpack() {
    folder=$1 && shift
    [ ! -d "$folder" ] || return 0
    rm -rf packages && mkdir packages
    if ! (cd packages && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"); then
        echo "Cannot download $*. Try: sudo apt-get update" >&2
        exit 1
    fi
    for package in packages/*.deb; do
        dpkg-deb --extract "$package" packages/root
    done
    mv packages/root "$folder"
    rm -r packages
}

unpack nginx nginx libnginx-mod-http-echo
# PostgreSQL's manual is in a package named for its version.
unpack manuals git-doc sqlite3-doc \
    "$(apt-cache depends postgresql-doc | grep -om1 'postgresql-doc-[0-9]*' || echo postgresql-doc)"

# Clients trust the system's whole bundle and this certificate, so that they load what they would
# for a real site.
if ! openssl x509 -in cert.pem -checkend 3600 >/dev/null 2>&1; then
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
        -subj /CN=benchmark -addext subjectAltName=IP:127.0.0.2 \
        -keyout key.pem -out cert.pem 2>openssl.log || { cat openssl.log >&2 && exit 1; }
fi
cat /etc/ssl/certs/ca-certificates.crt cert.pem >bundle.pem

for size in 1024 30000 102400 10000000 400000000; do
    [ -s "www/bytes/$size" ] || head -c "$size" /dev/urandom >"www/bytes/$size"
done
ln -sfn "$site" www/sites/Python
[ -f "$site/index.html" ] || echo "There is no $site/index.html to crawl: set SITE=" >&2

# Releases keep these in different places, so each is found by one of its pages.
for manual in git:git-add.html PostgreSQL:sql-select.html SQLite:lang_select.html; do
    page=$(find "$PWD/manuals" -type f -name "${manual#*:}" | head -1)
    ln -sfn "${page%/*}" "www/sites/${manual%:*}"
done
