target_sources(gabp PRIVATE adapter.cpp c_api.cpp)
set_source_files_properties(c_api.cpp TARGET_DIRECTORY gabp
                            PROPERTIES COMPILE_DEFINITIONS GABP_VERSION="${PROJECT_VERSION}")
