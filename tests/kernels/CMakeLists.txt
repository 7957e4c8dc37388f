find_package(hwy REQUIRED)
gabp_add_test(kernels SOURCES kernels.cpp LIBRARIES gabp::io hwy::hwy)
