find_package(Boost REQUIRED)

understudy_library(study PUBLIC understudy_model understudy_report PRIVATE Boost::headers)
set_target_properties(understudy_study PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
