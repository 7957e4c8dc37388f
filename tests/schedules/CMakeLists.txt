find_package(hwy REQUIRED)
gabp_add_test(schedules SOURCES behaviour.cpp numbering.cpp papers.cpp sweeps.cpp LIBRARIES gabp::io hwy::hwy)
# Starts no OpenMP thread, so that ThreadSanitizer can judge it.
gabp_add_test(async SOURCES async.cpp)
