# Linux for readers on other systems, with all that the lessons, tests and benchmark need.
FROM debian:12
COPY needs.sh /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git less make sudo \
    && sh /tmp/needs.sh build sanitizers test bench baselines lessons \
    && useradd --create-home --shell /bin/bash reader \
    && echo 'reader ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/reader
USER reader
