#include "robots.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "text.h"
#include "url.h"

/* The patterns form a trie: a tree with a node for each byte, in which patterns that start alike
 * share their first nodes. A path is compared only with the branches that it matches. */
struct node {
    uint32_t child, sibling; /* 0 for none; the root is node 0 */
    uint32_t rank;           /* of the best rule that ends here */
    char byte;
    bool reached; /* of a star, during one search */
};

/* Spells a path or a pattern so that bytes can be compared: punctuation equals its escape (RFC
 * 9309, 2.2.2). Before the query, an escaped / or ? is no separator, and stays escaped; in the
 * query too, if `strict`. The characters in `literal` are escaped to take away their meaning in
 * patterns. A $ marks the end, so that a pattern's own $ matches like any other byte. */
static char *comparable(const char *path, const char *literal, bool strict) {
    char *canonical = url_canonical(path), *text = checked(malloc(3 * strlen(canonical) + 2));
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
    memcpy(out, "$", 2);
    free(canonical);
    return text;
}

static struct node *node_at(const struct robots *robots, uint32_t index) {
    return (struct node *)robots->nodes.data + index;
}

static uint32_t child_of(const struct robots *robots, uint32_t parent, char byte) {
    uint32_t child = node_at(robots, parent)->child;
    while (child && node_at(robots, child)->byte != byte)
        child = node_at(robots, child)->sibling;
    return child;
}

/* The rank of the best rule that matches, or 0 if that takes too long to find. A star is followed
 * from each byte after the first place where it is reached, since later places add nothing. */
static uint32_t best_rank(struct robots *robots, const char *path, bool strict) {
    char *text = comparable(path, "*$", strict);
    struct start {
        uint32_t node;
        const char *from;
    } *starts = checked(malloc((robots->star_count + 1) * sizeof *starts));
    size_t count = 1, steps = 0;
    uint32_t best = 1; /* that of an empty Allow */
    starts[0] = (struct start){0, text};
    for (struct start *start = starts; start < starts + count && steps < ROBOTS_MAX_STEPS;) {
        uint32_t node = start->node, star;
        const char *at = start->from;
        do {
            steps++;
            best = MAX(best, node_at(robots, node)->rank);
            if ((star = child_of(robots, node, '*')) && !node_at(robots, star)->reached) {
                node_at(robots, star)->reached = true;
                starts[count++] = (struct start){star, at};
            }
        } while (*at && (node = child_of(robots, node, *at++)));
        if (start == starts || !*start->from++)
            start++;
    }
    while (count > 0)
        node_at(robots, starts[--count].node)->reached = false;
    free(starts);
    free(text);
    return steps < ROBOTS_MAX_STEPS ? best : 0;
}

/* A query is also tried in its strict spelling, for a pattern whose star stands for the "?". */
bool robots_allow(struct robots *robots, const char *path) {
    if (!robots->nodes.size || strcmp(path, "/robots.txt") == 0)
        return true;
    uint32_t rank = best_rank(robots, path, false);
    uint32_t strict =
        rank && strchr(strchrnul(path, '?'), '%') ? best_rank(robots, path, true) : rank;
    return strict && MAX(rank, strict) % 2;
}

static uint32_t add_node(struct robots *robots, struct node node) {
    bytes_add(&robots->nodes, &node, sizeof node);
    robots->star_count += node.byte == '*';
    return robots->nodes.size / sizeof node - 1;
}

/* The longest rule wins, and Allow wins a tie. So the highest rank does, and is odd to allow. */
static void add_rule(struct robots *robots, bool allow, char *value) {
    size_t size = strlen(value);
    bool anchored = value[size - 1] == '$';
    value[size - anchored] = '\0';
    char *pattern = comparable(value, "$", false);
    size = strlen(pattern) - !anchored;
    uint32_t node = robots->nodes.size ? 0 : add_node(robots, (struct node){0});
    for (const char *at = pattern; at < pattern + size; at++) {
        if (*at == '*' && (at[1] == '*' || at + 1 == pattern + size))
            continue; /* it changes nothing */
        uint32_t child = child_of(robots, node, *at);
        if (!child) {
            child = add_node(robots, (struct node){0, node_at(robots, node)->child, .byte = *at});
            node_at(robots, node)->child = child;
        }
        node = child;
    }
    node_at(robots, node)->rank = MAX(node_at(robots, node)->rank, 2 * size + allow);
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
            if (group && *value)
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
    free(robots->nodes.data);
    *robots = (struct robots){0};
}
