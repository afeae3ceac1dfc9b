#!/bin/sh
# Make sure that this machine has what a make target needs. Silent when nothing is missing.
#
#   common/needs.sh [--optional | --check] GROUP...
#
#   --optional     go on (exit 0) even if something cannot be installed
#   --check        install nothing: only say what is missing
#   ASSUME_YES=1   use sudo without asking first, as where there is no terminal
set -u

# A row: the groups that need it, how to probe, what to probe for, and its Debian packages. Add
# no package that starts a service: nghttp2-server has none, but nghttp2 brings the nghttpx proxy.
table() {
    cat <<TABLE
compiler             compiler stdio.h                   gcc libc6-dev
sanitizers           links    -fsanitize=address,undefined $sanitizer_package
json,curl,uring      command  ${PKG_CONFIG:-pkg-config} pkg-config
json                 library  jansson                   libjansson-dev
server,http          library  zlib                      zlib1g-dev
server               library  libevent                  libevent-dev
curl                 library  libcurl                   libcurl4-openssl-dev ca-certificates
http                 library  libbrotlidec              libbrotli-dev
http                 library  libzstd                   libzstd-dev
awfetch              library  gumbo                     libgumbo-dev
awfetch              library  expat                     libexpat1-dev
awfetch              compiler uthash.h                  uthash-dev
test,lessons,lint,uring library liburing                liburing-dev
test                 library  criterion                 libcriterion-dev
test,https           command  nghttpd                   nghttp2-server
test,peers,https,crawl command  openssl                   openssl
bench,figures        command  gnuplot                   gnuplot-nox
bench,figures        file     /usr/share/fonts/*/*      fonts-dejavu-core
baselines,soak,fresh python   asyncio                   python3
course,shell,test    command  python3                   python3
baselines            python   httpx                     python3-httpx
baselines            python   aiohttp                   python3-aiohttp
baselines            python   uvloop                    python3-uvloop
peers,runtimes       command  ${GO:-go}                 golang-go
peers,lessons,shell,chat command  curl                      curl
peers,soak           command  wget                      wget
peers                command  wget2                     wget2
peers                command  aria2c                    aria2
peers,runtimes,wrk   command  wrk                       wrk
runtimes,wrk         command  pgrep                     procps
runtimes,lint        library  libuv                     libuv1-dev
peers                python   scrapy                    python3-scrapy
peers                python   lxml                      python3-lxml
peers,soak           file     /usr/share/doc/python3.*/html/index.html python3-doc
lessons,site         python   markdown_it               python3-markdown-it
lessons,shell,strace command  strace                    strace
test,lessons,shell,gdb command gdb                       gdb
site                 theme    material                  mkdocs mkdocs-material
site                 python   pygments                  python3-pygments
fonts                file     /usr/share/fonts/*/*/Vollkorn-Regular.ttf fonts-vollkorn
fonts                file     /usr/share/fonts/*/*/JetBrainsMono-Regular.ttf fonts-jetbrains-mono
fonts                command  hb-subset                 libharfbuzz-bin
fonts                command  woff2_compress            woff2
browser              command  firefox-esr               firefox-esr
browser              command  chromedriver              chromium chromium-driver
browser              python   selenium                  python3-selenium
figures              command  dot                       graphviz
lint                 command  clang-format              clang-format
lint                 command  clang-tidy                clang-tidy
lint                 command  flake8                    flake8
lint                 command  shellcheck                shellcheck
lint                 command  eslint                    eslint
lint                 command  tsc                       node-typescript
lint                 python   mypy                      mypy
ci,fuzz              command  clang                     clang
ci                   command  clangd                    clangd
test                 command  valgrind                  valgrind
test                 command  redis-check-rdb           redis-tools
install              command  c++                       g++
install              command  cmake                     cmake
libraries,lint       library  hiredis                   libhiredis-dev
libraries,lint       library  libpq                     libpq-dev
libraries,lint       library  openssl                   libssl-dev
libraries            file     /usr/lib/*/libxml2.so.*   libxml2
libraries            file     /usr/share/zoneinfo/UTC   tzdata
ci                   command  git                       git
fuzz                 runtime  fuzzer                    libclang-rt-dev
arm64                command  aarch64-linux-gnu-gcc     gcc-aarch64-linux-gnu libc6-dev-arm64-cross
arm64                command  qemu-aarch64              qemu-user
portable             command  musl-gcc                  musl-tools
fresh                command  mmdebstrap                mmdebstrap
TABLE
}

# The groups that a group stands on.
with_implied() {
    for group; do
        echo "$group"
        case $group in
        build) with_implied server awfetch ;;
        awfetch) with_implied http json ;;
        http) with_implied curl ;;
        server) with_implied json ;;
        curl | json | sanitizers) with_implied compiler ;;
        esac
    done
}

# What its makers call it, so that it can be found on any system.
upstream_name() {
    case $1 in
    stdio.h) echo 'a C compiler' ;;
    -fsanitize=*) echo "the sanitizers of ${CC:-cc} ($sanitizer_name)" ;;
    jansson) echo Jansson ;;
    libbrotlidec) echo Brotli ;;
    libzstd) echo Zstandard ;;
    gumbo) echo Gumbo ;;
    expat) echo Expat ;;
    uthash.h) echo uthash ;;
    criterion) echo Criterion ;;
    nghttpd) echo nghttp2 ;;
    redis-check-rdb) echo Redis ;;
    asyncio | python3) echo 'Python 3' ;;
    markdown_it) echo markdown-it-py ;;
    material) echo 'Material for MkDocs' ;;
    dot) echo Graphviz ;;
    */Vollkorn-*) echo 'the font Vollkorn' ;;
    */JetBrainsMono-*) echo 'the font JetBrains Mono' ;;
    */fonts/*) echo 'a font' ;;
    */doc/python3*) echo "Python's documentation" ;;
    *) echo "$1" ;;
    esac
}

