#include "decoder.h"
#include "helpers.h"

/* What decode answers for each byte of `input`: "." for MORE, "$" for END and "!" for MALFORMED. */
static void expect_answers(const char *input, const char *expected, const char *why) {
    struct decoder *decoder = decoder_new();
    char got[128] = "";
    int answer = MORE;
    for (size_t i = 0; input[i] && answer != END && answer != MALFORMED; i++) {
        answer = decode(decoder, input[i]);
        got[i] = answer < 0 && answer >= MALFORMED ? ".$!"[-answer - 1] : (char)answer;
    }
    free(decoder);
    char shown[128] = "";
    for (size_t i = 0; input[i]; i++) {
        shown[i] = input[i] == '\r' ? '<' : input[i] == '\n' ? '>' : input[i];
        got[i] = got[i] == '\r' ? '<' : got[i] == '\n' ? '>' : got[i];
    }
    REQUIRE(strcmp(got, expected) == 0,
            "for the bytes %s    (< is \\r, and > is \\n)\n"
            "expected      %s    (. is MORE, $ is END, and ! is MALFORMED)\n"
            "but got       %s\n%s",
            shown, expected, got, why);
}

CHECK(chunks_add_up_to_a_body, "") {
    expect_answers("2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", "...he.....llo......$",
                   "Each call answers for the one byte that it was sent.");
    expect_answers("0\r\n\r\n", "....$", "A body may be empty.");
}

CHECK(a_size_is_hexadecimal, "") {
    expect_answers("a\r\n0123456789\r\nB\r\n0123456789x\r\n0\r\n\r\n",
                   "...0123456789.....0123456789x......$", "a is 10, and B is 11.");
    expect_answers("010\r\n0123456789abcdef\r\n0\r\n\r\n", ".....0123456789abcdef......$",
                   "010 is 16, and its first 0 does not make it the last chunk.");
}

CHECK(a_body_may_hold_any_byte, "") {
    expect_answers("5\r\n\r\n0\r\n\r\n0\r\n\r\n", "...<>0<>......$",
                   "Only the size says where a chunk ends.");
    struct decoder *decoder = decoder_new();
    for (const char *byte = "2\r\n"; *byte; byte++)
        decode(decoder, *byte);
    EXPECT(decode(decoder, 255), 255, "As a char, 255 may be -1, which is MORE.");
    EXPECT(decode(decoder, 0), 0, "A zero is a byte like any other.");
    free(decoder);
}

CHECK(two_decoders_take_turns, "") {
    struct decoder *one = decoder_new(), *two = decoder_new();
    const char *first = "1\r\na\r\n1\r\nb", *second = "7\r\nABCDEFG";
    char bodies[2][16] = {""};
    for (int i = 0; first[i]; i++) {
        int answers[] = {decode(one, first[i]), decode(two, second[i])};
        for (int j = 0; j < 2; j++)
            if (answers[j] >= 0)
                bodies[j][strlen(bodies[j])] = (char)answers[j];
    }
    note("%s", bodies[0]);
    note("%s", bodies[1]);
    expect_notes("ab ABCDEFG", "A static variable is shared by all decoders. Use the struct.");
    free(one);
    free(two);
}

CHECK(a_byte_out_of_place_is_malformed, "") {
    expect_answers("\r\n", "!", "A size has at least one digit.");
    expect_answers("2x", ".!", "A size ends with \\r.");
    expect_answers("2\rh", "..!", "After \\r comes \\n.");
    expect_answers("2\r\nhel", "...he!", "The chunk is longer than its size said.");
    expect_answers("0\r\n\rx", "....!", "The last chunk has its line end too.");
}
