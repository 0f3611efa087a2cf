# Run by CPack on the installed tree: adds what a package has and a plain install lacks.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(prefix ${root}/usr)
if(CPACK_GENERATOR STREQUAL TGZ)
  set(prefix ${root})
endif()

run(python3 -B ${CMAKE_CURRENT_LIST_DIR}/bundle/bundle.py ${prefix} --sysroot ${CPACK_PICKET_SYSROOT}
    --triplet ${CPACK_PICKET_TRIPLET} --glibc ${CPACK_PICKET_GLIBC})

if(NOT CPACK_GENERATOR STREQUAL TGZ)
  file(MAKE_DIRECTORY ${root}/etc/picket/rules.d)
  file(COPY_FILE ${prefix}/share/picket/picket.yaml ${root}/etc/picket/picket.yaml)
  run(gzip -9n ${prefix}/share/man/man8/picket.8)
endif()

if(CPACK_GENERATOR STREQUAL DEB)
  file(MAKE_DIRECTORY ${root}/lib ${prefix}/share/lintian/overrides)
  file(RENAME ${prefix}/lib/systemd ${root}/lib/systemd)
  file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/debian/lintian-overrides ${prefix}/share/lintian/overrides/picket)
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${prefix}/share/doc/picket/changelog
       "picket (${CPACK_PACKAGE_VERSION}) stable; urgency=medium\n\n"
       "  * Release ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
  run(gzip -9n ${prefix}/share/doc/picket/changelog)
elseif(CPACK_GENERATOR STREQUAL RPM)
  # How an RPM tells a scanner what it has inside.
  file(STRINGS ${prefix}/share/picket/notices/versions.tsv rows)
  list(TRANSFORM rows REPLACE "^([^\t]+)\t([0-9]+:)?([0-9.]*[0-9]).*" "bundled(\\1) = \\3")
  list(JOIN rows ", " CPACK_RPM_PACKAGE_PROVIDES)
endif()

# The builder's umask must not reach the package: the service refuses files that others can write.
run(chmod -R u=rwX,go=rX ${root})
