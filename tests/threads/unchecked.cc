// For the command line, into which gRPC is linked statically: ThreadSanitizer cannot tell that code from ours.
extern "C" const char* __tsan_default_options() { return "report_bugs=0"; }
