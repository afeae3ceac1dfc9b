#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runs.h"
#include "store.h"
#include "temp_file.h"
#include "url.h"

TestSuite(store, .timeout = 60);

static const char *name_for(const char *url) {
    char *name = store_name(url);
    at_test_end(free, name);
    return name;
}

Test(store, a_plain_url_keeps_its_path) {
    cr_assert_str_eq(name_for("https://example.org/docs/3.11/os.path.html"),
                     "example.org/docs/3.11/os.path.html");
    cr_assert_str_eq(name_for("http://example.org:81/a.b/c.txt"), "example.org+81+http/a.b+/c.txt");
}

/* Files that were saved earlier must be found again, so the hash may not change. */
Test(store, any_other_url_gets_its_hash) {
    cr_assert_str_eq(name_for("https://example.org/docs/"),
                     "example.org/docs/index~ee38577b5f912dbf");
    cr_assert_str_eq(name_for("https://example.org/a%20b.pdf?v=2"),
                     "example.org/a b~39be45e8ae4b462d.pdf");
}

Test(store, random_urls_all_get_files_of_their_own_inside_the_folder) {
    const char *pieces[] = {"/",
                            "/",
                            "a",
                            "a.b",
                            ".",
                            "..",
                            "%2e",
                            "%2F",
                            "?",
                            "~",
                            "_",
                            "+",
                            "-",
                            "%20",
                            " ",
                            "=",
                            "%3D",
                            "a.b+",
                            "index",
                            textf("%0300d", 1),
                            textf("%0300d", 2)};
    const char *parent = temp_folder(), *path = textf("%s/out", parent), *urls[600];
    struct rng rng = {7};
    int folder;
    size_t count = 0;
    cr_assert_eq(output_folder_open(path, &folder), 0);
    for (size_t round = 0; round < sizeof urls / sizeof *urls; round++) {
        const char *given =
            ARGS("http://h/", "https://h/", "http://h:81/", "http://u@h/")[rng_below(&rng, 4)];
        for (size_t n = rng_below(&rng, round % 20 ? 6 : 200); n > 0; n--)
            given = textf("%s%s", given, pieces[rng_below(&rng, sizeof pieces / sizeof *pieces)]);
        char *url = url_resolve(NULL, given, NULL);
        at_test_end(free, url);
        struct temp_file temp = {.folder = folder};
        cr_assert_eq(temp_file_write(&temp, url, strlen(url)), 0);
        cr_assert_eq(temp_file_commit(&temp, name_for(url)), 0, "%s", name_for(url));
        cr_assert_null(strstr(name_for(url), "/."));
        size_t i = 0;
        while (i < count && strcmp(urls[i], url) != 0)
            i++;
        urls[i] = url;
        count += i == count;
    }
    close(folder);
    for (size_t i = 0; i < count; i++)
        cr_assert_str_eq(file_read(textf("%s/%s", path, name_for(urls[i])), NULL), urls[i]);
    cr_assert_eq(count_files(path), count);
    cr_assert_eq(folder_count(parent), 1);
}

Test(store, a_name_keeps_what_is_safe) {
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    const char *const *kept = ARGS("year=2024/p.parquet", "c++/g++_1.0~rc1,a@b(2).deb",
                                   "~taro/model.safetensors", "a b/caf\xC3\xA9.pdf");
    for (; *kept; kept++) {
        char *url = url_resolve("https://h/", *kept, NULL);
        cr_assert_str_eq(name_for(url), textf("h/%s", *kept));
        free(url);
    }
    const char *unsafe = name_for("https://h/-a%2F%0A%00%1B%E2%80%AE%FF$;*.txt");
    cr_assert_eq(strncmp(unsafe, "h/_a___________~", 16), 0, "%s", unsafe);
}

Test(store, the_offered_name_is_only_a_name) {
    static const char *const cases[][2] = {
        {"attachment; filename=report.pdf ; size=1", "report.pdf"},
        {"attachment;FILENAME = \"a; \\\"b\\\".pdf\"", "a; \"b\".pdf"},
        {"attachment; filename*=UTF-8''caf%C3%A9.pdf; filename=cafe.pdf", "caf\xC3\xA9.pdf"},
        {"attachment; filename=\"../..\\x/evil\"", "evil"},
        {"form-data; name=\"filename=no\"", NULL},
        {"attachment; filename=..", NULL},
        {"=;filename=\"", NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = store_offered_name(cases[i][0]);
        cr_assert_str_eq(name ? name : "none", cases[i][1] ? cases[i][1] : "none");
        free(name);
    }
}

Test(store, the_record_has_the_offered_name) {
    struct script script = {
        .reply = "HTTP/1.1 200 OK\r\nContent-Disposition: attachment; filename=a.pdf\r\n\r\n"};
    json_t *record = records_of(RUN(0, NULL, script_start(&script, 1).url)->out, 1)[0];
    cr_assert_str_eq(text_of(record, "offered_name"), "a.pdf");
}

Test(store, a_hosts_folder_may_be_a_link_to_another_file_system) {
    const char *folder = temp_folder();
    struct stat here, there;
    if (stat(folder, &here) || stat("/dev/shm", &there) || here.st_dev == there.st_dev ||
        access("/dev/shm", W_OK))
        SKIP("needs /dev/shm as a second file system");
    char *other = mkdtemp(textf("/dev/shm/awfetch-XXXXXX"));
    struct test_server server = practice_start(NULL);
    cr_assert_eq(symlink(other, textf("%s/127.0.0.1+%d+http", folder, server.port)), 0);
    struct process *run = process_run((struct launch){
        .argv = ARGS(AWFETCH, textf("%s/bytes/99999", server.url), "--output", folder)});
    size_t size = 0, files = count_files(folder);
    const char *body =
        file_read(textf("%s/%s", folder, text_of(records_of(run->out, 1)[0], "file")), &size);
    process_run((struct launch){.argv = ARGS("rm", "-r", other)});
    cr_assert(size == 99999 && is_pattern(body, size), "%s", run->out);
    cr_assert_eq(files, 1);
}

Test(store, any_writes_through_any_buffer_make_the_same_file) {
    const char *path = temp_folder();
    struct rng rng = {2};
    char *data = test_alloc(600000);
    for (size_t i = 0; i < 600000; i++)
        data[i] = (char)rng_below(&rng, 256);
    struct temp_file temp = {0};
    cr_assert_eq(output_folder_open(path, &temp.folder), 0);
    for (int round = 0; round < 100; round++) {
        temp.buffer_size = round % 4 ? rng_below(&rng, 300000) : 0;
        cr_assert_eq(temp_file_write(&temp, data + 1, rng_below(&rng, 400000)), 0);
        temp_file_discard(&temp);
        size_t total = round < 4 ? 0 : rng_below(&rng, round % 3 ? 600000 : 9000), size;
        for (size_t at = 0; at < total; at += size) {
            size = 1 + rng_below(&rng, total - at);
            cr_assert_eq(temp_file_write(&temp, data + at, size), 0);
            cr_assert_eq(rng_below(&rng, 4) ? 0 : temp_file_close(&temp), 0);
        }
        /* A new folder, a new file in an old one, or an old file. */
        const char *name = textf("%d/%d", round / 20, (int)rng_below(&rng, 10));
        cr_assert_eq(temp_file_commit(&temp, name), 0);
        const char *saved = file_read(textf("%s/%s", path, name), &size);
        cr_assert(size == total && memcmp(saved, data, size) == 0);
    }
    close(temp.folder);
    cr_assert_eq(folder_count(path), 5);
}
