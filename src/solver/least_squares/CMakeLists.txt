target_sources(gabp PRIVATE covariances.cpp fit.cpp least_squares.cpp low_rank.cpp model.cpp normal_route.cpp qr_route.cpp)
