# Run by CPack on the installed tree: adds what a Debian package has and a plain install lacks.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
file(MAKE_DIRECTORY ${root}/etc/picket/rules.d ${root}/lib)
file(COPY_FILE ${root}/usr/share/picket/picket.yaml ${root}/etc/picket/picket.yaml)
file(RENAME ${root}/usr/lib/systemd ${root}/lib/systemd)

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${root}/usr/share/doc/picket/changelog
     "picket (${CPACK_PACKAGE_VERSION}) stable; urgency=medium\n\n"
     "  * Release ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
execute_process(COMMAND gzip -9n doc/picket/changelog man/man8/picket.8
                WORKING_DIRECTORY ${root}/usr/share COMMAND_ERROR_IS_FATAL ANY)

# The builder's umask must not reach the package: the service refuses files that others can write.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
