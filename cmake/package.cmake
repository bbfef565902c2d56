# Two Debian packages: understudy-server, and understudy-client with the command line and the robot library.
set(debian ${PROJECT_SOURCE_DIR}/deploy/debian)
install(TARGETS understudy-server COMPONENT server)
install(FILES ${debian}/understudy.service ${debian}/understudy-backup.service DESTINATION lib/systemd/system
        COMPONENT server)
install(FILES ${debian}/default DESTINATION /etc/default RENAME understudy COMPONENT server)
install(TARGETS understudy COMPONENT client)
foreach(component server client)
  install(FILES LICENSE DESTINATION share/doc/understudy-${component} RENAME copyright COMPONENT ${component})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Understudy authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Lets robots learn from people, safely")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, with its browser console and systemd units.")
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "passwd, understudy-client (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${debian}/conffiles ${debian}/postinst ${debian}/prerm)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The command line, and the C++ library for robots.")
set(CPACK_DEBIAN_CLIENT_PACKAGE_RECOMMENDS "libgrpc++-dev, libprotobuf-dev, protobuf-compiler, protobuf-compiler-grpc")
include(CPack)
