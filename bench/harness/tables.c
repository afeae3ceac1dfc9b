#include "tables.h"

#include <math.h>
#include <string.h>

#include "catalog.h"
#include "results.h"
#include "util.h"

void print_text(FILE *out, markup style, const char *words) {
    const char *special = style == HTML ? "<>&\"" : style == MARKDOWN ? "<>&|[]`*" : "";
    for (; *words; words++)
        fprintf(out, strchr(special, *words) ? "&#%d;" : "%c", *words);
}

void print_heading(FILE *out, markup style, const char *title) {
    fputs(style == HTML ? "<h2>" : style == MARKDOWN ? "\n### " : "\n", out);
    print_text(out, style, title);
    fputs(style == HTML ? "</h2>\n" : "\n\n", out);
}

/* A row ends at a NULL cell. A negative width aligns left. */
static void print_row(FILE *out, markup style, const char *const *cells, const int *widths) {
    fputs(style == HTML ? "<tr>" : style == MARKDOWN ? "|" : " ", out);
    for (size_t i = 0; cells[i]; i++) {
        if (style == PLAIN) {
            int width = widths[i] + (strstr(cells[i], "±") || strstr(cells[i], "µ"));
            fprintf(out, " %*s", cells[i + 1] || width > 0 ? width : 0, cells[i]);
            continue;
        }
        fputs(style == MARKDOWN ? " " : widths[i] < 0 ? "<td>" : "<td class=number>", out);
        print_text(out, style, cells[i]);
        fputs(style == MARKDOWN ? " |" : "", out);
    }
    fputc('\n', out);
}

static void open_table(FILE *out, markup style, const char *const *names, const int *widths) {
    fputs(style == HTML ? "<table>\n" : "", out);
    print_row(out, style, names, widths);
    for (size_t i = 0; style == MARKDOWN && names[i]; i++)
        fprintf(out, "|--%s%s", widths[i] < 0 ? "-" : ":", names[i + 1] ? "" : "|\n");
}

static const char *with_spread(const result *row, metric what) {
    const statistic *of = &row->of[what];
    if (isnan(of->median))
        return "";
    if (row->rounds < 2)
        return format_number(of->median);
    return text("%s ±%.0f%%", format_number(of->median),
                fmin(50 * (of->max - of->min) / of->median, 999));
}

static const char *remarks(const result *row) {
    double refused = row->of[REFUSED_SHARE].median;
    return text("%s%s", refused > 0 ? text("%s%% refused. ", format_number(refused)) : "",
                is_server_bound(row) ? "Server-bound." : "");
}

void print_scenario(FILE *out, markup style, const scenario *scene) {
    static const int widths[] = {-13, -25, 12, 21, 9, 6, -1};
    metric cost = scene->cost ? scene->cost : CPU;
    const char *names[] = {"Job",      "Contestant",
                           "Time, ms", text("%s, %s", metrics[cost].name, metrics[cost].unit),
                           "Peak, MB", "Rounds",
                           "Note",     NULL};
    open_table(out, style, names, widths);
    for (const result *row = results; row < results + result_count; row++) {
        if (strcmp(row->scenario, scene->name) != 0)
            continue;
        bool ok = has_status(row, "ok");
        double memory = row->of[MEMORY].median;
        const char *cells[] = {row->point,
                               find_contestant(row->contestant)->label,
                               ok ? with_spread(row, WALL) : row->status,
                               with_spread(row, cost),
                               isnan(memory) ? "" : format_number(memory),
                               ok ? text("%ld", row->rounds) : "",
                               ok ? remarks(row) : row->note,
                               NULL};
        print_row(out, style, cells, widths);
    }
    fputs(style == HTML ? "</table>\n" : "", out);
}

static const char *no_figure(const char *verdict, const result *row, const char *id) {
    return text("%s (%s: %s)", verdict, id, row ? row->status : "not run");
}

/* The best figure of those that `id` is set against, or NAN and a verdict. A peer that was stopped
 * would have taken longer than the time limit, which makes the result a lower bound. */
static double best_rival(const target *goal, const char *id, double time_limit, bool *bound,
                         const char **verdict) {
    double best = NAN;
    const char *ids = goal->against ? goal->against : id;
    for (char rival[32]; next_word(&ids, rival);) {
        const result *row = find_result(
            goal->scenario, goal->against_point ? goal->against_point : goal->point, rival);
        bool stopped = has_status(row, "too slow") && goal->metric == WALL && goal->least;
        if (!stopped && !has_status(row, "ok")) {
            *verdict = no_figure("not measured", row, rival);
            return NAN;
        }
        double value = stopped ? time_limit * 1e3 : row->of[goal->metric].median;
        *bound = value >= best ? *bound : stopped;
        best = fmin(best, value);
    }
    return best;
}

/* From the worst round of one against the best of the other, to the reverse. */
static const char *ratio_range(const target *goal, const result *row) {
    const result *rival = find_result(goal->scenario, goal->point, goal->against);
    const statistic *above = &(goal->least ? rival : row)->of[goal->metric];
    const statistic *below = &(goal->least ? row : rival)->of[goal->metric];
    return text(" (%s to %s)", format_number(above->min / below->max),
                format_number(above->max / below->min));
}

static void print_target(FILE *out, markup style, const target *goal, const char *id,
                         double time_limit, const int *widths) {
    const result *row = find_result(goal->scenario, goal->point, id);
    bool ratio = goal->against || goal->against_point, bound = false;
    const char *unit = ratio ? "x" : text(" %s", metrics[goal->metric].unit), *verdict = NULL;
    double value = has_status(row, "ok") ? row->of[goal->metric].median : NAN;
    if (isnan(value)) {
        verdict =
            no_figure(!row || has_status(row, "skipped") ? "not measured" : "MISSED", row, id);
    } else if (ratio) {
        double rival = best_rival(goal, id, time_limit, &bound, &verdict);
        value = goal->least ? rival / value : value / rival;
    }
    if (!verdict && bound && value < goal->least)
        verdict = "not measured (the peers were stopped too soon)";
    if (!verdict)
        verdict = value >= goal->least && (!goal->most || value <= goal->most) ? "met" : "MISSED";
    double limit = goal->least ? goal->least : goal->most;
    const char *wanted = text("at %s %s%s", goal->least ? "least" : "most",
                              limit < 1000 ? text("%g", limit) : format_number(limit), unit);
    const char *cells[] = {
        text("%s: %s", find_contestant(id)->label, goal->text), limit ? wanted : "completes",
        isnan(value) ? ""
                     : text("%s%s%s%s", bound ? "over " : "", format_number(value), unit,
                            goal->with_range ? ratio_range(goal, row) : ""),
        verdict, NULL};
    print_row(out, style, cells, widths);
}

void print_targets(FILE *out, markup style, const suite *chosen) {
    static const int widths[] = {-70, 18, 20, -1};
    bool any = false;
    for (const target *goal = chosen->targets; goal->text; goal++) {
        if (style == PLAIN && !is_chosen(goal->scenario))
            continue;
        if (!any) {
            print_heading(out, style, "Targets");
            open_table(out, style, (const char *[]){"Claim", "Target", "Measured", "Verdict", NULL},
                       widths);
        }
        any = true;
        const char *ids = goal->who;
        for (char id[32]; next_word(&ids, id);)
            print_target(out, style, goal, id, find_scenario(chosen, goal->scenario)->time_limit,
                         widths);
    }
    fputs(any && style == HTML ? "</table>\n" : "", out);
}
