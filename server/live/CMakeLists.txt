find_package(Boost REQUIRED)

understudy_library(live PUBLIC understudy_jobs understudy_assist Boost::headers)
target_precompile_headers(understudy_live REUSE_FROM understudy_wire)
# The headers of Eigen and of the messages cost more than the files that include them, so those compile as one.
set_target_properties(understudy_live PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
