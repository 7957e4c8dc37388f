# Objects of their own, so that a project that links gabp need not enable the CUDA language.
add_library(gabp_cuda OBJECT backend.cpp tiling.cpp pass.cu sweeps.cu vectors.cu)
gabp_target_settings(gabp_cuda)
gabp_cuda_settings(gabp_cuda)
target_include_directories(gabp_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gabp_cuda PRIVATE CUDA::cudart_static fmt::fmt OpenMP::OpenMP_CXX)
# The two ends of an edge must round alike: see sweeps.hpp.
set_source_files_properties(sweeps.cu PROPERTIES COMPILE_OPTIONS --fmad=false)

target_sources(gabp PRIVATE $<TARGET_OBJECTS:gabp_cuda>)
# The static runtime loads the driver only when asked for a device, so programs start without one.
target_link_libraries(gabp PRIVATE CUDA::cudart_static)
