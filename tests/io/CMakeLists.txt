find_package(LibArchive REQUIRED)
gabp_add_test(io SOURCES archives.cpp reading.cpp writing.cpp LIBRARIES gabp::io LibArchive::LibArchive)
