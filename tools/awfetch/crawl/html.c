/* The standard has 80 states, so that it can stop at any byte. Here each read_ function takes one
 * whole construct from a C string and returns where that ends. If the string ends first, it returns
 * where to try again once more has come. */
#include "html.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

#define INLINE static inline __attribute__((always_inline))

enum { SLICE = 32 << 10, LOOKAHEAD = sizeof "</noframes>" };

struct name {
    const char *text;
    size_t size;
};

static const char *const attribute_names[HTML_ATTRIBUTE_COUNT] = {
    "href",   "src",    "rel",     "name",    "type",       "data",       "style",
    "srcset", "poster", "content", "charset", "http-equiv", "xlink:href", "shadowrootmode"};

/* Elements whose content only their own end tag ends. */
static const char *const raw_elements[] = {"script", "style", "title",   "textarea",
                                           "iframe", "xmp",   "noembed", "noframes"};

/* HTML elements that end an SVG or MathML element which was left open. */
static const char *const breakouts[] = {
    "b",      "big",  "blockquote", "body",  "br",   "center", "code",    "dd",   "div",
    "dl",     "dt",   "em",         "embed", "h1",   "h2",     "h3",      "h4",   "h5",
    "h6",     "head", "hr",         "i",     "img",  "li",     "listing", "menu", "meta",
    "nobr",   "ol",   "p",          "pre",   "ruby", "s",      "small",   "span", "strong",
    "strike", "sub",  "sup",        "table", "tt",   "u",      "ul",      "var"};

/* SVG and MathML elements that hold HTML. */
static const char *const integration_points[] = {
    "foreignobject", "desc", "title", "mi", "mo", "mn", "ms", "mtext"};

/* One number that tells most names apart, so that few comparisons get past their first branch. */
INLINE size_t key_of(const char *text, size_t size) {
    return size << 16 | (text[0] & 31) << 8 | (text[size - 1] & 31);
}

INLINE bool is(struct name name, const char *word) {
    return key_of(name.text, name.size) == key_of(word, strlen(word)) &&
           (!memcmp(name.text, word, strlen(word)) || !strncasecmp(name.text, word, name.size));
}

/* The index, or -1. Unrolled, it compares with constants. */
INLINE int find(struct name name, const char *const *words, int count) {
#pragma GCC unroll 64
    for (int i = 0; i < count; i++)
        if (is(name, words[i]))
            return i;
    return -1;
}

#define FIND(name, words) find(name, words, sizeof(words) / sizeof *(words))

enum { END = 1, SPACE = 2, SLASH = 4, GREATER = 8, EQUALS = 16 };
enum { ENDS_NAME = SPACE | SLASH | GREATER };

static bool is_in(char byte, int classes) {
    static const unsigned char class_of[256] = {
        [0] = END,      [' '] = SPACE, ['\t'] = SPACE,  ['\n'] = SPACE, ['\f'] = SPACE,
        ['\r'] = SPACE, ['/'] = SLASH, ['>'] = GREATER, ['='] = EQUALS};
    return class_of[(unsigned char)byte] & classes;
}

static char *skip(char *at, int classes) {
    while (is_in(*at, classes))
        at++;
    return at;
}

/* Letters have bit 6 set and no delimiter has, so most names end in one step of eight bytes. */
static inline char *skip_to(char *at, int classes) {
    for (;; at++) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        at += __builtin_ctzll((~le64toh(word) & 0x4040404040404040) | 1ULL << 63) / 8;
        if (is_in(*at, classes | END))
            return at;
    }
}

struct tag {
    struct name name;
    bool closing, self_closing;
    unsigned present; /* a bit for each attribute; the arrays are set only for those */
    char *values[HTML_ATTRIBUTE_COUNT], *ends[HTML_ATTRIBUTE_COUNT];
};

