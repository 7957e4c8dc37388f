gabp_add_test(adapters SOURCES c_api.cpp conformance.cpp eigen.cpp)
# Optimising Eigen's templates would take far longer than running them.
target_compile_options(test_adapters PRIVATE -O0)
# Eigen 3.4's SSE code for std::complex<float> makes loads that UndefinedBehaviorSanitizer reports.
target_compile_definitions(test_adapters PRIVATE EIGEN_DONT_VECTORIZE)
