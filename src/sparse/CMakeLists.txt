target_sources(gabp PRIVATE assembly.cpp matrix.cpp matrix_input.cpp memory.cpp real_form.cpp symmetry.cpp)
target_sources(gabp PRIVATE facts.cpp floating.cpp rectangular.cpp pruning.cpp rescaling.cpp shape.cpp)
