cmake_minimum_required(VERSION 3.25)
project(understudy VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare)
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fclang-abi-compat=17>) # Name templates as GCC did in Debian's Abseil.

include(CTest)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(clients/cpp)
add_subdirectory(clients/cli)
add_subdirectory(clients/web)
add_subdirectory(examples/cpp)
add_subdirectory(benchmarks)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
include(cmake/tidy.cmake)
