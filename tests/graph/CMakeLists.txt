gabp_add_test(graph SOURCES factor_graph.cpp LIBRARIES gabp::io)
