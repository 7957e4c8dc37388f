# The compiled part of the Python package. pip starts here: see pyproject.toml.
cmake_minimum_required(VERSION 3.21)
project(gabp_python LANGUAGES CXX)

option(GABP_USE_INSTALLED "Link an installed gabp instead of building it" OFF)
if(GABP_USE_INSTALLED)
  find_package(gabp REQUIRED)
else()
  option(GABP_WITH_CUDA "Build the CUDA back end where a toolkit is found" ON)
  set(BUILD_SHARED_LIBS OFF)
  add_subdirectory(.. core EXCLUDE_FROM_ALL)
endif()
include(../cmake/TargetSettings.cmake)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS module.cpp local.cpp marginals.cpp models.cpp)
gabp_target_settings(_core)
target_link_libraries(_core PRIVATE gabp::gabp)
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>) # Exports none of the core.
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION gabp)
