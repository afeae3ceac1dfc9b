/* Each read_ function is one state of the tokenizer. It is given at least one byte, and returns
 * where it stopped. The standard has 80 states; most of them differ only in the errors that they
 * report, or in text that is of no use here. */
#include "html.h"

#include <string.h>

#include "recent.h"

enum state {
    TEXT,
    TAG_OPEN,
    TAG_NAME,
    BEFORE_ATTRIBUTE,
    ATTRIBUTE_NAME,
    AFTER_ATTRIBUTE_NAME,
    BEFORE_VALUE,
    VALUE,
    TAG_END,
    DECLARATION,
    COMMENT,
    BOGUS_COMMENT,
    CDATA,
    RAW_TEXT,
    RAW_TAG_OPEN,
    PLAIN_TEXT
};

/* In a script, "<!--" starts an escape. A "<script>" within that has its own "</script>". */
enum { UNESCAPED, ESCAPED, DOUBLE_ESCAPED };

#define NAME(text)                                                                                 \
    { text, sizeof(text) - 1 }
#define IS(name, word)                                                                             \
    ((name).size == sizeof(word) - 1 && !memcmp((name).text, word, sizeof(word) - 1))

static const struct html_name attribute_names[HTML_TEXT] = {
    NAME("href"),    NAME("src"),        NAME("rel"),        NAME("name"),          NAME("type"),
    NAME("data"),    NAME("style"),      NAME("srcset"),     NAME("poster"),        NAME("content"),
    NAME("charset"), NAME("http-equiv"), NAME("xlink:href"), NAME("shadowrootmode")};

/* HTML elements that end an SVG or MathML element which was left open. */
static const char breakouts[] =
    " b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li"
    " listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var ";

/* SVG and MathML elements that hold HTML. */
static const char integration_points[] = " foreignobject desc title mi mo mn ms mtext ";

enum { SPACE = 1, SLASH = 2, GREATER = 4, EQUALS = 8, ENDS_NAME = SPACE | SLASH | GREATER };

static bool is_in(char byte, int classes) {
    static const unsigned char class_of[256] = {
        [' '] = SPACE,  ['\t'] = SPACE, ['\n'] = SPACE,  ['\f'] = SPACE,
        ['\r'] = SPACE, ['/'] = SLASH,  ['>'] = GREATER, ['='] = EQUALS};
    return class_of[(unsigned char)byte] & classes;
}

static bool is_letter(char byte) {
    return (unsigned char)((byte | 32) - 'a') < 26;
}

/* Returns `end` if the byte is not there. */
static const char *find(const char *at, const char *end, char byte) {
    const char *found = memchr(at, byte, end - at);
    return found ? found : end;
}

