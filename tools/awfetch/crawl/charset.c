#include "charset.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "attribute.h"

/* The labels of https://encoding.spec.whatwg.org/, without their punctuation. */
static const struct {
    const char *name, *labels;
} charsets[] = {
    {"UTF-8", " utf8 unicode11utf8 unicode20utf8 xunicode20utf8 "},
    {"CP1252",
     " iso88591 iso885911987 latin1 l1 ascii usascii ansix341968 windows1252 cp1252 xcp1252"
     " cp819 ibm819 csisolatin1 isoir100 xuserdefined "},
    {"CP1250", " windows1250 cp1250 xcp1250 "},
    {"CP1251", " windows1251 cp1251 xcp1251 "},
    {"CP1253", " windows1253 cp1253 xcp1253 "},
    {"CP1254", " windows1254 cp1254 xcp1254 iso88599 iso885991989 latin5 l5 csisolatin5 isoir148 "},
    {"CP1255", " windows1255 cp1255 xcp1255 "},
    {"CP1256", " windows1256 cp1256 xcp1256 "},
    {"CP1257", " windows1257 cp1257 xcp1257 "},
    {"CP1258", " windows1258 cp1258 xcp1258 "},
    {"CP874", " windows874 dos874 iso885911 tis620 "},
    {"CP866", " ibm866 866 cp866 csibm866 "},
    {"ISO-8859-2", " iso88592 iso885921987 latin2 l2 csisolatin2 isoir101 "},
    {"ISO-8859-3", " iso88593 iso885931988 latin3 l3 csisolatin3 isoir109 "},
    {"ISO-8859-4", " iso88594 iso885941988 latin4 l4 csisolatin4 isoir110 "},
    {"ISO-8859-5", " iso88595 iso885951988 cyrillic csisolatincyrillic isoir144 "},
    {"ISO-8859-6", " iso88596 iso88596e iso88596i iso885961987 arabic asmo708 ecma114 csiso88596e"
                   " csiso88596i csisolatinarabic isoir127 "},
    {"ISO-8859-7", " iso88597 iso885971987 greek greek8 ecma118 elot928 suneugreek csisolatingreek"
                   " isoir126 "},
    {"ISO-8859-8", " iso88598 iso88598e iso88598i iso885981988 hebrew visual logical csiso88598e"
                   " csiso88598i csisolatinhebrew isoir138 "},
    {"ISO-8859-10", " iso885910 latin6 l6 csisolatin6 isoir157 "},
    {"ISO-8859-13", " iso885913 "},
    {"ISO-8859-14", " iso885914 "},
    {"ISO-8859-15", " iso885915 l9 csisolatin9 "},
    {"ISO-8859-16", " iso885916 "},
    {"KOI8-R", " koi8r koi koi8 cskoi8r "},
    {"KOI8-U", " koi8u koi8ru "},
    {"MACINTOSH", " macintosh mac xmacroman csmacintosh "},
    {"MAC-CYRILLIC", " xmaccyrillic xmacukrainian "},
    {"GBK", " gbk xgbk gb2312 gb231280 chinese csgb2312 csiso58gb231280 isoir58 "},
    {"GB18030", " gb18030 "},
    {"BIG5-HKSCS", " big5 big5hkscs cnbig5 csbig5 xxbig5 "},
    {"EUC-JP-MS", " eucjp xeucjp cseucpkdfmtjapanese "},
    {"ISO-2022-JP", " iso2022jp csiso2022jp "},
    {"CP932", " shiftjis sjis xsjis ms932 mskanji windows31j csshiftjis "},
    {"CP949", " euckr korean ksc5601 ksc56011987 ksc56011989 windows949 cseuckr csksc56011987"
              " isoir149 "},
    {"UTF-16LE", " utf16 utf16le unicode unicodefeff csunicode ucs2 iso10646ucs2 "},
    {"UTF-16BE", " utf16be unicodefffe "},
};

/* A label often means a larger charset than it says: iso-8859-1 is windows-1252. */
static const char *look_up(const char *label) {
    char plain[32] = "";
    label += strspn(label, SPACES "\"'");
    for (size_t size = 0; !strchr(SPACES "\"';>", *label) && size < sizeof plain - 1; label++)
        if (isalnum((unsigned char)*label))
            plain[size++] = (char)tolower((unsigned char)*label);
    for (size_t i = 0; i < sizeof charsets / sizeof *charsets; i++)
        if (attribute_has_word(plain, charsets[i].labels))
            return charsets[i].name;
    return NULL;
}

static const char *look_up_after(const char *text, const char *key) {
    while ((text = strcasestr(text, key))) {
        text += strlen(key);
        text += strspn(text, SPACES);
        if (*text == '=')
            return look_up(text + 1);
    }
    return NULL;
}

/* A declaration that could be read as ASCII is wrong to say that it is in UTF-16. */
void charset_declare(struct charset *charset, const char *text, const char *key) {
    if (!text || charset->name)
        return;
    const char *name = key ? look_up_after(text, key) : look_up(text);
    charset->name = name && starts_with(name, "UTF-16") ? "UTF-8" : name;
}

