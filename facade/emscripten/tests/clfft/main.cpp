// Starts clFFT's tests with the defaults of its own main, which needs a compiled Boost for its options.
#include <gtest/gtest.h>

#include "clFFT.h"
#include "test_constants.h"

size_t number_of_random_tests = 0, super_duper_global_seed = 0;
time_t random_test_parameter_seed = 0;
float tolerance = 0.001f;
double rmse_tolerance = 0.00002;
bool verbose = false, suppress_output = false;
cl_device_type g_device_type = CL_DEVICE_TYPE_ALL;
cl_int g_device_id = 0, g_platform_id = 0;
bool comparison_type = root_mean_square;

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
