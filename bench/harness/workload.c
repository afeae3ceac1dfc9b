#include "workload.h"

#include <arpa/inet.h>
#include <math.h>

long body_size(const point *job) {
    return job->bytes ? job->bytes : 1024;
}

int host_count(const point *job) {
    return job->hosts ? job->hosts : 1;
}

const char *host_address(int index) {
    return inet_ntoa((struct in_addr){htonl(INADDR_LOOPBACK + index)});
}

static url_health health_of(const point *job, long index) {
    return job->health ? job->health(index) : HEALTHY;
}

long healthy_count(const point *job, long count) {
    long healthy = 0;
    for (long i = 0; i < count; i++)
        healthy += health_of(job, i) == HEALTHY;
    return healthy;
}

/* Multiples of the golden ratio cover an interval evenly, in an order that looks random. */
static int delay_of(const scenario *scene, const point *job, long index) {
    double fraction = fmod((index + 1) * 0.6180339887, 1);
    if (scene->delays == UNIFORM)
        return ceil(job->delay * fraction);
    if (scene->delays == LONG_TAILED) /* Pareto: half within 2% of the longest, 1 in 100 at it */
        return fmin(job->delay, job->delay / 100.0 / fraction);
    return job->delay;
}

double total_delay(const scenario *scene, const point *job) {
    double seconds = 0;
    for (long i = 0; job->delay && i < job->count; i++)
        seconds += delay_of(scene, job, i) / 1e3;
    return seconds;
}

void print_url(FILE *out, const scenario *scene, const point *job, int port, long index) {
    bool nginx = scene->server != PRACTICE; /* which keeps the first address for its counts */
    url_health health = health_of(job, index);
    int host = nginx + index % host_count(job), delay = delay_of(scene, job, index);
    if (health == REFUSES_CONNECTIONS)
        host += host_count(job); /* beyond those that the server listens on */
    fprintf(out, "%s://%s:%d", scene->server > NGINX ? "https" : "http", host_address(host), port);
    if (job->count == 0)
        fprintf(out, "/sites/%s/index.html", job->name);
    else if (scene->saves)
        fprintf(out, "/files/%ld/%ld.bin", body_size(job), index);
    else if (health == ALWAYS_429)
        fprintf(out, "/status/429?n=%ld", index);
    else if (nginx && delay)
        fprintf(out, "/slow/bytes/%ld?n=%ld&seconds=%.3f", body_size(job), index, delay / 1e3);
    else
        fprintf(out, delay ? "/bytes/%ld?n=%ld&delay=%d" : "/bytes/%ld?n=%ld", body_size(job),
                index, delay);
    if (health == SILENT)
        fputs("&fault=hang", out);
    if (job->fail_every && (index + 1) % job->fail_every == 0)
        fputs("&fail=1", out);
    if (job->query)
        fprintf(out, "&%s", job->query);
}
