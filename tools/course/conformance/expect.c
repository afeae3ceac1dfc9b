#include "conformance.h"

void expect_status(int status, const char *why) {
    EXPECT(process->status == status, "exit status %d, not %d: %s", status, process->status, why);
}

static const struct value *field(const struct value *line, const char *name, unsigned type,
                                 const char *kind) {
    const struct value *value = value_member(line, name);
    EXPECT(value->type == type || (type == REAL && value->type == INTEGER),
           "each result to have the field \"%s\", which is %s", name, kind);
    return value;
}

static void read_result(const char *text, size_t place, struct result *all, size_t count) {
    const struct value *line = value_parse_line(text), *error = value_member(line, "error");
    EXPECT(line, "line %zu of the output to be valid JSON", place + 1);
    long index = (long)field(line, "index", INTEGER, "an integer")->number;
    struct result result = {
        .url = field(line, "url", STRING, "a string")->text,
        .error = error->text,
        .ok = field(line, "ok", BOOLEAN, "true or false")->number != 0,
        .status = (long)field(line, "status", INTEGER, "an integer")->number,
        .bytes = (long)field(line, "bytes", INTEGER, "an integer")->number,
        .seconds = field(line, "seconds", REAL, "a number")->number,
        .place = place,
    };
    EXPECT(index >= 0 && (size_t)index < count, "indexes from 0 to %zu, not %ld", count - 1, index);
    EXPECT(!all[index].url, "one result for each URL, but index %ld has two", index);
    EXPECT(result.ok ? error->type == NULL_VALUE : *error->text != '\0',
           "\"error\" to be null when ok and a text otherwise, at index %ld", index);
    EXPECT(!result.ok || result.status / 100 == 2, "only a 2xx to be ok, at index %ld", index);
    EXPECT(result.seconds >= 0, "\"seconds\" never to be negative, at index %ld", index);
    all[index] = result;
}

size_t count_ok(const struct result *result, size_t count) {
    size_t good = 0;
    for (size_t i = 0; i < count; i++)
        good += result[i].ok;
    return good;
}

const struct result *results(size_t count) {
    size_t lines = count_occurrences(process->out, "\n");
    EXPECT(lines == count, "%zu lines of JSON, one for each URL, not %zu (exit status %d)", count,
           lines, process->status);
    EXPECT(count == 0 || process->out[0] == '{', "only JSON on stdout, as --json was given");
    struct result *all = test_alloc((count + 1) * sizeof *all);
    const char *line = process->out;
    for (size_t i = 0; i < count; i++, line = strchr(line, '\n') + 1)
        read_result(line, i, all, count);
    EXPECT(!*line, "nothing after the last line of JSON");
    if (count_ok(all, count) == count)
        expect_status(0, "every URL was ok");
    else
        expect_status(1, "some URL failed");
    return all;
}

void expect_ok(const struct result *result, long bytes) {
    EXPECT(result->ok, "%.200s to be ok, but it failed: %s", result->url, result->error);
    EXPECT(bytes < 0 || result->bytes == bytes, "%ld bytes of body from %.200s, not %ld", bytes,
           result->url, result->bytes);
}

const struct result *expect_all_ok(size_t count) {
    const struct result *all = results(count);
    for (size_t i = 0; i < count; i++)
        expect_ok(&all[i], -1);
    return all;
}

void expect_failed(const struct result *result, const char *why, const char *const *words) {
    EXPECT(!result->ok, "%.200s to fail: %s", result->url, why);
    for (const char *const *word = words; word && !strcasestr(result->error, *word); word++)
        EXPECT(word[1],
               "the error of %.200s to name the cause (%s), with words like \"%s\", not: %s",
               result->url, why, words[0], result->error);
}

void expect_refusal(const char *const *arguments, const char *word) {
    run_with((struct launch){.argv = arguments});
    expect_status(2, "this is bad usage or unusable input");
    EXPECT(strstr(process->err, word), "a message on stderr that mentions \"%s\"", word);
    EXPECT(process->out_size == 0, "nothing on stdout, which is for results");
    EXPECT(practice_stats(server).requests == 0, "no request from a run that is refused");
}

void expect_bodies(const char *const *queries, const long *sizes, size_t size_count) {
    const char *folder = temp_folder(), *list = "";
    size_t count = 0;
    for (; *queries; queries++)
        for (size_t i = 0; i < size_count; i++, count++)
            list = textf("%s%s/bytes/%ld?%s\n", list, server.url, sizes[i], *queries);
    run_with(
        (struct launch){.argv = ARGS("--json", "--timeout", "100", "--output", folder, "-i", "-"),
                        .input = list,
                        .seconds = 100});
    const struct result *result = results(count);
    for (size_t i = 0; i < count; i++) {
        long wanted = sizes[i % size_count];
        expect_ok(&result[i], wanted);
        size_t size;
        const char *body = file_read(textf("%s/%zu", folder, i), &size);
        EXPECT(body, "--output to save the body of %s as DIR/%zu", result[i].url, i);
        EXPECT(size == (size_t)wanted && is_pattern(body, size),
               "DIR/%zu to be the %ld bytes of %s, where byte i is i %% 251; its %zu bytes differ",
               i, wanted, result[i].url, size);
    }
}
