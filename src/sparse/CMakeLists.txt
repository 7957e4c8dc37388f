target_sources(gabp PRIVATE assembly.cpp matrix.cpp matrix_input.cpp memory.cpp symmetry.cpp)