/* Of two attributes with one name, the first counts. */
INLINE char *read_attribute(struct html *html, struct tag *tag, char *start) {
    char *end = skip_to(start + 1, ENDS_NAME | EQUALS), *at = skip(end, SPACE), *value = end;
    int index = FIND(((struct name){start, end - start}), attribute_names);
    if (*at == '=') {
        html->token = value = skip(at + 1, SPACE);
        bool quoted = *value == '"' || *value == '\'';
        end = quoted ? strchrnul(value + 1, *value) : skip_to(value, SPACE | GREATER);
        at = end + (quoted && *end);
        value += quoted;
    }
    if (index >= 0 && !(tag->present & 1U << index)) {
        tag->present |= 1U << index;
        tag->values[index] = value;
        tag->ends[index] = end;
    }
    return at;
}

/* This one returns NULL if the tag is unfinished. */
INLINE char *read_tag(struct html *html, struct tag *tag, char *start) {
    tag->closing = start[1] == '/';
    tag->present = 0;
    html->token = start + 1 + tag->closing;
    char *at = skip_to(html->token, ENDS_NAME), *next;
    tag->name = (struct name){html->token, at - html->token};
    while (!is_in(*(next = skip(at, SPACE | SLASH)), GREATER | END))
        at = read_attribute(html, tag, html->token = next);
    tag->self_closing = next > at && next[-1] == '/';
    return *next ? next + 1 : NULL;
}

/* The next three stand in for the standard's tree builder, which tells the tokenizer what is raw
 * text. With no tree, they take SVG and MathML to be properly nested. */

static void descend(struct html *html, const struct tag *tag) {
    if (!tag->self_closing && html->depth + 1 < sizeof html->nested / sizeof *html->nested)
        html->nested[++html->depth] = 0;
}

static void follow_foreign_content(struct html *html, const struct tag *tag) {
    bool is_root = is(tag->name, "svg") || is(tag->name, "math");
    if (html->depth % 2 == 0) {
        html->depth -= tag->closing && FIND(tag->name, integration_points) >= 0;
    } else if (is_root && !tag->closing) {
        html->nested[html->depth] += !tag->self_closing;
    } else if (is_root && html->nested[html->depth] > 0) {
        html->nested[html->depth]--;
    } else if (is_root || FIND(tag->name, breakouts) >= 0) {
        html->depth--;
    } else if (!tag->closing && FIND(tag->name, integration_points) >= 0) {
        descend(html, tag);
    }
}

static void follow_tree(struct html *html, const struct tag *tag) {
    bool in_html = html->depth % 2 == 0;
    if (html->depth > 0)
        follow_foreign_content(html, tag);
    if (in_html && is(tag->name, "template")) {
        if (tag->closing)
            html->templates -= html->templates > 0;
        else if (!(html->xml && tag->self_closing)) /* a declarative shadow root is shown */
            html->templates += html->templates > 0 || !(tag->present & 1U << HTML_SHADOWROOTMODE);
    } else if (in_html && !tag->closing && !html->xml) {
        int raw = FIND(tag->name, raw_elements);
        if (raw >= 0)
            html->raw = raw_elements[raw];
        else if (is(tag->name, "plaintext"))
            html->terminator = ""; /* none */
        else if (is(tag->name, "svg") || is(tag->name, "math"))
            descend(html, tag);
    }
}

/* The tag has been read, so its values can be cut out where they lie. */
static void report(struct html *html, const struct tag *tag) {
    char name[HTML_NAME_SIZE] = "";
    for (size_t i = 0; i < MIN(tag->name.size, sizeof name - 1); i++)
        name[i] = (char)(tag->name.text[i] | 32);
    for (unsigned left = tag->present; left; left &= left - 1) {
        html->values[__builtin_ctz(left)] = tag->values[__builtin_ctz(left)];
        *tag->ends[__builtin_ctz(left)] = '\0';
    }
    html->on_tag(html->arg, name, html->values);
    for (unsigned left = tag->present; left; left &= left - 1)
        html->values[__builtin_ctz(left)] = NULL;
}

/* Takes a "<" that starts no tag. The dashes that open a comment may close it too: "<!-->". */
static char *read_declaration(struct html *html, char *at) {
    if (strnlen(at, LOOKAHEAD) < LOOKAHEAD)
        return at;
    if (strncmp(at, "<!--", 4) == 0) {
        html->terminator = "-->";
        return at + (at[4] == '>' || strncmp(at + 4, "->", 2) == 0 ? 2 : 4);
    }
    if (strncmp(at, "<![CDATA[", 9) == 0 && (html->xml || html->depth % 2))
        html->terminator = "]]>";
    else if (strchr("!?/", at[1]))
        html->terminator = ">";
    return at + 1;
}

