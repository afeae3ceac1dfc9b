#include "robots.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "text.h"
#include "url.h"

/* The patterns form a trie: a tree with a node for each byte, in which patterns that start alike
 * share their first nodes. A path is compared only with the branches that it matches. */
struct robots_node {
    uint32_t child, sibling; /* 0 for none; the root is node 0 */
    uint32_t star;           /* the child for a *, which is not among the others */
    uint32_t ranks[2];       /* of the best rule that ends here: without a $, and with one */
    char byte;
    bool reached; /* of a star, during one search */
};

/* The longest rule wins, and Allow wins a tie. So the highest rank does, and is odd if it allows.
 */
static uint32_t rank_of(size_t length, bool allow) {
    return 2 * length + allow;
}

/* Spells a path or a pattern so that bytes can be compared: punctuation equals its escape (RFC
 * 9309, 2.2.2). Before the query, an escaped / or ? is no separator, and stays escaped; in the
 * query too, if `strict`. The characters in `literal` are escaped to take away their meaning in
 * patterns. */
static char *comparable(const char *path, const char *literal, bool strict) {
    char *canonical = url_canonical(path), *text = checked(malloc(3 * strlen(canonical) + 1));
    char *out = text;
    const char *kept = "%*$/?";
    for (const char *in = canonical; *in; in++) {
        if (*in == '?' && !strict)
            kept = "%*$";
        int escaped = url_escaped_byte(in);
        if (escaped > 0 && ispunct(escaped) && !strchr(kept, escaped)) {
            *out++ = (char)escaped;
            in += 2;
        } else if (strchr(literal, *in)) {
            out = text_put_escape(out, *in);
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    free(canonical);
    return text;
}

static uint32_t child_of(const struct robots_node *nodes, uint32_t parent, char byte) {
    uint32_t child = nodes[parent].child;
    while (child && nodes[child].byte != byte)
        child = nodes[child].sibling;
    return child;
}

struct search {
    struct robots_node *nodes;
    struct star {
        uint32_t node;
        const char *from; /* the earliest place in the path at which it can start */
    } * stars;
    size_t star_count, steps;
    uint32_t best;
};

/* Follows the path down from a node, as far as they match, and notes the stars on the way. */
static void walk(struct search *search, uint32_t index, const char *at) {
    do {
        const struct robots_node *node = &search->nodes[index];
        search->steps++;
        if (node->ranks[0] > search->best)
            search->best = node->ranks[0];
        if (node->ranks[1] > search->best && !*at)
            search->best = node->ranks[1];
        if (node->star && !search->nodes[node->star].reached) {
            search->nodes[node->star].reached = true;
            search->stars[search->star_count++] = (struct star){node->star, at};
        }
    } while (*at && (index = child_of(search->nodes, index, *at++)));
}

static void search_for(struct search *search, const char *text) {
    const char *end = strchr(text, '\0');
    walk(search, 0, text);
    for (size_t i = 0; i < search->star_count; i++)
        for (const char *at = search->stars[i].from; at <= end && search->steps < ROBOTS_MAX_STEPS;)
            walk(search, search->stars[i].node, at++);
    while (search->star_count > 0)
        search->nodes[search->stars[--search->star_count].node].reached = false;
}

bool robots_allow(struct robots *robots, const char *path) {
    if (!robots->nodes || strcmp(path, "/robots.txt") == 0)
        return true;
    struct search search = {.nodes = robots->nodes, .best = rank_of(0, true)};
    search.stars = checked(malloc((robots->star_count + 1) * sizeof *search.stars));
    char *text = comparable(path, "*$", false);
    char *strict = strchr(path, '?') ? comparable(path, "*$", true) : NULL;
    search_for(&search, text);
    if (strict && strcmp(text, strict) != 0) /* for a pattern whose star stands for the "?" */
        search_for(&search, strict);
    free(strict);
    free(text);
    free(search.stars);
    return search.best % 2 && search.steps < ROBOTS_MAX_STEPS;
}

static uint32_t add_node(struct robots *robots, char byte, uint32_t sibling) {
    if (!robots->nodes || robots->count == robots->capacity) {
        robots->capacity = 2 * robots->capacity + 64;
        robots->nodes = checked(realloc(robots->nodes, robots->capacity * sizeof *robots->nodes));
    }
    robots->nodes[robots->count] = (struct robots_node){.byte = byte, .sibling = sibling};
    robots->star_count += byte == '*';
    return robots->count++;
}

static void add_pattern(struct robots *robots, const char *pattern, bool anchored, uint32_t rank) {
    uint32_t parent = robots->nodes ? 0 : add_node(robots, '\0', 0);
    for (const char *at = pattern; *at; at++) {
        bool star = *at == '*';
        if (star && (at[1] == '*' || (!at[1] && !anchored)))
            continue; /* it changes nothing */
        uint32_t child = star ? robots->nodes[parent].star : child_of(robots->nodes, parent, *at);
        if (!child) {
            child = add_node(robots, *at, star ? 0 : robots->nodes[parent].child);
            *(star ? &robots->nodes[parent].star : &robots->nodes[parent].child) = child;
        }
        parent = child;
    }
    if (rank > robots->nodes[parent].ranks[anchored])
        robots->nodes[parent].ranks[anchored] = rank;
}

static void add_rule(struct robots *robots, bool allow, char *value) {
    size_t size = strlen(value);
    if (size == 0)
        return;
    bool anchored = value[size - 1] == '$';
    value[size - anchored] = '\0';
    char *pattern = comparable(value, "$", false);
    add_pattern(robots, pattern, anchored, rank_of(strlen(pattern) + anchored, allow));
    free(pattern);
}

static char *trim(char *text) {
    char *end = strchr(text, '\0');
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text + strspn(text, " \t");
}

/* "awfetch/1.0" names awfetch; "awfetcher" and "awfetch-news" do not. */
static bool names(const char *value, const char *agent) {
    size_t size = strlen(agent);
    return strncasecmp(value, agent, size) == 0 && !isalpha((unsigned char)value[size]) &&
           value[size] != '-' && value[size] != '_';
}

/* The lines that count, as a string. A line that the limit cuts could allow more than it meant. */
static char *copy_lines(const char *text, size_t size) {
    if (size > ROBOTS_MAX_SIZE)
        for (size = ROBOTS_MAX_SIZE; size && text[size] != '\n' && text[size] != '\r';)
            size--;
    char *copy = checked(calloc(1, size + 1));
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i] ? text[i] : ' ';
    return copy;
}

struct robots robots_parse(const char *text, size_t size, const char *agent) {
    struct robots ours = {0}, anyones = {0};
    bool named = false, for_us = false, for_anyone = false, in_rules = false;
    char *copy = copy_lines(text, size);
    char *rest = copy + (strncmp(copy, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    while (rest) {
        char *line = strsep(&rest, "\r\n");
        char *value = strsep(&line, "#");
        char *key = trim(strsep(&value, ":"));
        if (!value)
            continue;
        value = trim(value);
        struct robots *group = for_us ? &ours : for_anyone ? &anyones : NULL;
        if (strcasecmp(key, "user-agent") == 0) {
            if (in_rules)
                for_us = for_anyone = in_rules = false;
            for_us |= names(value, agent);
            for_anyone |= names(value, "*");
            named |= for_us;
        } else if (strcasecmp(key, "allow") == 0 || strcasecmp(key, "disallow") == 0) {
            in_rules = true;
            if (group)
                add_rule(group, strcasecmp(key, "allow") == 0, value);
        } else if (strcasecmp(key, "crawl-delay") == 0 && group) {
            /* Only allow and disallow end a run of user-agent lines (RFC 9309, 2.2.4). */
            group->delay =
                fmax(group->delay, isalpha((unsigned char)*value) ? 0 : strtod(value, NULL));
        }
    }
    free(copy);
    robots_free(named ? &anyones : &ours);
    return named ? ours : anyones;
}

void robots_free(struct robots *robots) {
    free(robots->nodes);
    *robots = (struct robots){0};
}
