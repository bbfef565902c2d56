understudy_library(wire PUBLIC understudy_assist understudy_identification understudy_proto understudy_report
                               understudy_study understudy_transfer)
target_precompile_headers(understudy_wire REUSE_FROM understudy_proto)
