find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

add_library(gabp_io changes.cpp input_stream.cpp market_banner.cpp market_complex.cpp market_entries.cpp market_file.cpp market_lines.cpp
                    numbers.cpp output_file.cpp read.cpp table.cpp text.cpp write.cpp)
add_library(gabp::io ALIAS gabp_io)
set_target_properties(gabp_io PROPERTIES EXPORT_NAME io)
gabp_target_settings(gabp_io)
target_include_directories(gabp_io PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gabp_io PUBLIC gabp::gabp
                              PRIVATE LibArchive::LibArchive ZLIB::ZLIB OpenMP::OpenMP_CXX fmt::fmt)
