#include "report.h"

#include <string.h>

#include "catalog.h"
#include "figures.h"
#include "results.h"
#include "tables.h"
#include "util.h"

static const char *const machine[][2] = {
    {"Date", "date -u +%F"},
    {"Processor", "echo $(lscpu | sed -n 's/^Model name: *//p'), $(nproc) cores, $(uname -m)"},
    {"Memory", "awk '/^MemTotal/ { printf \"%.0f GB\", $2 / 1e6 }' /proc/meminfo"},
    {"System", ". /etc/os-release && echo $PRETTY_NAME, Linux $(uname -r | cut -d- -f1)"},
    {"Compiler", "echo $(${CC:-cc} --version | head -n 1), $CFLAGS"},
    {"libcurl", "pkg-config --modversion libcurl"},
};

void describe_machine(const suite *chosen) {
    FILE *out = open_or_die(out_path("machine.txt"), "w");
    for (size_t i = 0; i < sizeof machine / sizeof *machine; i++) {
        const char *answer = first_line(machine[i][1]);
        fprintf(out, "%s: %s\n", machine[i][0], answer ? answer : "unknown");
    }
    if (chosen->scenarios->server == NGINX) {
        const char *version = first_line("\"$BUILD\"/peers/nginx/usr/sbin/nginx -v 2>&1");
        fprintf(out, "Server: %s\n", version ? strrchr(version, ' ') + 1 : "unknown");
    }
    const char *described = "";
    for (const result *row = results; row < results + result_count; row++) {
        const char *version = answer_of(find_contestant(row->contestant)->version);
        if (version && !strstr(described, version))
            described = text("%sPeer: %s\n", described, version);
    }
    fputs(described, out);
    close_or_die(out);
}

static void print_machine(FILE *out, markup style) {
    FILE *file = open_or_die(out_path("machine.txt"), "r");
    print_heading(out, style, "Hardware and versions");
    fputs(style == HTML ? "<ul>\n" : "", out);
    for (char line[256]; fgets(line, sizeof line, file);) {
        fputs(style == HTML ? "<li>" : "- ", out);
        print_text(out, style, line);
    }
    fputs(style == HTML ? "</ul>\n" : "", out);
    fclose(file);
}

static const char page_head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'>\n<title>%s</title>\n<style>\n"
    ":root { color-scheme: light dark }\n"
    "body { font: 16px/1.5 system-ui, sans-serif; max-width: 960px; margin: 2em auto;"
    " padding: 0 1em }\n"
    "h2 { margin-top: 2.2em; font-size: 1.2em }\n"
    "img { display: block; max-width: 100%%; margin: 0 0 0.4em; border: 1px solid #8884;"
    " border-radius: 8px }\n"
    "table { border-collapse: collapse; width: 100%%; font-size: 13px }\n"
    "tr:first-child { font-weight: 600 }\n"
    "td { padding: 3px 8px; border-bottom: 1px solid #8883 }\n"
    ".number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    "figure { margin: 1.5em 0 }\n"
    "summary { cursor: pointer }\n</style>\n<h1>%s</h1>\n";

static void add_figure(FILE *page, FILE *docs, const figure *plot) {
    const char *title = text("%.*s", (int)strcspn(plot->title, "\n"), plot->title);
    fprintf(page, "<figure><img src=%s.svg alt=\"", plot->name);
    print_text(page, HTML, title);
    fputs("\"><figcaption>", page);
    print_text(page, HTML, plot->caption);
    fputs("</figcaption></figure>\n", page);
    if (!plot->unpublished)
        fprintf(docs, "\n![%s](figures/%s.svg)\n", title, plot->name);
}

static const char *measured(const finding *found, const char *id) {
    const result *row = find_result(found->scenario, found->point, id);
    return has_status(row, "ok") ? text("%s %s", format_number(row->of[found->metric].median),
                                        metrics[found->metric].unit)
                                 : NULL;
}

static void print_summary(FILE *page, FILE *docs, const suite *chosen) {
    fputs("<ul>\n", page);
    for (const finding *found = chosen->findings; found && found->format; found++) {
        const char *ours = measured(found, found->who), *theirs = measured(found, found->against);
        if (ours && theirs) {
            fputs("<li>", page);
            print_text(page, HTML, text(found->format, ours, theirs));
        }
    }
    fputs("</ul>\n", page);
    for (const figure *plot = chosen->figures; plot->name; plot++)
        if (plot->leading && draw(chosen, plot))
            add_figure(page, docs, plot);
}

static void print_method(FILE *page) {
    long rounds = 0;
    for (size_t i = 0; i < result_count; i++)
        rounds = results[i].rounds > rounds ? results[i].rounds : rounds;
    print_heading(page, HTML, "How it was measured");
    fputs("<p>", page);
    if (rounds > 1)
        fprintf(page,
                "Contestants took turns, for up to %ld rounds. A figure is the median. The thin "
                "line on a bar is the range, and ± in a table is half of it.\n",
                rounds);
    else
        fputs("<b>This is a quick run:</b> each figure is from one round, so expect noise. With "
              "QUICK=1 the larger jobs are left out, too.\n",
              page);
    fputs("<p>A run is one process, against a server on this machine, with no network between. "
          "Time, CPU and memory are those of the whole process, start-up included. A run counts "
          "only if it is shown to have done the whole job. The numbers are in "
          "<a href=results.csv>results.csv</a>, and docs/benchmarks.md has the full method.\n",
          page);
}

static bool has_results(const scenario *scene) {
    for (size_t i = 0; i < result_count; i++)
        if (strcmp(results[i].scenario, scene->name) == 0)
            return true;
    return false;
}

void report(const suite *chosen) {
    FILE *page = open_or_die(out_path("index.html"), "w");
    FILE *docs = open_or_die(out_path("docs.md"), "w");
    fprintf(page, page_head, chosen->title, chosen->title);
    print_targets(docs, MARKDOWN, chosen);
    fputs("\n### Figures\n", docs);
    print_summary(page, docs, chosen);
    print_method(page);
    for (const scenario *scene = chosen->scenarios; scene->name; scene++) {
        if (has_results(scene))
            print_heading(page, HTML, scene->title);
        for (const figure *plot = chosen->figures; plot->name; plot++)
            if (strcmp(plot->scenario, scene->name) == 0 && !plot->leading && draw(chosen, plot))
                add_figure(page, docs, plot);
        if (!has_results(scene))
            continue;
        fputs("<details><summary>The numbers</summary>\n", page);
        print_scenario(page, HTML, scene);
        fputs("</details>\n", page);
        if (is_chosen(scene->name)) {
            print_heading(stdout, PLAIN, text("%s: %s", scene->name, scene->title));
            print_scenario(stdout, PLAIN, scene);
        }
    }
    print_targets(page, HTML, chosen);
    print_machine(page, HTML);
    print_machine(docs, MARKDOWN);
    fputc('\n', docs);
    close_or_die(page);
    close_or_die(docs);
    printf("\nThe figures are in %s\n", out_path("index.html"));
    print_targets(stdout, PLAIN, chosen);
}
