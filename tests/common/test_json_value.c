/* The course's own JSON reader, against Jansson. */
#include <criterion/criterion.h>
#include <string.h>

#include "json_value.h"
#include "support.h"

Test(json_value, agrees_with_jansson_on_mangled_lines) {
    static const char valid[] = "{\"a\":[1,-2.5e+3,true,null,{}],\"b\":\"x\\n\\u0041\",\"c\":0}\n";
    static const char letters[] = "{}[]\",:\\ -+.01eabtn\x01\xC3\xA9\xFF";
    struct rng rng = {1};
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char *line = textf("%s", valid);
        for (size_t changes = rng_below(&rng, 3); changes; changes--)
            line[rng_below(&rng, sizeof valid - 2)] = letters[rng_below(&rng, sizeof letters - 1)];
        json_error_t error;
        json_t *theirs = json_loads(line, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
        if (!theirs && json_error_code(&error) == json_error_numeric_overflow)
            continue;
        const struct value *ours = value_parse_line(line);
        cr_assert_eq(!ours, !theirs, "only one of them reads %s", line);
        cr_assert_eq(value_member(ours, "c")->number,
                     json_number_value(json_object_get(theirs, "c")), "%s", line);
        accepted += ours != NULL;
        json_decref(theirs);
    }
    cr_assert(accepted > 1000 && accepted < 4000);
    cr_assert_str_eq(value_member(value_parse_line(valid), "b")->text, "x\nA");
}
