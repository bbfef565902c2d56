# With the robot library installed, this folder builds by itself too.
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET understudy::client)
  project(understudy-example LANGUAGES C CXX)
  find_package(understudy 0.1 REQUIRED)
endif()

add_executable(fly-lander fly_lander.cc)
target_link_libraries(fly-lander PRIVATE understudy::client)
