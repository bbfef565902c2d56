find_package(prometheus-cpp REQUIRED GLOBAL)

understudy_library(jobs PUBLIC understudy_store understudy_urdf absl::cleanup prometheus-cpp::core spdlog::spdlog)
target_precompile_headers(understudy_jobs REUSE_FROM understudy_wire)
set_source_files_properties(worker.cc PROPERTIES COMPILE_DEFINITIONS UNDERSTUDY_VERSION="${PROJECT_VERSION}")
