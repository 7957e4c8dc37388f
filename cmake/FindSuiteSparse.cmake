# SuiteSparse ships CMake packages only from 7.2. Defines the target SuiteSparse::factorisations.
find_path(SuiteSparse_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_library(SuiteSparse_SPQR_LIBRARY spqr)
find_library(SuiteSparse_CHOLMOD_LIBRARY cholmod)
find_library(SuiteSparse_UMFPACK_LIBRARY umfpack)
find_library(SuiteSparse_BLAS_LIBRARY NAMES blas openblas) # The one that it is built on.
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SuiteSparse
  REQUIRED_VARS SuiteSparse_CHOLMOD_LIBRARY SuiteSparse_UMFPACK_LIBRARY SuiteSparse_BLAS_LIBRARY
                SuiteSparse_SPQR_LIBRARY SuiteSparse_INCLUDE_DIR)
if(SuiteSparse_FOUND AND NOT TARGET SuiteSparse::factorisations)
  add_library(SuiteSparse::factorisations INTERFACE IMPORTED)
  set_target_properties(SuiteSparse::factorisations PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${SuiteSparse_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES
      "${SuiteSparse_SPQR_LIBRARY};${SuiteSparse_CHOLMOD_LIBRARY};${SuiteSparse_UMFPACK_LIBRARY};${SuiteSparse_BLAS_LIBRARY}")
endif()
