#include "exercises.h"
#include "helpers.h"

CHECK(the_ceiling_doubles_up_to_a_cap, "") {
    EXPECT(backoff(1, NULL, 1), 100, "After one failure the ceiling is FIRST_DELAY.");
    EXPECT(backoff(2, NULL, 1), 200, "It doubles with each failure.");
    EXPECT(backoff(9, NULL, 1), 25600, "It doubles with each failure.");
    for (int failures = 10; failures < 100; failures++)
        EXPECT(backoff(failures, NULL, 1), 30000, "From 10 failures up, it stays at the cap.");
}

CHECK(jitter_spreads_the_upper_half, "") {
    EXPECT(backoff(3, NULL, 0), 200, "The ceiling is 400, and the shortest wait is half of it.");
    EXPECT(backoff(3, NULL, 0.25), 250, "That is 200 and a quarter of the other 200.");
    EXPECT(backoff(20, NULL, 0.5), 22500, "Cap first, then jitter: long waits need spreading too.");
}

CHECK(retry_after_is_obeyed, "") {
    EXPECT(backoff(1, "2", 0), 2000, "The server asked for 2 seconds.");
    EXPECT(backoff(9, "2", 1), 25600, "Your own delay is the longer one.");
    EXPECT(backoff(1, "120", 0), 120000, "LONGEST_DELAY caps your delay, not the server's.");
    EXPECT(backoff(1, "121", 0), -ETIMEDOUT, "That is more than MAX_RETRY_AFTER.");
}

CHECK(a_server_can_send_anything, "") {
    EXPECT(backoff(1, "", 1), 100, "That is not a number.");
    EXPECT(backoff(1, "5 minutes", 1), 100, "That is not digits and nothing else.");
    EXPECT(backoff(1, "+5", 1), 100, "That is not digits and nothing else.");
    EXPECT(backoff(1, "4294967297", 1), -ETIMEDOUT, "That is 136 years, and too big for an int.");
    EXPECT(backoff(1, "99999999999999999999999", 1), -ETIMEDOUT, "That is too big for a long.");
}
