gabp_add_test(adapters SOURCES c_api.cpp conformance.cpp eigen.cpp)
# Optimising Eigen's templates would take far longer than running them.
target_compile_options(test_adapters PRIVATE -O0)
