# What `cmake --install` puts under a prefix, and the .deb and tarball that hold the same.

set(PICKET_MAINTAINER "The picket maintainers <maintainers@picket.invalid>" CACHE STRING
    "The Maintainer field of the .deb")

# Debian has no archive of simdjson, and its soname changes often, so picket brings its own copy.
file(REAL_PATH ${PICKET_LIB_simdjson} simdjson_file)
string(REGEX MATCH "libsimdjson\\.so\\.[0-9]+" simdjson_soname ${simdjson_file})
install(FILES ${simdjson_file} DESTINATION lib/picket RENAME ${simdjson_soname})
set_target_properties(picket PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/picket")

install(TARGETS picket DESTINATION bin)
install(FILES picket.service DESTINATION lib/systemd/system)
install(FILES picket.8 DESTINATION share/man/man8)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME picket)
install(FILES picket.yaml protect.conf DESTINATION share/picket)
install(DIRECTORY siem ../signatures DESTINATION share/picket)
install(DIRECTORY ../docs/ DESTINATION share/doc/picket)
install(FILES debian/copyright DESTINATION share/doc/picket)
foreach(library absl cli11 protobuf re2 simdjson vectorscan yaml-cpp)
  install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION share/picket/notices
          RENAME ${library} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME picket-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT ${PICKET_MAINTAINER})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/stage.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "picket reports which secrets reached which tool process of an AI agent, what
that process did next, and what to rotate. Its signatures are Sigma rules.

This package starts a service that watches the whole host.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${name})
endforeach()
include(CPack)
