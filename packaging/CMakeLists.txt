# What `cmake --install` puts under a prefix, and the .deb, RPM and tarball, to which stage.cmake
# adds the libraries.

set(PICKET_MAINTAINER "The picket maintainers <maintainers@picket.invalid>" CACHE STRING
    "The Maintainer field of the .deb")

# Debian has no archive of simdjson, and its soname changes often, so picket brings its own copy.
file(REAL_PATH ${PICKET_LIB_simdjson} simdjson_file)
string(REGEX MATCH "libsimdjson\\.so\\.[0-9]+" simdjson_soname ${simdjson_file})
install(FILES ${simdjson_file} DESTINATION lib/picket RENAME ${simdjson_soname})

# An RPATH, unlike a RUNPATH, also serves the libraries' own needs. $ORIGIN works only with /proc.
set_target_properties(picket PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/picket;/usr/lib/picket")
target_link_options(picket PRIVATE LINKER:--disable-new-dtags
                    LINKER:--export-dynamic-symbol=arc4random,--export-dynamic-symbol=_dl_find_object)
add_library(glibc_compat OBJECT bundle/glibc_compat.cc)
target_link_libraries(picket glibc_compat)

install(TARGETS picket DESTINATION bin)
install(FILES picket.service DESTINATION lib/systemd/system)
install(FILES picket.8 DESTINATION share/man/man8)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME picket)
install(FILES picket.yaml protect.conf DESTINATION share/picket)
install(DIRECTORY demo siem ../signatures DESTINATION share/picket)
install(DIRECTORY ../docs/ DESTINATION share/doc/picket)
install(FILES debian/copyright DESTINATION share/doc/picket)
foreach(library absl cli11 protobuf re2 simdjson vectorscan yaml-cpp)
  install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION share/picket/notices
          RENAME ${library} OPTIONAL)
endforeach()

set(CPACK_PICKET_GLIBC 2.34)
set(CPACK_PICKET_SYSROOT ${CMAKE_SYSROOT}/)
set(CPACK_PICKET_TRIPLET ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)

set(CPACK_GENERATOR DEB RPM TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
if(NOT CMAKE_CROSSCOMPILING)
  set(CPACK_STRIP_FILES ON)
endif()
set(CPACK_PACKAGE_FILE_NAME picket-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT ${PICKET_MAINTAINER})
set(CPACK_PACKAGE_VENDOR "The picket maintainers")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/stage.cmake)
set(description
    "picket reports which secrets reached which tool process of an AI agent, what
that process did next, and what to rotate. Its signatures are Sigma rules.

This package starts a service that watches the whole host.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION ${description})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${CPACK_PICKET_GLIBC})")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${name})
endforeach()

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RPM_PACKAGE_DESCRIPTION ${description})
set(CPACK_RPM_PACKAGE_LICENSE "See /usr/share/doc/picket/copyright")
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
# Or the bundled libraries would be offered to other packages.
set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
set(CPACK_RPM_PACKAGE_REQUIRES "glibc >= ${CPACK_PICKET_GLIBC}")
set(CPACK_RPM_SPEC_INSTALL_POST /bin/true)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\nRecommends: ca-certificates")
set(CPACK_RPM_USER_FILELIST "%config(noreplace) /etc/picket/picket.yaml")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/lib/systemd /usr/lib/systemd/system
    /usr/share/man /usr/share/man/man8 /usr/share/bash-completion /usr/share/bash-completion/completions)
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/rpm/post)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/rpm/preun)
set(CPACK_RPM_POST_UNINSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/rpm/postun)
include(CPack)
