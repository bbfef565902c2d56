find_package(OpenSSL REQUIRED GLOBAL)
find_library(SOCI_CORE_LIBRARY soci_core REQUIRED)
find_library(SOCI_SQLITE_LIBRARY soci_sqlite3 REQUIRED)

understudy_library(store PUBLIC understudy_wire PRIVATE OpenSSL::Crypto ${SOCI_CORE_LIBRARY} ${SOCI_SQLITE_LIBRARY})
target_precompile_headers(understudy_store REUSE_FROM understudy_wire)
