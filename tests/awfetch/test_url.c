#include <stdlib.h>

#include "runs.h"
#include "url.h"

TestSuite(url, .timeout = 60);

static void expect(const char *base, const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *url = url_resolve(base, cases[i][0], NULL);
        cr_expect_str_eq(url ? url : "none", cases[i][1], "'%s' gave %s", cases[i][0],
                         url ? url : "none");
        free(url);
    }
}

/* Less their fragments, which name no other resource. */
Test(url, resolves_the_examples_of_rfc_3986) {
    static const char *const cases[][2] = {
        {"g:h", "none"},
        {"g", "http://a/b/c/g"},
        {"./g", "http://a/b/c/g"},
        {"g/", "http://a/b/c/g/"},
        {"/g", "http://a/g"},
        {"//g", "http://g/"},
        {"?y", "http://a/b/c/d;p?y"},
        {"g?y", "http://a/b/c/g?y"},
        {"#s", "http://a/b/c/d;p?q"},
        {"g#s", "http://a/b/c/g"},
        {"g?y#s", "http://a/b/c/g?y"},
        {";x", "http://a/b/c/;x"},
        {"g;x", "http://a/b/c/g;x"},
        {"g;x?y#s", "http://a/b/c/g;x?y"},
        {"", "http://a/b/c/d;p?q"},
        {".", "http://a/b/c/"},
        {"./", "http://a/b/c/"},
        {"..", "http://a/b/"},
        {"../", "http://a/b/"},
        {"../g", "http://a/b/g"},
        {"../..", "http://a/"},
        {"../../", "http://a/"},
        {"../../g", "http://a/g"},
        {"../../../g", "http://a/g"},
        {"../../../../g", "http://a/g"},
        {"/./g", "http://a/g"},
        {"/../g", "http://a/g"},
        {"g.", "http://a/b/c/g."},
        {".g", "http://a/b/c/.g"},
        {"g..", "http://a/b/c/g.."},
        {"..g", "http://a/b/c/..g"},
        {"./../g", "http://a/b/g"},
        {"./g/.", "http://a/b/c/g/"},
        {"g/./h", "http://a/b/c/g/h"},
        {"g/../h", "http://a/b/c/h"},
        {"g;x=1/./y", "http://a/b/c/g;x=1/y"},
        {"g;x=1/../y", "http://a/b/c/y"},
        {"g?y/./x", "http://a/b/c/g?y/./x"},
        {"g?y/../x", "http://a/b/c/g?y/../x"},
        {"g#s/./x", "http://a/b/c/g"},
        {"g#s/../x", "http://a/b/c/g"},
        {"http:g", "http://a/b/c/g"},
    };
    expect("http://a/b/c/d;p?q", cases, sizeof cases / sizeof *cases);
}

Test(url, reads_a_link_as_a_browser_does) {
    static const char *const cases[][2] = {
        {" \n g\th \r\n", "http://a/b/gh"},
        {"g h?i j", "http://a/b/g%20h?i%20j"},
        {"g #s", "http://a/b/g%20"},
        {"caf\xC3\xA9", "http://a/b/caf%C3%A9"},
        {"..\\g?\\", "http://a/g?\\"},
        {"\\\\g\\h", "http://g/h"},
        {"%2e%2E/g", "http://a/g"},
        {"g%2f..%2Fh%7e", "http://a/b/g%2f..%2Fh%7e"},
        {"g//h/../../i", "http://a/b/g/i"},
        {"HTTP://A.Example:80/G", "http://a.example/G"},
        {"https://a:443?q", "https://a/?q"},
        {"https:g", "https://g/"},
        {"//Me:Pw@A:81", "http://Me:Pw@a:81/"},
        {"//[::1]:81/", "http://[::1]:81/"},
        {"example.org/g", "http://a/b/example.org/g"},
        {"?", "http://a/b/c?"},
        {"mailto:x@a", "none"},
        {"java\nscript:x()", "none"},
        {"file:///g", "none"},
        {"//", "none"},
        {"//a:65536/", "none"},
        {"//a b/", "none"},
    };
    expect("http://a/b/c?d/e", cases, sizeof cases / sizeof *cases);
}

Test(url, an_origin_is_scheme_host_and_port) {
    cr_assert(url_same_origin("http://a/x", "http://me@a/y"));
    cr_assert_not(url_same_origin("http://a/", "https://a/"));
    cr_assert_not(url_same_origin("http://a/", "http://a:81/"));
    cr_assert_not(url_same_origin("http://a/", "http://ab/"));
    cr_assert_not(url_same_origin("http://a/", "http://a@b/"));
}

Test(url, canonical_spelling_keeps_reserved_escapes) {
    char *path = url_canonical("/%7e%41%2f%3f%c3%a9%00%zz?a=%26");
    cr_assert_str_eq(path, "/~A%2F%3F%C3%A9%00%25zz?a=%26");
    free(path);
}

Test(url, any_resolved_url_is_clean_and_resolves_to_itself) {
    static const char *const pieces[] = {"/",  "//",   ".",     "..",         "%2e", "%", "?",
                                         "#",  "a",    "B",     " ",          "\\",  ":", "@",
                                         "\t", "\xFF", "http:", "https://h/", "8"};
    struct rng rng = {5};
    size_t resolved = 0;
    for (int round = 0; round < 20000; round++) {
        char reference[128] = "", *end = reference;
        for (size_t n = rng_below(&rng, 10); n > 0; n--)
            end = stpcpy(end, pieces[rng_below(&rng, sizeof pieces / sizeof *pieces)]);
        char *url = url_resolve("http://a/b/c?d", reference, NULL);
        if (!url)
            continue;
        resolved++;
        char *again = url_resolve("https://other/", url, NULL);
        const char *path = url_path(url);
        if (!again || strcmp(url, again) != 0 || *path != '/' || strpbrk(path, " \t#\xFF") ||
            memmem(path, strcspn(path, "?"), "/../", 4))
            cr_assert_fail("'%s' gave %s, then %s", reference, url, again ? again : "none");
        free(url);
        free(again);
    }
    cr_assert_gt(resolved, 10000);
}
