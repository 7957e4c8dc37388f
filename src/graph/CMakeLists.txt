target_sources(gabp PRIVATE editable_graph.cpp factor_graph.cpp messages.cpp traversal.cpp)
