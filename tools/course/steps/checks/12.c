/* Step 12 adds no call, but its page suggests changes to the stacks and the watches. */

#define STEP 12
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_everything, 300)
