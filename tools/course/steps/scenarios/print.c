/* A scenario as a C program, and a log as what that program prints. */
#include <stdlib.h>
#include <string.h>

#include "../../harness/check.h"
#include "model.h"

#define STEP 99

static const struct call {
    enum { IS_ACTION, IS_QUERY, IS_WAIT } kind;
    const char *code;
} calls[OPERATION_COUNT] = {
#define OBJECTS(type, name)
#define ACTION(name, ...) [name] = {IS_ACTION, #__VA_ARGS__},
#define QUERY(name, ...) [name] = {IS_QUERY, #__VA_ARGS__},
#define WAIT(name, ...) [name] = {IS_WAIT, #__VA_ARGS__},
#include "calls.h"
};

static const struct array {
    const char *type, *name;
} arrays[] = {
#define OBJECTS(type, name) {#type, #name},
#define ACTION(name, ...)
#define QUERY ACTION
#define WAIT ACTION
#include "calls.h"
};

bool is_returned(enum operation operation) {
    return calls[operation].kind == IS_WAIT || operation == FAIL;
}

static void print_name(FILE *file, const struct scenario *scenario, int index) {
    const struct rule *rule = &rules[scenario->statements[index].operation];
    if (index == 0)
        fputs("first", file);
    else
        fprintf(file, "%s%d",
                rule->body == IN_CALLBACK  ? "callback"
                : rule->body == IN_CONTEXT ? "guest"
                : rule->resume == enter    ? "task"
                                           : "inner",
                index);
}

static void print_calls(FILE *file, const struct scenario *scenario, int gather) {
    int count = 0;
    for (int i = gather; (i = next_in_body(scenario, gather, i));) {
        fputs(count++ ? ", {" : "(aw_call[]){{", file);
        print_name(file, scenario, i);
        fputs(", NULL, 0}", file);
    }
    fprintf(file, "%s, %d", count ? "}" : "NULL", count);
}

/* Steps over `word` if the text starts with it. */
static bool take(const char **text, const char *word) {
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static void print_code(FILE *file, const struct scenario *scenario, int index) {
    struct statement statement = scenario->statements[index];
    for (const char *code = calls[statement.operation].code; *code;) {
        if (take(&code, "SELF")) {
            fprintf(file, "%d", index);
        } else if (take(&code, "TARGET")) {
            fprintf(file, "%d", statement.target);
        } else if (take(&code, "HERE")) {
            fprintf(file, "%d", function_of(scenario, index));
        } else if (take(&code, "NUMBER")) {
            fprintf(file, "%d", statement.number);
        } else if (take(&code, "ERROR")) {
            fputs(result_name(error_of(statement.number)), file);
        } else if (take(&code, "FUNCTION") || take(&code, "CALLBACK")) {
            print_name(file, scenario, index);
            fputs(", NULL", file);
        } else if (take(&code, "ENTRY")) {
            print_name(file, scenario, index);
        } else if (take(&code, "CALLS")) {
            print_calls(file, scenario, index);
        } else {
            fputc(*code++, file);
        }
    }
}

/* Returns whether the last statement was a return. */
static bool print_body(FILE *file, const struct scenario *scenario, int parent) {
    bool returns = false;
    for (int i = parent; (i = next_in_body(scenario, parent, i));) {
        enum operation operation = scenario->statements[i].operation;
        const struct call *call = &calls[operation];
        returns = is_returned(operation) && !next_in_body(scenario, parent, i) &&
                  function_of(scenario, i) == parent;
        if (operation == GROUP) {
            fprintf(file, "    aw_group_open(&groups[%d]);\n", i);
            print_body(file, scenario, i);
        }
        if (!*call->code)
            continue;
        fputs(call->kind == IS_ACTION ? "    " : returns ? "    return SHOW(" : "    SHOW(", file);
        print_code(file, scenario, i);
        fputs(call->kind == IS_ACTION ? ";\n" : ");\n", file);
    }
    return returns;
}

static void print_function(FILE *file, const struct scenario *scenario, int index) {
    enum place place = place_in(scenario, index);
    fputs(place & IN_ANY_TASK ? "static int " : "static void ", file);
    print_name(file, scenario, index);
    fputs(place == IN_CONTEXT ? "(void) {\n" : "(void *arg) {\n", file);
    if (index == 0 && place == IN_TASK)
        fputs("    use_loop(aw_current_loop());\n", file);
    if (!print_body(file, scenario, index) && place & IN_ANY_TASK)
        fputs("    return 0;\n", file);
    if (index != 0 && place == IN_CONTEXT)
        fprintf(file, "    aw_context_switch(&contexts[%d], &contexts[0]);\n", index);
    fputs("}\n", file);
}

void print_program(FILE *file, const struct scenario *scenario) {
    char *functions;
    size_t size;
    FILE *text = open_memstream(&functions, &size);
    for (int i = scenario->count - 1; i >= 0; i--) { /* each before the one that names it */
        enum place place = place_in(scenario, i);
        if (place && place != IN_GATHER && scenario->statements[i].operation != GROUP)
            print_function(text, scenario, i);
    }
    fclose(text);

    if (scenario->step == 6)
        fputs("#include \"aw_context.h\"\n", file);
    if (scenario->step >= 13)
        fputs("#include \"aw_accept.h\"\n#include \"aw_queue.h\"\n", file);
    fputs("#include \"await.h\"\n#include \"show.h\"\n", file);
    for (const struct array *array = arrays; array < arrays + sizeof arrays / sizeof *array;
         array++)
        if (strstr(functions, array->name))
            fprintf(file, "static %s %s[%d];\n", array->type, array->name, scenario->count);
    fprintf(file, "%sint main(void) {\n%s}\n", functions,
            scenario->step >= 7
                ? "    aw_run_with(&(aw_options){.virtual_clock = true}, first, NULL);\n"
                : "    aw_loop_create(&loop);\n"
                  "    aw_loop_use_virtual_clock(loop);\n"
                  "    use_loop(loop);\n"
                  "    first();\n"
                  "    aw_loop_run(loop);\n");
    free(functions);
}

struct log shown_events(const struct scenario *scenario, const struct log *log) {
    struct log shown = {0};
    for (const struct event *event = log->events; event < log->events + log->count; event++)
        if (event->kind == RETURNED &&
            calls[scenario->statements[event->statement].operation].kind != IS_ACTION)
            log_add(&shown, *event);
    return shown;
}

void print_event(FILE *file, const struct scenario *scenario, struct event event) {
    fprintf(file, "%2d s, ", event.time);
    print_name(file, scenario, function_of(scenario, event.statement));
    fputs(": ", file);
    print_code(file, scenario, event.statement);
    fprintf(file, " = %s\n", result_name(event.result));
}
