gabp_add_test(cuda SOURCES device.cpp)
set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped on cuda")

add_test(NAME cuda_missing COMMAND test_cuda [missing])
set_tests_properties(cuda_missing PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
