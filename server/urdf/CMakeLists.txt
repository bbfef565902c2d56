# TinyXML-2 rather than urdfdom, which logs its errors and keeps no line numbers.
find_package(tinyxml2 REQUIRED)

understudy_library(urdf PUBLIC understudy_model PRIVATE tinyxml2::tinyxml2)
set_target_properties(understudy_urdf PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
