find_package(hwy REQUIRED)
gabp_add_test(marginals SOURCES marginals.cpp LIBRARIES gabp::io hwy::hwy)
