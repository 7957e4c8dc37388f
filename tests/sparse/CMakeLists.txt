gabp_add_test(sparse SOURCES matrix.cpp)
