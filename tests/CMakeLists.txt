find_package(Catch2 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(gabp_test_main STATIC support/main.cpp)
gabp_target_settings(gabp_test_main)
target_include_directories(gabp_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(gabp_test_main PUBLIC GABP_MATRICES="${PROJECT_SOURCE_DIR}/matrices")
target_link_libraries(gabp_test_main PUBLIC gabp::gabp Catch2::Catch2 Eigen3::Eigen OpenMP::OpenMP_CXX)

# One test program a layer: gabp_add_test(NAME SOURCES ... [LIBRARIES ...]).
function(gabp_add_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  gabp_target_settings(test_${name})
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:-O1>) # Builds sooner; the library is what runs.
  target_link_libraries(test_${name} PRIVATE gabp_test_main ${ARG_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
