#include "figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog.h"
#include "process.h"
#include "results.h"
#include "run.h"
#include "util.h"

static bool belongs(const figure *plot, const result *row) {
    return strcmp(row->scenario, plot->scenario) == 0 &&
           (!plot->point || strcmp(row->point, plot->point) == 0) &&
           (!plot->who || has_word(plot->who, row->contestant) ||
            find_contestant(row->contestant)->readers);
}

/* A missing bar is explained in the first panel, in full if there is room. */
static void write_bar(FILE *out, const figure *plot, const result *row, size_t panel) {
    metric what = plot->panels[panel];
    const statistic *of = &row->of[what];
    if (!isnan(of->median))
        fprintf(out, "\t%g\t%g\t%g\t%s%s", of->median, of->min, of->max, format_number(of->median),
                what == WALL && is_server_bound(row) ? " (server-bound)" : "");
    else if (panel > 0)
        fputs("\t0\t0\t0\t-", out); /* after an empty cell, gnuplot would repeat the last text */
    else
        fprintf(out,
                strlen(row->note) <= (plot->panels[1] ? 45 : 80) ? "\t0\t0\t0\t%s: %s"
                                                                 : "\t0\t0\t0\t%s",
                row->status, row->note);
}

static size_t write_bars(FILE *out, const figure *plot, const scenario *scene) {
    size_t good = 0;
    double y = 0;
    bool several = !plot->point && scene->points[1].name;
    for (const point *job = scene->points; job->name; job++) {
        for (const result *row = results; row < results + result_count; row++) {
            if (!belongs(plot, row) || strcmp(row->point, job->name) != 0)
                continue;
            const contestant *who = find_contestant(row->contestant);
            fprintf(out, "%g\t%s%s\t%u", ++y, several ? text("%s:  ", row->point) : "", who->label,
                    who->colour);
            for (size_t i = 0; i < 2 && plot->panels[i]; i++)
                write_bar(out, plot, row, i);
            fputc('\n', out);
            good += has_status(row, "ok");
        }
        y += y > 0 ? 0.5 : 0;
    }
    return good;
}

/* A line's name, which stands at its last point. */
typedef struct {
    const contestant *who;
    const char *ending; /* why the line stops short, or "" */
    double x, y;
} line_label;

static int by_height(const void *left, const void *right) {
    const line_label *a = left, *b = right;
    return (a->y > b->y) - (a->y < b->y);
}

static size_t write_lines(FILE *out, const figure *plot, const scenario *scene) {
    line_label labels[16];
    size_t count = 0;
    double low = INFINITY, high = 0;
    for (const contestant *who = contestants; who->id && count < 16; who++) {
        line_label label = {who, .ending = ""};
        for (const point *job = scene->points; job->name; job++) {
            const result *row = find_result(scene->name, job->name, who->id);
            if (!row || !belongs(plot, row))
                continue;
            if (has_status(row, "ok")) {
                label = (line_label){who, "", job->count, row->of[plot->panels[0]].median};
                fprintf(out, "%s\t%g\t%g\t%u\t%zu\n", who->version ? "peer" : "ours", label.x,
                        label.y, who->colour, count);
                low = fmin(low, label.y), high = fmax(high, label.y);
            } else if (!*label.ending) {
                label.ending = text(" (%s at %s)", row->status, job->name);
            }
        }
        if (label.x || *label.ending)
            labels[count++] = label;
        fputs(label.x ? "\n" : "", out);
    }
    if (high == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (!labels[i].x) /* it has no line, so its label stands in the empty corner */
            labels[i].x = 1, labels[i].y = high;
    /* Labels in one column are pushed up until they are a line of text apart. */
    qsort(labels, count, sizeof *labels, by_height);
    for (size_t i = 0; i < count; i++) {
        for (size_t below = 0; below < i; below++)
            if (labels[below].x == labels[i].x)
                labels[i].y = fmax(labels[i].y, labels[below].y * pow(2 * high / low, 0.045));
        fprintf(out, "label\t%g\t%g\t%u\t%s%s\n", labels[i].x, labels[i].y, labels[i].who->colour,
                labels[i].who->label, labels[i].ending);
    }
    return count;
}

/* Both add a script's arguments after the output file, and return false if there is no data. */

static bool add_traces(char **argv, const figure *plot) {
    const char *ids = plot->who, *titles = plot->title;
    for (char id[32]; next_word(&ids, id); titles += strcspn(titles, "\n") + 1) {
        if (!has_status(find_result(plot->scenario, NULL, id), "ok"))
            return false;
        *argv++ = text("%s", trace_path(plot->scenario, id));
        *argv++ = text("%.*s", (int)strcspn(titles, "\n"), titles);
    }
    return true;
}

static bool add_data(char **argv, const figure *plot, const scenario *scene) {
    *argv = text("%s", out_path(text("work/%s.tsv", plot->name)));
    FILE *out = open_or_die(*argv++, "w");
    size_t good = (plot->kind == BARS ? write_bars : write_lines)(out, plot, scene);
    close_or_die(out);
    *argv++ = text("%s", plot->title);
    *argv++ = text("%s", scene->title);
    for (size_t i = 0; i < 2 && plot->panels[i]; i++)
        *argv++ = text("%s (%s)", metrics[plot->panels[i]].name, metrics[plot->panels[i]].unit);
    return good > 0;
}

bool draw(const suite *chosen, const figure *plot) {
    static const char *const scripts[] = {"bars", "lines", "timeline"};
    if (!is_chosen(plot->scenario))
        return access(text("%s.svg", out_path(plot->name)), F_OK) == 0;
    char *argv[16] = {"gnuplot", "-d", "-c", text("bench/plots/%s.gp", scripts[plot->kind])};
    bool any = plot->kind == TIMELINE
                   ? add_traces(argv + 5, plot)
                   : add_data(argv + 5, plot, find_scenario(chosen, plot->scenario));
    setenv("LC_ALL", "C.UTF-8", true); /* in an ASCII locale, gnuplot warns of every figure */
    pid_t drawing[2];
    for (size_t i = 0; i < 2; i++) {
        argv[4] = text("%s.%s", out_path(plot->name), i ? "png" : "svg");
        unlink(argv[4]);
        drawing[i] = any ? start_process(argv, ANY_CORE, NULL, NULL) : 0;
    }
    if (any && wait_for_process(drawing[0]) + wait_for_process(drawing[1]) != 0)
        die("gnuplot could not draw %s; the numbers are in %s", plot->name,
            out_path("results.csv"));
    return any;
}
