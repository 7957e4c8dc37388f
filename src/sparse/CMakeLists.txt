target_sources(gabp PRIVATE memory.cpp)
