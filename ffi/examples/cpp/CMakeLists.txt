cmake_minimum_required(VERSION 3.16)
project(watch CXX)

find_package(chunkfold 0.1 REQUIRED)

add_executable(watch watch.cpp)
target_compile_features(watch PRIVATE cxx_std_17)
target_link_libraries(watch PRIVATE chunkfold::chunkfold)

find_package(CURL)
if(CURL_FOUND)
  add_executable(agent agent.cpp)
  target_compile_features(agent PRIVATE cxx_std_17)
  target_link_libraries(agent PRIVATE chunkfold::chunkfold CURL::libcurl)
endif()
