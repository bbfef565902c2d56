# libyaml, because every request reads its files and yaml-cpp takes several times as long.
find_library(YAML_LIBRARY yaml REQUIRED)

foreach(folder plants scenes)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(embedded "")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    string(APPEND embedded "{\"${name}\", R\"yaml(${text})yaml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT builtin_${folder}.inc CONTENT "@embedded@" @ONLY)
endforeach()

understudy_library(model PUBLIC understudy_symbolic PRIVATE absl::cleanup ${YAML_LIBRARY})
target_include_directories(understudy_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Its files share most of their headers, so they compile much faster as one.
set_target_properties(understudy_model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