void charset_sniff(struct charset *charset, const char *start, const char *content_type, bool xml) {
    charset->name = starts_with(start, "\xEF\xBB\xBF") ? "UTF-8"
                    : starts_with(start, "\xFF\xFE")   ? "UTF-16LE"
                    : starts_with(start, "\xFE\xFF")   ? "UTF-16BE"
                                                       : look_up_after(content_type, "charset");
    if (xml && starts_with(start, "<?xml")) {
        char *declaration = checked(strndup(start, strcspn(start, ">")));
        charset_declare(charset, declaration, "encoding");
        free(declaration);
    }
    if (strstr(start, "-2022-")) /* this must be known before the tokenizer starts */
        charset_declare(charset, start, "charset");
    const char *name = charset->name;
    charset->transcoding = name && (starts_with(name, "UTF-16") || strstr(name, "-2022-"));
}

/* Most pages never need a converter, so it is opened on first use. A system that lacks the charset
 * treats it as UTF-8. */
static iconv_t converter(iconv_t *opened, const char *to, const char *from) {
    if (!*opened)
        *opened = iconv_open(to, from);
    if ((intptr_t)*opened == -1)
        *opened = iconv_open("UTF-8", "UTF-8");
    return *opened;
}

/* Converts as far as it can, and returns iconv's errno or 0. A NULL `in` ends a text. */
static int convert(iconv_t how, const char **in, size_t *left, struct bytes *out) {
    size_t room = 4 * (in ? *left : 0) + 16;
    char *end = bytes_reserve(out, room);
    int error = iconv(how, (char **)in, left, &end, &room) == (size_t)-1 ? errno : 0;
    *end = '\0';
    out->size = end - out->data;
    return error;
}

/* Converts to `text`. Returns how many bytes are left, of a last character that is incomplete. */
static size_t decode(struct charset *charset, const char *data, size_t left) {
    const char *name = charset->name;
    /* GBK is read as its superset, though queries are not written in that. */
    iconv_t decoder = converter(&charset->decoder, "UTF-8", strcmp(name, "GBK") ? name : "GB18030");
    size_t unit = starts_with(name, "UTF-16") ? 2 : 1;
    charset->text.size = 0;
    while (convert(decoder, &data, &left, &charset->text) == EILSEQ && left >= unit) {
        bytes_add_text(&charset->text, "\xEF\xBF\xBD"); /* U+FFFD */
        data += unit;
        left -= unit;
    }
    /* These two hold a letter back, in case an accent follows. */
    if (strcmp(name, "CP1255") == 0 || strcmp(name, "CP1258") == 0)
        convert(decoder, NULL, NULL, &charset->text);
    return left;
}

const char *charset_transcode(struct charset *charset, const char *data, size_t *size) {
    if (!charset->transcoding)
        return data;
    struct bytes *unread = &charset->unread;
    bytes_add(unread, data, *size);
    size_t left = decode(charset, unread->data, unread->size);
    memmove(unread->data, unread->data + unread->size - left, left);
    unread->size = left;
    *size = charset->text.size;
    return charset->text.data;
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

char *charset_decode(struct charset *charset, char *value) {
    if (!charset->name || charset->transcoding || is_ascii(value))
        return value;
    decode(charset, value, strlen(value));
    return charset->text.data;
}

/* Takes one character from valid UTF-8. */
static unsigned take_character(const char **text, size_t *left) {
    unsigned character = (unsigned char)*(*text)++, mask = 0x3F;
    for (--*left; *left > 0 && (**text & 0xC0) == 0x80; --*left, mask = mask << 5 | 0x1F)
        character = character << 6 | (*(*text)++ & 0x3F);
    return character & mask;
}

char *charset_encode_query(struct charset *charset, const char *url) {
    const char *query = url + strcspn(url, "?#");
    if (!charset->name || starts_with(charset->name, "UTF") || *query != '?' || is_ascii(query))
        return NULL;
    iconv_t encoder = converter(&charset->encoder, charset->name, "UTF-8");
    struct bytes encoded = {0}, out = {0};
    bytes_add(&encoded, url, query - url);
    for (size_t left = strcspn(query, "#"); left > 0;) {
        int error = convert(encoder, &query, &left, &encoded);
        convert(encoder, NULL, NULL, &encoded);
        if (error && error != E2BIG) /* what the charset lacks becomes a character reference */
            bytes_printf(&encoded, "%%26%%23%u%%3B", take_character(&query, &left));
    }
    add_replacing(&out, encoded.data, "#", "%23"); /* half of a character in ISO-2022-JP */
    bytes_add_text(&out, query);
    free(encoded.data);
    return out.data;
}

void charset_close(struct charset *charset) {
    if (charset->decoder)
        iconv_close(charset->decoder);
    if (charset->encoder)
        iconv_close(charset->encoder);
    free(charset->unread.data);
    free(charset->text.data);
}
