#include "http_netrc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "span.h"
#include "url.h"

static const char SPACE[] = " \t\r";

/* Cuts the next word from a line. Between double quotes it may hold spaces and escapes. */
static char *next_word(char **line) {
    char *in = *line + strspn(*line, SPACE);
    if (!*in)
        return NULL;
    bool quoted = *in == '"';
    char *word = in += quoted, *out = word;
    for (; *in && !strchr(quoted ? "\"" : SPACE, *in); in++) {
        if (quoted && in[0] == '\\' && in[1]) {
            in++;
            *out++ = *in == 'n' ? '\n' : *in == 'r' ? '\r' : *in == 't' ? '\t' : *in;
        } else {
            *out++ = *in;
        }
    }
    *line = in + (*in != '\0');
    *out = '\0';
    return word;
}

static int end_entry(aw_netrc *netrc, aw_netrc_entry *entry) {
    bool usable = entry->machine && (entry->login || entry->password);
    int error = usable ? buffer_add(&netrc->entries, entry, sizeof *entry) : 0;
    *entry = (aw_netrc_entry){0};
    return error;
}

/* A word after a keyword is its value, unless it starts a line as a comment or `default` does. */
static int parse(aw_netrc *netrc, char *text) {
    aw_netrc_entry entry = {0};
    const char **value = NULL, *ignored;
    bool in_macro = false; /* up to an empty line */
    int error = 0;
    for (char *line, *word; !error && (line = strsep(&text, "\n"));) {
        line += strspn(line, SPACE);
        in_macro &= line[0] != '\0';
        if (line[0] == '#' || strncasecmp(line, "default", 7) == 0)
            value = NULL;
        while (!error && !in_macro && (word = next_word(&line)) && (value || word[0] != '#')) {
            if (value) {
                *value = word;
                value = NULL;
            } else if (strcasecmp(word, "machine") == 0 || strcasecmp(word, "default") == 0) {
                error = end_entry(netrc, &entry);
                value = strcasecmp(word, "machine") == 0 ? &entry.machine : NULL;
            } else if (strcasecmp(word, "login") == 0) {
                error = entry.login ? end_entry(netrc, &entry) : 0;
                value = &entry.login;
            } else if (strcasecmp(word, "password") == 0) {
                value = entry.password ? &ignored : &entry.password;
            } else if (strcasecmp(word, "account") == 0) {
                value = &ignored;
            } else {
                in_macro = strcasecmp(word, "macdef") == 0;
            }
        }
    }
    return error ? error : end_entry(netrc, &entry);
}

int aw_netrc_read(aw_netrc *netrc) {
    const char *named = getenv("NETRC"), *home = getenv("HOME");
    char *path;
    if (!named && !home)
        return 0;
    if (asprintf(&path, "%s%s", named ? named : home, named ? "" : "/.netrc") < 0)
        return -ENOMEM;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return 0;
    bool any = getdelim(&netrc->text, &(size_t){0}, '\0', file) > 0;
    fclose(file);
    bool marked = any && strncmp(netrc->text, "\xef\xbb\xbf", 3) == 0; /* a byte order mark */
    return any ? parse(netrc, netrc->text + (marked ? 3 : 0)) : 0;
}

void aw_netrc_free(aw_netrc *netrc) {
    free(netrc->text);
    free(netrc->entries.data);
}

aw_netrc_entry aw_netrc_find(const aw_netrc *netrc, const char *url) {
    const aw_netrc_entry *entries = (const aw_netrc_entry *)netrc->entries.data;
    for (size_t i = 0, size; i < netrc->entries.end / sizeof *entries; i++) {
        const char *host = url_host_name(url, &size);
        if (equals((struct span){host, size}, entries[i].machine))
            return entries[i];
    }
    return (aw_netrc_entry){0};
}