bool html_is_among(const char *word, const char *list) {
    size_t size = strlen(word);
    for (const char *at = list; size && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

static void add_to_name(struct html_name *name, char byte) {
    if (name->size < sizeof name->text - 1)
        name->text[name->size++] = is_letter(byte) ? (char)(byte | 32) : byte ? byte : '?';
}

/* Adds bytes up to one of the classes `ends`. This is the hottest loop of a crawl, so it folds case
 * with one OR, which changes no other character of a name that matters. */
static const char *read_name(struct html_name *name, const char *at, const char *end, int ends) {
    size_t size = name->size;
    for (char byte; at < end && !is_in(byte = *at, ends); at++)
        if (size < sizeof name->text - 1)
            name->text[size++] = (char)(byte | 32);
    name->size = size;
    return at;
}

/* Of two attributes with one name, the first counts. */
static void start_value(struct html *html, enum html_attribute attribute) {
    html->keeping = !(html->present & 1U << attribute);
    if (!html->keeping)
        return;
    html->values.size = html->present ? html->values.size + 1 : 0;
    html->starts[attribute] = html->value_start = html->values.size;
    html->present |= 1U << attribute;
    bytes_add(&html->values, "", 0);
}

static void add_to_value(struct html *html, const char *at, const char *end) {
    while (at < end) {
        size_t room = HTML_MAX_VALUE - (html->values.size - html->value_start);
        size_t size = strnlen(at, (size_t)(end - at) < room ? (size_t)(end - at) : room);
        bytes_add(&html->values, at, size);
        at += size;
        if (at == end || room < size + 3)
            return;
        bytes_add_text(&html->values, "\xEF\xBF\xBD"); /* U+FFFD, for a NUL */
        at++;
    }
}

const char *html_value(const struct html *html, enum html_attribute attribute) {
    return html->present & 1U << attribute ? html->values.data + html->starts[attribute] : NULL;
}

static const char *read_text(struct html *html, const char *at, const char *end) {
    const char *open = *at == '<' ? at : find(at, end, '<');
    if (html->in_loc)
        add_to_value(html, at, open);
    if (open == end)
        return end;
    html->state = TAG_OPEN;
    html->closing = false;
    return open + 1;
}

static const char *read_tag_open(struct html *html, const char *at) {
    if (is_letter(*at)) {
        html->state = TAG_NAME;
        html->tag = (struct html_name){0};
        html->self_closing = false;
        html->present &= html->in_loc << HTML_TEXT;
    } else if (html->closing || *at == '?') {
        html->state = BOGUS_COMMENT;
    } else if (*at == '/') {
        html->closing = true;
        at++;
    } else if (*at == '!') {
        html->state = DECLARATION;
        html->word = (struct html_name){0};
        at++;
    } else {
        html->state = TEXT;
    }
    return at;
}

static const char *read_tag_name(struct html *html, const char *at, const char *end) {
    at = read_name(&html->tag, at, end, ENDS_NAME);
    if (at < end)
        html->state = *at == '>' ? TAG_END : BEFORE_ATTRIBUTE;
    return at;
}

static const char *read_before_attribute(struct html *html, const char *at) {
    if (*at == '>') {
        html->state = TAG_END;
        return at;
    }
    html->self_closing = *at == '/';
    if (!is_in(*at, SPACE | SLASH)) {
        html->state = ATTRIBUTE_NAME;
        html->word = (struct html_name){0};
        add_to_name(&html->word, *at);
    }
    return at + 1;
}

static const char *read_attribute_name(struct html *html, const char *at, const char *end) {
    at = read_name(&html->word, at, end, ENDS_NAME | EQUALS);
    if (at == end)
        return at;
    html->state = AFTER_ATTRIBUTE_NAME;
    html->keeping = false;
#pragma GCC unroll 16
    for (int i = 0; i < HTML_TEXT; i++)
        if (html->word.size == attribute_names[i].size && !html->in_loc &&
            memcmp(html->word.text, attribute_names[i].text, sizeof html->word.text) == 0)
            start_value(html, i);
    return at;
}

static const char *read_after_attribute_name(struct html *html, const char *at) {
    if (!is_in(*at, SPACE))
        html->state = *at == '=' ? BEFORE_VALUE : BEFORE_ATTRIBUTE;
    return at + is_in(*at, SPACE | EQUALS);
}

static const char *read_before_value(struct html *html, const char *at) {
    if (is_in(*at, SPACE))
        return at + 1;
    html->state = VALUE;
    html->quote = *at == '"' || *at == '\'' ? *at : 0;
    return html->quote ? at + 1 : at;
}

static const char *read_value(struct html *html, const char *at, const char *end) {
    const char *stop = html->quote ? find(at, end, html->quote) : at;
    while (!html->quote && stop < end && !is_in(*stop, SPACE | GREATER))
        stop++;
    if (html->keeping)
        add_to_value(html, at, stop);
    if (stop == end)
        return end;
    html->state = BEFORE_ATTRIBUTE;
    return html->quote ? stop + 1 : stop;
}

static const char *read_declaration(struct html *html, const char *at) {
    struct html_name *word = &html->word;
    word->text[word->size++] = *at;
    html->recent = 0;
    if (IS(*word, "--")) {
        html->state = COMMENT;
    } else if (IS(*word, "[CDATA[") && (html->xml || html->depth % 2)) {
        html->state = CDATA;
    } else if (!IS(*word, "-") && (!*at || strncmp(word->text, "[CDATA", word->size) != 0)) {
        html->state = BOGUS_COMMENT;
        return at;
    }
    return at + 1;
}

/* The dashes that open a comment may also close it, as in "<!-->". `word` counts its first bytes.
 */
static const char *read_comment(struct html *html, const char *at, const char *end) {
    while (at < end && html->state == COMMENT) {
        add_to_name(&html->word, *at);
        recent_add(&html->recent, *at);
        if (*at++ == '>' &&
            (recent_ends_with(html->recent, "-->") || recent_ends_with(html->recent, "--!>") ||
             IS(html->word, "-->") || IS(html->word, "--->")))
            html->state = TEXT;
    }
    return at;
}

static const char *read_bogus_comment(struct html *html, const char *at, const char *end) {
    at = find(at, end, '>');
    if (at == end)
        return end;
    html->state = TEXT;
    return at + 1;
}

static const char *read_cdata(struct html *html, const char *at) {
    recent_add(&html->recent, *at);
    if (html->in_loc)
        add_to_value(html, at, at + 1);
    if (recent_ends_with(html->recent, "]]>")) {
        html->state = TEXT;
        if (html->in_loc && html->values.size < HTML_MAX_VALUE)
            html->values.data[html->values.size -= 3] = '\0';
    }
    return at + 1;
}

/* The content of an element such as `script`, which only its own end tag ends. */
static const char *read_raw_text(struct html *html, const char *at, const char *end) {
    for (; at < end && *at != '<' && html->script_escape != UNESCAPED; at++) {
        recent_add(&html->recent, *at);
        if (recent_ends_with(html->recent, "-->"))
            html->script_escape = UNESCAPED;
    }
    at = find(at, end, '<');
    if (at == end)
        return end;
    html->state = RAW_TAG_OPEN;
    html->word = (struct html_name){0};
    recent_add(&html->recent, '<');
    return at + 1;
}

static const char *read_raw_tag_open(struct html *html, const char *at) {
    struct html_name *word = &html->word;
    bool in_script = IS(html->tag, "script");
    bool opens_escape = in_script && html->script_escape == UNESCAPED &&
                        (word->size ? word->text[0] == '!' && *at == '-' : *at == '!');
    if (opens_escape || is_letter(*at) || (*at == '/' && word->size == 0)) {
        add_to_name(word, *at);
        recent_add(&html->recent, *at);
        if (IS(*word, "!--")) {
            html->script_escape = ESCAPED;
            html->state = RAW_TEXT;
        }
        return at + 1;
    }
    html->state = RAW_TEXT;
    if (!is_in(*at, ENDS_NAME))
        return at;
    if (word->text[0] != '/' || strcmp(word->text + 1, html->tag.text) != 0) {
        if (html->script_escape == ESCAPED && IS(*word, "script"))
            html->script_escape = DOUBLE_ESCAPED;
    } else if (html->script_escape == DOUBLE_ESCAPED) {
        html->script_escape = ESCAPED;
    } else {
        html->script_escape = UNESCAPED;
        html->closing = true;
        html->state = BEFORE_ATTRIBUTE;
        html->tag = (struct html_name){0}; /* it closes nothing else */
    }
    return at;
}

/* The rest stands in for the standard's tree builder, which tells the tokenizer what is raw text.
 * With no tree, it takes SVG and MathML to be properly nested. */

static void descend(struct html *html) {
    if (!html->self_closing && html->depth + 1 < sizeof html->nested / sizeof *html->nested)
        html->nested[++html->depth] = 0;
}

static void open_html_element(struct html *html) {
    const struct html_name tag = html->tag;
    if (IS(tag, "script") || IS(tag, "style") || IS(tag, "title") || IS(tag, "textarea") ||
        IS(tag, "iframe") || IS(tag, "xmp") || IS(tag, "noembed") || IS(tag, "noframes"))
        html->state = RAW_TEXT;
    else if (IS(tag, "plaintext"))
        html->state = PLAIN_TEXT;
    else if (IS(tag, "svg") || IS(tag, "math"))
        descend(html);
}

static void follow_foreign_content(struct html *html) {
    bool is_root = IS(html->tag, "svg") || IS(html->tag, "math");
    if (html->depth % 2 == 0) {
        html->depth -= html->closing && html_is_among(html->tag.text, integration_points);
    } else if (is_root && !html->closing) {
        html->nested[html->depth] += !html->self_closing;
    } else if (is_root && html->nested[html->depth] > 0) {
        html->nested[html->depth]--;
    } else if (is_root || html_is_among(html->tag.text, breakouts)) {
        html->depth--;
    } else if (!html->closing && html_is_among(html->tag.text, integration_points)) {
        descend(html);
    }
}

/* Returns whether a `loc` element has ended. */
static bool follow_sitemap(struct html *html) {
    bool was_in_loc = html->in_loc;
    html->in_loc = IS(html->tag, "loc") && !html->closing && !html->self_closing;
    if (html->in_loc) {
        html->present = 0;
        start_value(html, HTML_TEXT);
    }
    return was_in_loc && html->closing && IS(html->tag, "loc");
}

/* Returns whether the tag is one to stop at. */
static bool end_tag(struct html *html) {
    html->state = TEXT;
    if (!html->has_root && (IS(html->tag, "urlset") || IS(html->tag, "sitemapindex")))
        html->sitemap = html->xml = true;
    html->has_root = true;
    if (html->sitemap)
        return follow_sitemap(html);

    bool in_html = html->depth % 2 == 0;
    if (html->depth > 0)
        follow_foreign_content(html);
    if (in_html && !html->closing && !html->xml)
        open_html_element(html);
    if (in_html && IS(html->tag, "template")) {
        /* One that is a declarative shadow root is shown. */
        if (html->closing)
            html->templates -= html->templates > 0;
        else if (!(html->xml && html->self_closing))
            html->templates += html->templates > 0 || !html_value(html, HTML_SHADOWROOTMODE);
    }
    bool was_in_style = html->in_style;
    html->in_style = html->state == RAW_TEXT && IS(html->tag, "style") && html->templates == 0;
    return was_in_style != html->in_style ||
           (html->present && !html->closing && html->templates == 0);
}

static const char *read_rare_state(struct html *html, const char *at, const char *end) {
    switch (html->state) {
    case DECLARATION:
        return read_declaration(html, at);
    case COMMENT:
        return read_comment(html, at, end);
    case BOGUS_COMMENT:
        return read_bogus_comment(html, at, end);
    case CDATA:
        return read_cdata(html, at);
    case RAW_TEXT:
        return read_raw_text(html, at, end);
    case RAW_TAG_OPEN:
        return read_raw_tag_open(html, at);
    default:
        return html->state == PLAIN_TEXT ? end : at;
    }
}

/* The states of a tag are tried in the order in which they come. That is faster than a switch,
 * whose one jump the processor cannot predict. */
bool html_next(struct html *html, const char **position, const char *end) {
    const char *at = *position;
    bool found = false;
    while (at < end && !found) {
        if (html->state == TEXT)
            at = read_text(html, at, end);
        while (at < end && html->state == TAG_OPEN)
            at = read_tag_open(html, at);
        if (at < end && html->state == TAG_NAME)
            at = read_tag_name(html, at, end);
        while (at < end && html->state == BEFORE_ATTRIBUTE)
            at = read_before_attribute(html, at);
        if (at < end && html->state == ATTRIBUTE_NAME)
            at = read_attribute_name(html, at, end);
        if (at < end && html->state == AFTER_ATTRIBUTE_NAME)
            at = read_after_attribute_name(html, at);
        if (at < end && html->state == BEFORE_VALUE)
            at = read_before_value(html, at);
        if (at < end && html->state == VALUE)
            at = read_value(html, at, end);
        if (html->state == TAG_END) {
            found = end_tag(html);
            at++;
        } else if (at < end && html->state > TAG_END) {
            at = read_rare_state(html, at, end);
        }
    }
    *position = at;
    return found;
}
