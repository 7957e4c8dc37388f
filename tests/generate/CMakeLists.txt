gabp_add_test(generate SOURCES test_generate.cpp)
