# libyaml, because every request reads its files and yaml-cpp takes several times as long.
find_library(YAML_LIBRARY yaml REQUIRED)

file(GLOB plants CONFIGURE_DEPENDS plants/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plants})
foreach(plant IN LISTS plants)
  cmake_path(GET plant FILENAME name)
  file(READ ${plant} text)
  string(APPEND embedded "{\"${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT builtin_plants.inc CONTENT "@embedded@" @ONLY)

understudy_library(model PUBLIC understudy_symbolic PRIVATE absl::cleanup ${YAML_LIBRARY})
target_include_directories(understudy_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Its files share most of their headers, so they compile much faster as one.
set_target_properties(understudy_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