/* The hottest loop of a crawl. */
static char *read_markup(struct html *html, char *at) {
    struct tag tag;
    while (!html->raw && !html->terminator && (*at == '<' || *(at = strchrnul(at, '<')))) {
        if ((unsigned char)((at[1 + (at[1] == '/')] | 32) - 'a') >= 26)
            return read_declaration(html, at);
        char *end = read_tag(html, &tag, at);
        if (!end)
            break;
        follow_tree(html, &tag);
        if (tag.present && !tag.closing && html->templates == 0)
            report(html, &tag);
        at = end;
    }
    return at;
}

static char *read_comment(struct html *html, char *start) {
    const char *terminator = html->terminator;
    size_t size = strlen(terminator);
    for (char *end = start; size && (end = strchr(end, '>'));) {
        size_t read = ++end - start;
        if ((read >= size && memcmp(end - size, terminator, size) == 0) ||
            (read >= 4 && *terminator == '-' && memcmp(end - 4, "--!>", 4) == 0)) {
            html->terminator = NULL;
            return end;
        }
    }
    return start + MAX(strlen(start), 3) - 3;
}

static bool starts_name(const char *at, const char *name) {
    return strncasecmp(at, name, strlen(name)) == 0 && is_in(at[strlen(name)], ENDS_NAME);
}

/* In a script, "<!--" starts an escape. A "<script>" within that has its own "</script>". */
static char *read_raw_text(struct html *html, char *start) {
    char *at = start, *end = NULL;
    for (; strnlen(at += strcspn(at, html->script ? "<-" : "<"), LOOKAHEAD) == LOOKAHEAD; at++) {
        bool closes = strncmp(at, "</", 2) == 0 && starts_name(at + 2, html->raw);
        if (closes && html->script != DOUBLE_ESCAPED) {
            end = read_tag(html, &(struct tag){0}, at);
            break;
        }
        if (strncmp(at, "-->", 3) == 0)
            html->script = UNESCAPED;
        else if (closes ||
                 (!html->script && !strncmp(at, "<!--", 4) && !strcmp(html->raw, "script")))
            html->script = ESCAPED;
        else if (html->script == ESCAPED && starts_name(at, "<script"))
            html->script = DOUBLE_ESCAPED;
    }
    if (strcmp(html->raw, "style") == 0 && html->templates == 0)
        html->on_style(html->arg, start, at - start, end);
    if (!end)
        return at;
    html->raw = NULL;
    html->script = UNESCAPED;
    return end;
}

static void read_unread(struct html *html) {
    struct bytes *unread = &html->unread;
    char *end = memset(bytes_reserve(unread, 8), 0, 8); /* skip_to reads that far */
    char *at = end - unread->size, *before;
    do {
        before = at;
        html->token = end;
        at = html->raw          ? read_raw_text(html, at)
             : html->terminator ? read_comment(html, at)
                                : read_markup(html, at);
    } while (at != before);
    if (end - html->token > HTML_MAX_VALUE)
        end = mempcpy(html->token + SLICE, end - SLICE, SLICE);
    html->unfinished = unread->size = end - at;
    *((char *)memmove(unread->data, at, unread->size) + unread->size) = '\0';
    html->failed = unread->size > HTML_MAX_TAG;
}

/* An unfinished tag is read again only when it has doubled, so a long one takes linear time. */
void html_feed(struct html *html, const char *data, size_t size) {
    if (size == 0 && html->unread.size > 0)
        read_unread(html);
    for (const char *end = data + size; data < end && !html->failed;) {
        size_t length = strnlen(data, MIN(end - data, SLICE));
        if (length > 0)
            bytes_add(&html->unread, data, length);
        else
            bytes_add_text(&html->unread, "\xEF\xBF\xBD"); /* U+FFFD, for a NUL */
        data += MAX(length, 1);
        if (html->unread.size >= 2 * html->unfinished)
            read_unread(html);
    }
}
