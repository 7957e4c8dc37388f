gabp_add_test(models SOURCES least_squares.cpp model.cpp LIBRARIES gabp::io)
