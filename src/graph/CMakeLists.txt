target_sources(gabp PRIVATE factor_graph.cpp messages.cpp traversal.cpp)