case ${CC:-cc} in
*clang*) sanitizer_name=compiler-rt sanitizer_package=libclang-rt-dev ;;
*) sanitizer_name='libasan and libubsan' sanitizer_package=gcc ;;
esac

# The first python3 on PATH often cannot see the modules that apt installs.
python=${PYTHON:-/usr/bin/python3}

# shellcheck disable=SC2086 # CC may be several words, and a file's name is a pattern.
present() {
    case $1 in
    command) PATH=$PATH:/usr/sbin command -v "$2" ;;
    library) "${PKG_CONFIG:-pkg-config}" --exists "$2" ;;
    compiler) echo "#include <$2>" | ${CC:-cc} ${CPPFLAGS:-} -E -x c - ;;
    links) echo 'int main(void) { return 0; }' | ${CC:-cc} "$2" -x c - -o /dev/null ;;
    python) "$python" -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$2'))" ;;
    theme) "$python" -c "import mkdocs.utils as u; u.get_themes()['$2']" ;;
    file) ls -d $2 ;;
    runtime) ls "$(clang -print-runtime-dir)/libclang_rt.$2"* ;;
    esac >/dev/null 2>&1
}

# Sets $missing to what the groups lack, and $packages to what would supply it.
probe() {
    missing='' packages=''
    while read -r groups kind name supply; do
        for group; do
            case ,$groups, in *,"$group",*) ;; *) continue ;; esac
            if ! present "$kind" "$name"; then
                missing="$missing${missing:+, }$(upstream_name "$name")"
                packages="$packages${packages:+ }$supply"
            fi
            break
        done
    done <<ROWS
$(table)
ROWS
}

give_up() {
    if command -v apt-get >/dev/null; then
        echo "$1 To install them yourself:"
        echo "    sudo apt-get install --no-install-recommends $packages"
    else
        echo "This system has no apt-get. Install them with its own package manager, each library"
        echo "with its headers: that package's name often ends in -dev or -devel."
    fi >&2
    [ "$mode" = --optional ] || exit 1
    echo 'Going on without them.' >&2
    exit 0
}

may_use_sudo() {
    [ "${ASSUME_YES:-}" = 1 ] && return
    [ -t 0 ] || return
    printf 'Install %s with sudo apt-get? [Y/n] ' "$packages" >&2
    read -r answer || return
    case $answer in '' | [Yy]*) ;; *) false ;; esac
}

# sudo clears the environment, and without the proxy variables apt may have no network.
apt_get() {
    kept=DEBIAN_FRONTEND,NEEDRESTART_SUSPEND,http_proxy,https_proxy,no_proxy
    set -- apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@"
    [ "$(id -u)" = 0 ] || set -- sudo --preserve-env=$kept "$@"
    DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 "$@" >/dev/null
}

apt_install() {
    apt_get install -y --no-install-recommends --no-remove "$@"
}

mode=--install
case ${1:-} in --optional | --check) mode=$1 && shift ;; esac
known=$({ echo build && table; } | cut -d ' ' -f 1 | tr , '\n' | sort -u)
for group in "${@:-}"; do
    if ! echo "$known" | grep -qxF -e "$group"; then
        echo "usage: $0 [--optional | --check] GROUP..." >&2
        echo "The groups: $(echo "$known" | tr '\n' ' ')" >&2
        exit 2
    fi
done
# shellcheck disable=SC2046 # A list of words.
set -- $(with_implied "$@")

probe "$@"
[ -z "$missing" ] && exit 0
echo "Missing: $missing." >&2

[ "$mode" = --check ] && give_up 'Plain make installs nothing; "make setup" does.'
command -v apt-get >/dev/null || give_up ''
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || give_up 'Installing needs root, and there is no sudo.'
    may_use_sudo || give_up 'Not using sudo without a yes (on a terminal, or ASSUME_YES=1).'
fi

echo "Installing $packages ..." >&2
apt_get update # One broken source fails this, yet the others may have what we need.
# shellcheck disable=SC2086 # A list of words.
if ! apt_install $packages && [ "$mode" = --optional ]; then
    # apt installs all or nothing, and one absent extra should not cost us the rest.
    for package in $packages; do apt_install "$package"; done
fi

probe "$@"
[ -z "$missing" ] || give_up "Still missing: $missing."
