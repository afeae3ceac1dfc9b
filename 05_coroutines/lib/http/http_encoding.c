/* Which decoders a body needs, by its Content-Encoding. */
#include "http_exchange.h"
#include "span.h"

enum { MAX_CODINGS = 3 };

static bool ends_with(struct span name, const char *end) {
    return name.size > strlen(end) && equals(after(name, name.size - strlen(end)), end);
}

static bool has_gzip_name(const char *name, size_t size) {
    return ends_with((struct span){name, size}, ".gz") ||
           ends_with((struct span){name, size}, ".tgz");
}

/* Servers label a stored .tar.gz "Content-Encoding: gzip", and its checksum is of the packed bytes.
 * HTML or JSON under such a name is a page about the file. */
static bool is_gzip_file(const aw_request *request, const aw_response *response) {
    const char *type = response->content_type;
    if (response->status / 100 != 2 || strcasestr(type, "html") || strcasestr(type, "json") ||
        aw_request_header(request, "Accept-Encoding"))
        return false;
    const char *offered = aw_response_header(response, "Content-Disposition");
    offered = offered ? strcasestr(offered, "filename") : NULL;
    size_t size = offered ? strcspn(offered, ";") : 0;
    return strcasestr(type, "gzip") || strcasestr(type, "gunzip") || strcasestr(type, "tgz") ||
           has_gzip_name(response->url, strcspn(response->url, "?")) ||
           (offered && has_gzip_name(offered, size - (offered[size - 1] == '"')));
}

/* As in browsers, a label that names no compression ("UTF-8", "binary") changes nothing. */
static int coding_of(struct span name) {
    if (equals(name, "compress") || equals(name, "x-compress"))
        return -EBADMSG;
    return equals(name, "gzip") || equals(name, "x-gzip") ? CODING_GZIP
           : equals(name, "deflate")                      ? CODING_DEFLATE
           : equals(name, "br")                           ? CODING_BROTLI
           : equals(name, "zstd")                         ? CODING_ZSTD
                                                          : CODING_IDENTITY;
}

int aw_encoding_add_decoders(aw_exchange *exchange) {
    int codings[MAX_CODINGS];
    size_t count = 0;
    const char *list;
    for (size_t i = 0; (list = aw_response_header_at(exchange->response, "Content-Encoding", i));
         i++) {
        for (size_t size; *list; list += size + strspn(list + size, ", \t")) {
            size = strcspn(list, ", \t");
            int coding = coding_of((struct span){list, size});
            if (coding < 0 || (coding != CODING_IDENTITY && count == MAX_CODINGS))
                return -EBADMSG;
            if (coding != CODING_IDENTITY)
                codings[count++] = coding;
        }
    }
    if (count == 1 && codings[0] == CODING_GZIP &&
        is_gzip_file(&exchange->request, exchange->response))
        codings[0] = CODING_GZIP_FILE;
    for (size_t i = 0; i < count; i++)
        if (decoder_push(&exchange->reading.decoder, codings[i]))
            return -ENOMEM;
    return 0;
}
