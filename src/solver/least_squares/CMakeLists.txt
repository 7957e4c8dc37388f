target_sources(gabp PRIVATE covariances.cpp fit.cpp formed_equations.cpp least_squares.cpp low_rank.cpp model.cpp
                            normal_route.cpp qr_route.cpp shortcut.cpp)
